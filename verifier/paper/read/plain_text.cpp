#include "verifier/paper/read/plain_text.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "verifier/paper/read/readers.hpp"

namespace kledger {
namespace {

constexpr std::size_t most_text_bytes = 32 * limits::mib;
constexpr std::ptrdiff_t most_text_lines = 1'000'000;

// Positions count characters. With this size, two spaces part cells and one does not.
constexpr float text_em = 2;

std::string_view without_quoting(std::string_view line) {
  static const RE2 quoting(R"((?:>+(?:\s|$))+)");
  re2::StringPiece rest(line);
  if (line.starts_with('>')) RE2::Consume(&rest, quoting);
  return {rest.data(), rest.size()};
}

// A line of dashes or the like, as under a heading.
bool is_text_rule(std::string_view line) {
  static const RE2 pattern(R"([-=_+|:─━┼├┤\s]*[-=_─━]{3}[-=_+|:─━┼├┤\s]*|\|[-:| ]*-[-:| ]*)");
  return RE2::FullMatch(line, pattern);
}

PrintedLine make_text_line(std::string_view source) {
  PrintedLine line;
  line.text = trim(source);
  line.size = text_em;
  const std::size_t indent = source.find(line.text.front());
  float column = 0;
  for (std::size_t i = 0; i < indent + line.text.size(); ++i) {
    const char c = source[i];
    if (!is_space(c) && (i == 0 || is_space(source[i - 1])))
      line.words.push_back({i - indent, 0, column, 0});
    if ((c & 0xc0) != 0x80) column += c == '\t' ? 4 : 1;
    if (is_space(c)) continue;
    line.words.back().end = i + 1 - indent;
    line.words.back().right = column;
  }
  return line;
}

std::vector<PrintedLine> split_text_lines(std::string_view text) {
  std::vector<PrintedLine> lines;
  std::size_t number = 0;
  std::size_t page = 1;
  Gap gap = Gap::space;
  for (const std::string_view whole : split(text, '\n')) {
    ++number;
    const std::vector<std::string_view> parts = split(whole, '\f');
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (i > 0) ++page;
      if (i > 0) gap = Gap::column;
      const std::string_view source = without_quoting(parts[i]);
      if (trim(source).empty()) gap = std::max(gap, Gap::space);
      if (trim(source).empty() || is_text_rule(source)) continue;
      PrintedLine& line = lines.emplace_back(make_text_line(source));
      line.page = page;
      line.number = number;
      line.gap = std::exchange(gap, Gap::none);
    }
  }
  return lines;
}

// The pipe or tab that parts the cells of `line`, or else a space.
char text_delimiter(const PrintedLine& line) {
  if (contains(line.text, " | ") || (line.text.starts_with('|') && line.text.ends_with('|')))
    return '|';
  return contains(line.text, "\t") ? '\t' : ' ';
}

// Gives each cell of a delimited row the position of its column.
void align_delimited_row(PrintedLine& row, char delimiter) {
  const std::vector<std::string_view> cells = split(row.text, delimiter);
  // Tabs at the start of a row were trimmed, and stand for empty cells.
  float left = delimiter == '\t' ? row.left() : 0;
  std::vector<PrintedWord> words;
  for (const std::string_view whole : cells) {
    const std::string_view cell = trim(whole);
    if (!cell.empty()) {
      const auto begin = static_cast<std::size_t>(cell.data() - row.text.data());
      words.push_back({begin, begin + cell.size(), left, left + 1});
    }
    left += 4;
  }
  if (!words.empty()) row.words = std::move(words);
}

class TextFlow {
 public:
  TextFlow(PrintedLines lines, bool paged, Document& document, const std::string& file)
      : lines_(lines), paged_(paged), document_(document), file_(file) {}

  void read() {
    for (std::size_t i = 0; i < lines_.size();) {
      const std::size_t rows = read_table(i);
      if (rows == 0) read_line(i);
      i += std::max<std::size_t>(rows, 1);
    }
    if (paged_) part_interleaved_text(paragraphs_, entries_);
    for (const LaidOutText& passage : paragraphs_)
      document_.paragraphs.push_back(passage.text(file_));
    for (const LaidOutText& entry : entries_)
      document_.references.push_back({entry.key, entry.text(file_)});
  }

 private:
  enum class Open : std::uint8_t { nothing, paragraph, entry };

  [[nodiscard]] std::size_t end_of_rows(std::size_t begin) const {
    const char delimiter = text_delimiter(lines_[begin]);
    std::size_t end = begin;
    for (; end < lines_.size(); ++end) {
      const PrintedLine& line = lines_[end];
      if (text_delimiter(line) != delimiter || starts_caption(line.text)) break;
      if (delimiter == ' ' && count_cells(line) < 2) break;
      // A blank line may stand for the rule under the headings.
      if (end > begin && line.gap != Gap::none &&
          (end > begin + 1 || count_cells(line) != count_cells(lines_[begin])))
        break;
    }
    return end;
  }

  // Reads a table if one starts at line `at`, and returns how many lines it took.
  std::size_t read_table(std::size_t at) {
    const PrintedLine& first = lines_[at];
    if (at < tried_until_ || (open_ == Open::entry && first.gap != Gap::space)) return 0;
    const char delimiter = text_delimiter(first);
    if (headed_ && paged_ && delimiter == ' ') return 0;
    const std::size_t end = end_of_rows(at);
    // The first line may be prose that happens to have a wide space, so the second has a try too.
    if (end == failed_end_) tried_until_ = end;
    failed_end_ = end;
    if (end < at + 2) return 0;
    PrintedLines rows = lines_.subspan(at, end - at);
    std::vector<PrintedLine> aligned;
    if (delimiter != ' ') {
      aligned.assign(rows.begin(), rows.end());
      for (PrintedLine& row : aligned) align_delimited_row(row, delimiter);
      rows = aligned;
    }
    std::optional<PaperTable> table = read_printed_table(rows, delimiter != ' ', file_);
    if (!table || table->marked_headings == 0) return 0;
    const bool above =
        open_ == Open::paragraph && starts_table_caption(paragraphs_.back().lines[0]->text);
    const bool below = !above && end < lines_.size() && starts_table_caption(lines_[end].text);
    std::size_t after = end;
    if (above) {
      table->caption = paragraphs_.back().text(file_);
      paragraphs_.pop_back();
    } else if (below) {
      for (++after; after < lines_.size() && lines_[after].gap == Gap::none &&
                    !ends_sentence(lines_[after - 1].text);)
        ++after;
      table->caption = passage_of(lines_.subspan(end, after - end)).text(file_);
    }
    table->paragraphs_before = paragraphs_.size();
    document_.add_table(std::move(*table));
    open_ = Open::nothing;
    return after - at;
  }

  void read_line(std::size_t at) {
    const PrintedLine& line = lines_[at];
    const bool after_stop = at == 0 || line.gap == Gap::space || ends_sentence(lines_[at - 1].text);
    const bool list_heading = is_list_heading(line.text);
    if (list_heading || (headed_ && after_stop && is_appendix_heading(line.text))) {
      headed_ = list_heading;
      labels_ = {};
      paragraphs_.push_back({{&line}});
      open_ = Open::nothing;
    } else if (std::optional<LaidOutText> entry = labels_.entry_at(line, headed_);
               entry && (headed_ || is_entry_outside_list(at, after_stop))) {
      start_entry(std::move(*entry));
    } else if (open_ == Open::entry && continues_entry(at)) {
      entries_.back().lines.push_back(&line);
    } else if (headed_ && !labels_.any() && !starts_caption(line.text)) {
      start_entry({{&line}});
    } else if (open_ == Open::paragraph && continues_paragraph(at)) {
      paragraphs_.back().lines.push_back(&line);
    } else {
      paragraphs_.push_back({{&line}});
      open_ = Open::paragraph;
    }
  }

  void start_entry(LaidOutText entry) {
    labels_.count(entry);
    entries_.push_back(std::move(entry));
    open_ = Open::entry;
  }

  // A marker may be wrapped to the start of a line, within its sentence.
  [[nodiscard]] bool is_entry_outside_list(std::size_t at, bool after_stop) const {
    if (open_ == Open::entry) return true;
    const bool may_start = after_stop || open_ == Open::nothing ||
                           lines_[at - 1].text.ends_with(':') || holds_address(lines_[at].text);
    return may_start && starts_labelled_entry(lines_.subspan(at));
  }

  // Whether the lines from `at` on are a float at the top of a page.
  [[nodiscard]] bool leads_to_caption(std::size_t at) const {
    constexpr std::size_t tallest_float = 30;
    for (const PrintedLine& line :
         lines_.subspan(at, std::min(tallest_float, lines_.size() - at))) {
      if (starts_caption(line.text)) return true;
      if (holds_address(line.text) || labels_.entry_at(line, headed_)) break;
    }
    return false;
  }

  [[nodiscard]] bool continues_entry(std::size_t at) const {
    const PrintedLine& line = lines_[at];
    const LaidOutText& entry = entries_.back();
    const PrintedLine& first = *entry.lines.front();
    const PrintedLine& last = *entry.lines.back();
    if (starts_caption(line.text) || (line.gap == Gap::column && leads_to_caption(at)))
      return false;
    const bool hangs = line.left() > first.left() + 1;
    if (line.gap == Gap::space) return hangs && (paged_ || !ends_sentence(last.text));
    if (!entry.key.empty()) return true;
    if (starts_with_bullet(line.text)) return false;
    if (line.gap == Gap::none && (hangs || last.left() > first.left() + 1)) return hangs;
    if (!paged_ && holds_address(line.text) && holds_address(last.text) && line.text.size() > 80)
      return false;
    const bool may_end = !paged_ && holds_address(last.text) && !last.text.ends_with(',');
    return !((may_end || ends_sentence(last.text)) && starts_like_author(line.text) &&
             (entry.lines.size() > 2 || holds_address(last.text) ||
              (entry.lines.size() > 1 && first.text.size() > 40)));
  }

  [[nodiscard]] bool continues_paragraph(std::size_t at) const {
    const PrintedLine& line = lines_[at];
    const PrintedLine& last = *paragraphs_.back().lines.back();
    if (line.gap == Gap::space || starts_with_bullet(line.text)) return false;
    if (starts_caption(line.text) && (ends_sentence(last.text) || line.gap == Gap::column))
      return false;
    if (starts_with_label(line.text) && starts_with_label(last.text)) return false;
    if (text_delimiter(line) != ' ' && text_delimiter(last) != ' ') return false;
    return line.gap == Gap::none || !(ends_sentence(last.text) || leads_to_caption(at));
  }

  PrintedLines lines_;
  bool paged_;
  Document& document_;
  const std::string& file_;
  std::vector<LaidOutText> paragraphs_;
  std::vector<LaidOutText> entries_;
  Open open_ = Open::nothing;  // What the next line may go on with.
  bool headed_ = false;        // The last heading was that of a reference list.
  ListLabels labels_;
  std::size_t failed_end_ = 0;   // The end of the last rows that were tried as a table.
  std::size_t tried_until_ = 0;  // No table starts before this line.
};

}  // namespace

Document read_plain_text(std::string_view text, const std::string& file) {
  const auto is_break = [](char c) { return c == '\n' || c == '\f'; };
  if (text.size() > most_text_bytes || std::ranges::count_if(text, is_break) > most_text_lines) {
    throw uncheckable(code::unreadable, "{}: the text has more than {} MiB or {} lines", file,
                      most_text_bytes / limits::mib, most_text_lines);
  }
  std::vector<PrintedLine> lines = split_text_lines(text);
  Document document;
  const bool paged = contains(text, "\f");
  if (paged) undo_text_pages(lines, document, file);
  TextFlow(lines, paged, document, file).read();
  return document;
}

}  // namespace kledger
