#pragma once

// The third step of checking a paper: which citation each mention is about, and how surely.

#include <optional>
#include <vector>

#include "verifier/paper/citations.hpp"
#include "verifier/paper/mentions.hpp"

namespace kledger {

/// How surely a mention is about a marker. Only a firm one can be contradicted.
enum class Tie : std::uint8_t { remote, loose, attached, firm };

struct Link {
  std::size_t marker;  ///< In its passage.
  Tie tie;
  std::size_t distance = 0;
  bool is_behind = false;  ///< The marker comes before the mention.
};

struct TiedMention {
  Mention mention;
  Where where;
  std::vector<Link> links{};  ///< The likeliest first. With none, it can only be confirmed.
  bool is_paired = false;     ///< A word such as "respectively" gives it to its one link.
};

/// A speed-up of one cited run over another, or the plain word that it is faster.
struct Comparison {
  Mention mention;
  Where where;
  std::size_t subject;  ///< Both are citations.
  std::size_t object;
  Tie tie;
};

/// A sentence, a row of a table, or a reference. Its mentions are judged together, since one that
/// agrees with a record explains the others away.
struct Passage {
  std::vector<Marker> markers;
  std::vector<TiedMention> mentions{};
  std::vector<Comparison> comparisons{};
};

/// The words with which a reference says what its record is called, and whose it is.
struct Credit {
  std::size_t citation;
  Where where;
  std::string words;
  std::string title{};   ///< Only if the format has a field for it.
  std::string author{};  ///< Likewise.
};

struct PaperClaims {
  std::vector<Passage> passages;
  std::vector<Credit> credits;
};

PaperClaims find_claims(const ResolvedPaper& paper);

/// Adds a passage for each sentence of `text` that has a marker.
void add_sentences(const MarkedText& text, PaperClaims& claims);

/// Adds a passage for each row and each column that has a marker.
void add_rows_and_columns(const MarkedTable& table, PaperClaims& claims);

/// Whether `words` make the paper's own work, or something only supposed, their subject.
bool is_of_own_work(std::string_view words);

}  // namespace kledger
