#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ledger/system/files.hpp"

namespace kledger {

/// A file that only grows. It has no name, so it goes with the process however that ends.
/// Thread-safe.
class ScratchFile : Pinned {
 public:
  struct Extent {
    std::uint64_t offset = 0;
    std::size_t size = 0;
  };

  /// Takes its room from the disk of `folder`, which it makes if need be, or else from memory.
  explicit ScratchFile(const std::optional<Path>& folder);

  /// Adds `parts` in one write, and returns where each is.
  std::vector<Extent> append(const std::vector<std::string>& parts);

  [[nodiscard]] std::string read(Extent extent) const;

  /// Reads each of `extents`. Those that follow one another closely take one system call.
  [[nodiscard]] std::vector<std::string> read_all(const std::vector<Extent>& extents) const;

 private:
  Path place_;  // For errors.
  Descriptor file_;
  std::atomic<std::uint64_t> size_ = 0;
};

}  // namespace kledger
