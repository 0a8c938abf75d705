#pragma once

#include "ledger/json/json.hpp"
#include "ledger/log/trust.hpp"

namespace kledger {

/// Two signed checkpoints that cannot both be true: the larger tree starts with `prefix_root`
/// where the smaller has another root. Anyone can check that, offline.
struct Fork {
  static constexpr std::string_view format = "kledger-fork/1";

  Checkpoint smaller;
  Checkpoint larger;
  Hash prefix_root;
  MerkleProof proof;

  /// `hashes` are the larger tree's.
  static Fork between(const Checkpoint& smaller, const Checkpoint& larger,
                      const HashReader& hashes);

  /// Throws `BAD_PROOF` unless it shows a fork by a log that `trust` names.
  static Fork verify(const Json& json, const Trust& trust);

  [[nodiscard]] Json json() const;
  [[nodiscard]] std::string summary() const;
};

}  // namespace kledger
