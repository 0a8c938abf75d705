#pragma once

// What a text says that could be a claim about a run, before anything is known of whose it is.

#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "ledger/base/variants.hpp"

namespace kledger {

enum class ClaimKind : std::uint8_t {
  value,
  speedup,
  score,
  hardware,
  evidence,
  rank,
  comparison,
  title,
  author,
  name
};

template <>
inline constexpr auto names<ClaimKind> =
    spelled("value", "speedup", "score", "hardware", "evidence", "rank", "comparison", "title",
            "author", "name");

/// One way to read printed digits.
struct PrintedNumber {
  double value;
  double last_digit;      ///< The size of one unit in the last printed place.
  bool is_whole = false;  ///< If so, its last zeros may only hold places.
};

struct Mention {
  /// How exactly the words around a number mean it.
  enum class Hedge : std::uint8_t { exactly, about, at_most, at_least };
  /// Whether a rate is a whole system's or one GPU's. It is `either` if only words further off say.
  enum class RateOf : std::uint8_t { system, either, one_gpu };
  enum class Direction : std::uint8_t { unknown, faster, slower };

  ClaimKind kind;
  std::size_t begin;
  std::size_t end;
  std::string quoted;
  /// `8,840` and `12,6` can each be read in two ways. Times are in nanoseconds.
  std::vector<PrintedNumber> readings{};
  /// For a value, `ns`, `tokens_s` or another unit. For hardware and evidence, the word that
  /// counts.
  std::string word{};
  std::string metric{};
  std::string statistic{};
  bool statistic_is_label =
      false;  ///< It stands in brackets after the value, as KernelIndex writes it.
  bool may_be_other_quantity = false;
  RateOf rate_of = RateOf::system;
  Hedge hedge = Hedge::exactly;
  Direction direction = Direction::unknown;

  /// Mentions of one quantity are rivals: if one is a run's, the others are not.
  using Quantity = std::tuple<ClaimKind, std::string, bool>;
  [[nodiscard]] Quantity quantity() const {
    return {kind, kind == ClaimKind::value ? word : "", rate_of == RateOf::one_gpu};
  }
};

/// Returns the mentions in `words`, in order. Differences, errors and limits are left out.
std::vector<Mention> find_mentions(std::string_view words);

/// Returns the mentions in a table's cell, whose bare number gets its meaning from `heading`.
std::vector<Mention> find_cell_mentions(std::string_view cell, std::string_view heading,
                                        std::string_view caption);

/// Matches the name of a GPU, such as `H100` or `MI300X`.
constexpr std::string_view gpu_pattern =
    R"((?:GB|GH|B|H|A|V|P)[1-8]00|H20|L40S?|L4|T4|A10G?|A40|B[567]0|MI\d{3}[AX]?|RTX (?:PRO )?\d{4})";

}  // namespace kledger
