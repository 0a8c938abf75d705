#pragma once

// What every reader makes of its format: text without markup, in which links and markers are kept,
// and every character has its place in the source.

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kledger {

/// A place in a paper. A PDF has pages, a Word file has parts, and the rest have lines.
struct Where {
  std::string file;
  std::size_t line = 0;
  std::size_t page = 0;
  std::string part{};  ///< `"Results", paragraph 3`

  bool operator==(const Where&) const = default;
  [[nodiscard]] std::string str() const;  ///< `paper.tex:12`, or `paper.pdf p.3`
};

/// What markup says of a span of a text. A marker that is only printed, such as `[3]` or
/// `(Doe, 2026)`, is no mark: it stays in the text, and is resolved later.
struct Mark {
  enum class Kind : std::uint8_t {
    citation,  ///< `target` is a PaperEntry::key of the references. A list has a mark for each.
    footnote,  ///< `target` is a PaperEntry::key of the footnotes.
    link,      ///< `target` is a URL, and the span is the link's text.
  };

  Kind kind;
  std::size_t begin;
  std::size_t end;
  std::string target;
};

/// A paragraph, a list item, a cell or an entry, in UTF-8.
class Text {
 public:
  using Places = std::vector<std::pair<std::size_t, Where>>;  ///< By offset.

  Text() = default;
  Text(std::string characters, std::vector<Mark> marks, Places places)
      : characters_(std::move(characters)), marks_(std::move(marks)), places_(std::move(places)) {}

  /// Says where what is appended next comes from. A line break in it then advances the line.
  void move_to(const Where& where);

  /// Undoes typography on the way: ligatures, math fonts, odd spaces and hyphens, and each µ.
  /// Line breaks are kept, since a URL or a digest may be wrapped at one.
  void append(std::string_view characters);

  /// Marks from `begin`, an earlier size(), to the end. A citation or a footnote may be empty.
  void mark(Mark::Kind kind, std::size_t begin, std::string target);

  [[nodiscard]] const std::string& str() const { return characters_; }
  [[nodiscard]] std::size_t size() const { return characters_.size(); }
  [[nodiscard]] bool empty() const;  ///< True if it has no mark, and only white space.
  [[nodiscard]] const std::vector<Mark>& marks() const { return marks_; }
  [[nodiscard]] const Places& places() const { return places_; }
  [[nodiscard]] Where where(std::size_t offset = 0) const;

 private:
  std::string characters_;
  std::vector<Mark> marks_;
  Places places_;
};

/// A raw grid. Readers say only what the markup does, and count_headings() does the rest.
struct PaperTable {
  struct Cell {
    Text text;
    std::size_t column;
    std::size_t columns = 1;
    std::size_t rows = 1;
  };
  using Row = std::vector<Cell>;  ///< The cells that start in it, from the left.

  std::vector<Row> rows;
  std::size_t marked_headings = 0;  ///< The rows that a rule or a tag sets apart.
  Text caption{};
  std::size_t paragraphs_before = 0;

  [[nodiscard]] std::size_t count_headings() const;

  /// The cells that head each column, from the top.
  [[nodiscard]] std::vector<std::vector<const Cell*>> column_headings() const;
};

/// A part of a paper that its reader could not follow.
struct Unread {
  Where where;
  std::string name;
  std::string why;
  bool is_bibliography = false;
};

/// A footnote, or an entry of a reference list.
struct PaperEntry {
  std::string key;       ///< What markers call it: `doe26`, `3`. Empty if it has no label.
  Text text;             ///< For BibTeX and CSL, each field's value as a sentence.
  std::string title{};   ///< Only if the format has a field for it.
  std::string author{};  ///< Likewise.
  std::size_t line = 0;  ///< Where a CSL item opens. Any other entry is placed by its first name.
};

struct Document {
  std::vector<Text> paragraphs;
  std::vector<PaperTable> tables;
  std::vector<PaperEntry> footnotes;
  std::vector<PaperEntry> references;
  std::vector<Text> listings;  ///< Code. Its names are checked, but its numbers are no claims.

  std::vector<Unread> unread;
  std::vector<std::string> entry_names;  ///< Leaderboards' entries that were named outright.
  std::map<std::size_t, std::size_t> item_numbers;  ///< By paragraph, where markup holds them.

  /// Adds a paragraph of a format that does not say which are references. One that starts with a
  /// label such as `[3]`, or that comes under a heading such as "References", is a reference.
  void add_paragraph(Text text);
  void add_heading(Text text);
  void add_table(PaperTable table);

  /// Whether it is a list of references that other documents cite by key.
  bool is_bibliography = false;

  /// Whether it is KernelIndex's own page, whose words are checked with its manifest.
  bool is_of_kernelindex = false;

  /// Whether the last heading was that of a reference list.
  bool in_references = false;
};

/// The numbers that a superscript such as `3`, `[3]` or `1,4–6` lists, or none.
std::vector<std::string> superscript_numbers(std::string_view superscript);

/// Whether `heading` is "References", "7 Bibliography" or the like.
bool is_references_heading(std::string_view heading);

}  // namespace kledger
