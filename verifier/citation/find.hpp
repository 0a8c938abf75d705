#pragma once

#include <optional>
#include <string>
#include <vector>

#include "verifier/citation/quote.hpp"

namespace kledger {

/// A mention of a record in a document. Each of its names is as printed, and may be malformed.
struct Citation {
  std::size_t line = 0;
  std::string digest{};                ///< `sha256:…`
  std::string id{};                    ///< After "KernelIndex run".
  std::string permalink{};             ///< The id or digest at the end of the link.
  std::optional<bool> says_serving{};  ///< What a link to KernelIndex says of the run's kind.
  std::optional<Quote> quote{};

  /// False for a digest that nothing ties to KernelIndex. It counts only if the ledger has it.
  bool is_explicit = true;
  bool is_image = false;  ///< `name@sha256:…`, which is not even looked up.

  [[nodiscard]] const std::string& name() const {
    if (!digest.empty()) return digest;
    return id.empty() ? permalink : id;
  }
};

std::vector<Citation> find_citations(std::string_view document);

}  // namespace kledger
