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
  difference,
  score,
  hardware,
  workload,
  evidence,
  rank,
  comparison,
  title,
  author,
  name
};

template <>
inline constexpr auto names<ClaimKind> =
    spelled("value", "speedup", "difference", "score", "hardware", "workload", "evidence", "rank",
            "comparison", "title", "author", "name");

constexpr bool is_number(ClaimKind kind) {
  return kind <= ClaimKind::score;
}

/// One way to read printed digits.
struct PrintedNumber {
  double value;
  double last_digit;         ///< The size of one unit in the last printed place.
  bool is_whole = false;     ///< If so, its last zeros may only hold places.
  bool is_unlikely = false;  ///< It takes the comma of `1,074` for a decimal mark.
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
  /// For a value, `ns`, `tokens_s`, another unit, or nothing if none is printed. For a speed-up,
  /// `%` or nothing. For hardware and evidence, the word that counts.
  std::string word{};
  std::string metric{};
  std::string statistic{};
  bool statistic_is_label = false;  ///< It follows the value in brackets, as on KernelIndex.
  RateOf rate_of = RateOf::system;
  Hedge hedge = Hedge::exactly;
  Direction direction = Direction::unknown;

  [[nodiscard]] bool is_speed() const {
    return kind == ClaimKind::value && (word == "ns" || word == "tokens_s" || word.empty());
  }
  [[nodiscard]] bool is_relation() const {
    return kind == ClaimKind::speedup || kind == ClaimKind::difference ||
           kind == ClaimKind::comparison;
  }

  /// A run has one number for each of these.
  using Quantity = std::tuple<ClaimKind, std::string, bool>;
  [[nodiscard]] Quantity quantity() const {
    return {kind, kind == ClaimKind::value ? word : "", rate_of == RateOf::one_gpu};
  }
};

/// Returns the mentions in `words`, in order.
std::vector<Mention> find_mentions(std::string_view words);

}  // namespace kledger
