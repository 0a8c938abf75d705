#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ledger/json/parse.hpp"
#include "ledger/rules/submission.hpp"
#include "verifier/worker/job.hpp"

namespace kledger {

/// What the worker vouches for, where a harness's output is silent.
struct Assertions {
  std::string protocol;  ///< The digest of the protocol that was followed, if not the original's.
  std::string hardware;
  std::string architecture;
  std::optional<Milliseconds> utc_offset;  ///< Of a trace's timestamps.
  Time measured_at = now();                ///< For a result that has no time of its own.

  /// Returns `protocol`, or the original's if none is asserted. Throws a usage error for a bad one.
  [[nodiscard]] Digest protocol_followed(const Job& job) const;
};

/// The statement and records of a rerun.
struct RerunDraft {
  Draft draft;
  std::vector<Listed> records;

  /// False for a failure that may be the fault of the set-up: one that is inferred from an exit
  /// code, a time-out or silence, or that came before the harness could try the code.
  bool harness_reported = true;

  /// The same result always gives the same payload, so to send it again is a retry, not a second
  /// rerun.
  [[nodiscard]] Submission sign(const std::string& origin, const Signer& runner) &&;
};

/// Reads a result: a harness's output, a manifest bundle, or an outcome of run_job() that printed
/// one of those or failed. `evidence` are the bytes of further files. The first record is the run.
RerunDraft draft_rerun(const Job& job, const std::string& result, const Place& place,
                       std::vector<std::string> evidence, const Assertions& asserted);

}  // namespace kledger
