#pragma once

// The third step of checking a paper: each quantity in a marker's reach, with its conditions.

#include <vector>

#include "verifier/paper/citations.hpp"
#include "verifier/paper/mentions.hpp"

namespace kledger {

/// The words that may qualify a quantity. Markers and other quantities in them are masked.
struct Conditions {
  /// Stands for each character of a quantity.
  static constexpr char quantity = '\2';

  std::string subject{};  ///< What it is a measure of: the words next to it, or its heading.
  std::string near{};     ///< Its clause, or its heading and its row's labels.
  std::string far{};      ///< The opening of its sentence, or its caption and notes.
  std::string aside{};    ///< Remarks that follow it. They never show it to be of something else.
  std::string around{};   ///< The neighbouring clauses. Only a conflict in them counts, as a doubt.
  std::string_view setting{};  ///< Its section's heading or lead-in, which counts as `around` does.
  std::string name{};          ///< What the paper calls the cited work.
};

/// How surely a quantity is its marker's, going by where it stands. Only a firm one can be
/// contradicted.
enum class Tie : std::uint8_t { authors, other_work, loose, firm };

/// One thing that is said in a marker's reach.
struct Quote {
  Mention mention;
  const MarkedText* text;
  std::string context;  ///< Its sentence or its cell.
  const Marker* marker;
  std::vector<std::size_t> citations;  ///< It is about one of these.
  Tie tie;
  Conditions conditions;
  bool is_in_reference = false;

  // What a speed-up or a difference sets the run against.
  const Marker* rival = nullptr;
  std::vector<Mention> rival_values{};
  std::vector<Mention> own_values{};  ///< What is printed for the run itself.
  bool may_be_over_reference = false;
};

/// A sentence with those that go on about it, a table, or a reference. A run has one value, so the
/// quotes of a passage are judged together.
using Passage = std::vector<Quote>;

/// The words with which a reference says what its record is called, and whose it is.
struct Credit {
  std::size_t citation;
  Where where;
  std::string words;
  std::string title{};   ///< Only if the format has a field for it.
  std::string author{};  ///< Likewise.
};

/// It refers to the paper that it was made from.
struct PaperClaims {
  std::vector<Passage> passages;
  std::vector<Credit> credits;
};

PaperClaims find_claims(const ResolvedPaper& paper);

/// A sentence, or a table's row, that has a marker.
struct CitingWords {
  Where where;
  std::string words;
};

/// Returns the first that cites each citation. One that no marker points at has no words.
std::vector<CitingWords> citing_words(const ResolvedPaper& paper);

struct Sentence {
  std::size_t begin;
  std::size_t end;
  std::span<const Marker> markers{};
};

std::vector<Sentence> sentences_of(const MarkedText& text);

/// Gives each mention in `sentence` to a marker, which is `earlier` if it has none of its own.
Passage quotes_in(const MarkedText& text, const Sentence& sentence, const Sentence& previous,
                  const Marker* earlier = nullptr);

Passage quotes_in(const MarkedTable& table);

/// Returns what the words before `marker` call the work that it cites.
std::string name_before(const MarkedText& text, const Marker& marker);

}  // namespace kledger
