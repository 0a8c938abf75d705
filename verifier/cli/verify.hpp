#pragma once

#include "verifier/cli/session.hpp"

namespace kledger {

/// `kledger verify`: works out what its argument is, checks it, and returns the exit code.
int verify(Session& session);

/// `kledger audit` of the ledger at `location`.
int audit_and_report(Session& session, const Location& location);

/// Checks every citation in `document`, a row for each.
int verify_citations(Session& session, Checker& checker, std::string_view document,
                     const std::string& label);

/// Recomputes the digests of a page or of manifests, and compares them with their listings.
int verify_manifests(Session& session, Checker& checker, std::string_view text,
                     const std::string& label);

/// Prints one record's verdict.
int report_verdict(Session& session, const Json& verdict);

Extras extras_in(const Arguments& arguments);

/// A checkpoint from a file that may have been pasted, or from a proof or receipt.
Checkpoint read_checkpoint_file(const std::string& name);

}  // namespace kledger
