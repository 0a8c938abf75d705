#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ledger/json/json.hpp"

namespace kledger {

/// A measurement as a citation prints it: `3.58 ms (mean)`, `8,840.42 tokens_s (metric, reported)`.
struct Quote {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string number{};
  std::string unit{};
  std::string metric{};
  std::string statistic{};  ///< Empty for a bare time.

  [[nodiscard]] std::string str() const;
};

/// Every time, and every value with a statistic, in a Passage's text.
std::vector<Quote> find_quotes(std::string_view text);

/// Why `quote` is not what the run with this `spec` measured, or nothing if it is. A value within
/// half a unit of its last printed digit is right.
std::optional<std::string> find_misquote(const Quote& quote, const Json& spec);

}  // namespace kledger
