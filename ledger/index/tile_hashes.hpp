#pragma once

#include <map>

#include "ledger/log/merkle.hpp"
#include "ledger/store/file_tree.hpp"

namespace kledger {

/// The hashes of a log of `size`, as its tiles give them, unchecked. Reads each tile once.
class TileHashes final : public HashReader {
 public:
  TileHashes(const FileTree& files, std::uint64_t size) : files_(files), size_(size) {}

  [[nodiscard]] Hash subtree_hash(unsigned level, std::uint64_t n) const override;

 private:
  const FileTree& files_;
  std::uint64_t size_;
  mutable std::map<std::string, std::string> tiles_;
};

}  // namespace kledger
