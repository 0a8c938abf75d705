#pragma once

// Files of saved proofs. Each proof repeats every policy, so these may be far larger than memory.

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "ledger/json/json.hpp"
#include "ledger/system/compression.hpp"

namespace kledger {

/// Gathers the bytes of a file of proofs, compressed as they come if its name ends in `.zst`.
class ProofFile {
 public:
  explicit ProofFile(std::string_view name);

  void add(std::string_view text);
  std::string finish() &&;

 private:
  std::optional<LongZstdPacker> packer_;
  std::string plain_;
};

/// Reads from `source` until `text` has a line break or `source` ends, and returns the first line.
std::string_view read_first_line(std::string& text, const ByteSource& source,
                                 const std::string& label);

/// Visits each JSON value of a text that begins with `start` and goes on with `unread`, if set.
/// While there is one to a line, in UTF-8, only one is in memory. What follows in another form is
/// read whole.
void read_proofs(std::string start, const ByteSource& unread, const std::string& label,
                 const std::function<void(const Json&)>& visit);

}  // namespace kledger
