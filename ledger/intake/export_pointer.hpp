#pragma once

#include <optional>
#include <string>

#include "ledger/base/time.hpp"
#include "ledger/json/json.hpp"

namespace kledger {

/// KernelIndex's `latest.json`, which names its newest export and says how to know it.
struct ExportPointer {
  std::string file;  ///< A name with no folder.
  std::string url;   ///< May be empty.
  Digest digest;
  std::uint64_t bytes = 0;
  std::uint64_t lines = 0;
  Time generated{};

  /// Returns nothing if `text` is some other document. Throws `BAD_JSON` for a faulty pointer.
  static std::optional<ExportPointer> parse(std::string_view text, const std::string& label);

  /// Its canonical JSON, without the `url`.
  [[nodiscard]] std::string str() const;
};

}  // namespace kledger
