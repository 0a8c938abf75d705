#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "ledger/base/owned.hpp"

namespace kledger {

/// Bytes that are wiped when they are no longer needed.
class Secret : Pinned {
 public:
  explicit Secret(std::string&& bytes) : bytes_(std::move(bytes)) {}
  ~Secret();

  [[nodiscard]] std::string_view view() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace kledger
