#pragma once

// A C2SP tlog-proof, with the entry as its `extra`:
//
//   c2sp.org/tlog-proof@v1
//   extra <base64 entry>
//   index <position>
//   <base64 hash>...
//
//   <checkpoint>

#include <string>

#include "ledger/log/checkpoint.hpp"
#include "ledger/log/entry.hpp"

namespace kledger {

struct TlogProof {
  static constexpr std::string_view header = "c2sp.org/tlog-proof@v1";

  std::string entry;
  Position index = 0;
  MerkleProof hashes;
  std::string checkpoint;

  /// Tolerates what copy and paste does to white space. Throws `BAD_PROOF`.
  static TlogProof parse(std::string_view text);

  [[nodiscard]] std::string str() const;

  /// The entry, if the checkpoint includes it. Says nothing of who signed the checkpoint.
  [[nodiscard]] Entry included_entry() const;
};

/// Undoes CRLF, indentation and trailing space, none of which a checkpoint or tlog-proof has.
std::string tidy_lines(std::string_view text);

}  // namespace kledger
