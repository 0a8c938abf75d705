#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <re2/re2.h>

#include "ledger/base/text.hpp"
#include "verifier/paper/read/scan.hpp"

namespace kledger {

/// A regular expression over views. RE2 takes time in proportion to the text, whatever it holds.
class Pattern {
 public:
  struct Match {
    std::size_t begin;
    std::size_t end;
    std::array<std::string_view, 5> groups;  ///< From 1. The whole match is 0.
  };

  explicit Pattern(const std::string& expression);

  [[nodiscard]] bool is(std::string_view text) const { return RE2::FullMatch(text, *expression_); }
  [[nodiscard]] bool is_in(std::string_view text) const {
    return RE2::PartialMatch(text, *expression_);
  }

  /// Returns the first match that starts at `from` or later.
  [[nodiscard]] std::optional<Match> find(std::string_view text, std::size_t from = 0) const;
  [[nodiscard]] std::vector<Match> find_all(std::string_view text) const;

  /// Returns `text` with a space for each match.
  [[nodiscard]] std::string without(std::string text) const {
    RE2::GlobalReplace(&text, *expression_, " ");
    return text;
  }

 private:
  std::shared_ptr<const RE2> expression_;
};

/// Returns `text` with single spaces for all its white space.
std::string one_line(std::string_view text);

/// Returns the letters and digits of `text` in lower case, which is all of a name that survives
/// typesetting.
std::string letters_and_digits(std::string_view text);

}  // namespace kledger
