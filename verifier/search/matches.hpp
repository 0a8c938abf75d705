#pragma once

// Which records a search finds, and in what order.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "verifier/search/segment.hpp"

namespace kledger {

struct SearchQuery {
  std::uint64_t size = 0;  ///< Of the log. Later records are left out.
  std::function<bool(const Traits&)> passes;

  /// A record must have each within one of its words, or of its operation's or model's.
  std::vector<std::string> words{};
  std::vector<std::string> whole_words{};  ///< Those of `words` for which a part is not enough.

  /// A run that has one of these, as id_term() gives them, comes before those that have none.
  std::vector<std::string> ids{};

  std::optional<Digest> operation{};
  std::optional<Positions> among{};  ///< First entries, in order.
  bool best_first = false;

  static constexpr std::size_t most_words = 64;
};

/// A record's place in the order of a search. It depends on no other record, so as a cursor it
/// neither repeats nor skips one when the log grows. In the log's order it is the first entry.
using Match = std::uint64_t;

/// The search index has 32 bits for a position.
constexpr Position position_of(Match match) {
  return match & UINT32_MAX;
}

/// Returns the matches, unsorted. The best are runs, then reruns' results, then operations, then
/// the rest. Within each, they are those with one of the ids, then those that the words fit best,
/// then the short of title, and the early. A retraction moves none, so it upsets no cursor.
std::vector<Match> matches_in(std::span<const Segment> segments, const SearchQuery& query);

}  // namespace kledger
