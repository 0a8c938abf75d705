#pragma once

// The second step of checking a paper: each marker is resolved to a reference, and each reference
// to the names of a record.

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "verifier/paper/names.hpp"
#include "verifier/paper/read/document.hpp"

namespace kledger {

/// The names that one reference, footnote or link gives to one record.
struct Citation {
  Where where;
  std::string key;
  std::vector<Name> names;
  /// False if nothing ties it to KernelIndex. It then counts only if the ledger has it.
  bool is_explicit = true;
  /// False for a key such as `kernelindex-c0e4294aa9b8` that is cited, but that no reference has.
  bool is_defined = true;

  /// Returns its digest if it has one, and else its first name.
  [[nodiscard]] const std::string& name() const;
};

/// A place in a text that points at citations. Neighbours, as in `[3, 4]`, are one marker.
struct Marker {
  enum class Kind : std::uint8_t { printed, name, link_text };

  /// A marker stands for no more of one reference's records than this. A number beside a marker
  /// that stands for more may be of any of them, and so is at worst doubtful.
  static constexpr std::size_t most_citations = 16;

  Kind kind;
  std::size_t begin;
  std::size_t end;
  std::vector<std::size_t> citations{};
  bool cites_other_work = false;  ///< What is attached to it may then be about that.
};

std::vector<std::size_t> citations_of(std::span<const Marker> markers);

struct MarkedText {
  /// Stands for each character of a marker or a name in `words`.
  static constexpr char mask = '\1';

  const Text* text;
  /// The text at the same offsets, with hyphenation undone and what is no prose masked.
  std::string words;
  std::vector<Marker> markers;
  std::size_t order = 0;  ///< In which texts are read.
  /// The heading that it stands under, or the line that leads in to it.
  std::string_view setting{};
};

struct MarkedTable {
  const PaperTable* table;
  std::size_t order;
  std::vector<std::vector<MarkedText>> cells{};            ///< As in `table`.
  std::vector<std::vector<const MarkedText*>> headings{};  ///< By column.
  const MarkedText* caption = nullptr;
  std::string_view setting{};              ///< As of a MarkedText.
  std::vector<const MarkedText*> notes{};  ///< The texts in which its notes may be.
};

struct MarkedEntry : MarkedText {
  const PaperEntry* entry;
};

/// It refers to the documents that it was made from.
struct ResolvedPaper {
  std::vector<Citation> citations;
  std::deque<MarkedText> paragraphs;  ///< Footnotes and captions too.
  std::deque<MarkedTable> tables;
  std::vector<MarkedEntry> references;  ///< Those that name a record.
};

/// A key is looked for in its own document, and then in those that are only a bibliography.
ResolvedPaper resolve_citations(std::span<const Document> documents);

}  // namespace kledger
