#pragma once

#include "tests/support/forge.hpp"

namespace kledger::test {

/// A submission that must never enter a ledger that holds the sample's runs of 100 and 200 ns.
struct Forbidden {
  const char* what;
  const char* code;
  std::function<Submission(Forge&)> make;  ///< May first add to the ledger what it needs.
};

const std::vector<Forbidden>& forbidden_submissions();

/// `submission` with one member of its payload changed and signed again, valid or not.
Submission edited(Submission submission, std::string_view path, const Json& value,
                  const Signer& signer);

}  // namespace kledger::test
