// Gives back what `pdftotext` drops in any of its modes, so that the PDF reader's steps apply: the
// margins, the order of the columns, and the superscripts.

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <re2/re2.h>

#include "ledger/base/text.hpp"
#include "verifier/paper/read/pdf.hpp"
#include "verifier/paper/read/plain_text.hpp"

namespace kledger {
namespace {

using TextPage = std::span<PrintedLine>;
using TextColumn = std::vector<PrintedLine>;

std::vector<TextPage> pages_of_text(std::span<PrintedLine> lines) {
  std::vector<TextPage> pages;
  for (; !lines.empty(); lines = lines.subspan(pages.back().size()))
    pages.emplace_back(std::ranges::equal_range(lines, lines[0].page, {}, &PrintedLine::page));
  return pages;
}

// Moves what may be a head or a foot far from the rest. The page number is on either side of it.
void widen_text_margins(TextPage page) {
  constexpr float far = 1e7;
  for (std::size_t i = 0; i < page.size(); ++i) {
    PrintedLine& line = page[i];
    const auto is_at = [&](std::size_t edge, std::size_t next) {
      const bool beside_number =
          i == next && (is_page_number(page[edge].text) || line.text == std::to_string(line.page));
      return (i == edge || beside_number) && !holds_address(line.text) && !ends_sentence(line.text);
    };
    line.baseline = static_cast<float>(i) * line.size;
    // The parts of a head that stand side by side come as short paragraphs.
    const bool is_more_of_head = i > 0 && i < 3 && page[i - 1].baseline == -far &&
                                 line.gap == Gap::space && i + 1 < page.size() &&
                                 page[i + 1].gap == Gap::space && is_at(i, i);
    if (is_at(0, 1) || is_more_of_head) line.baseline = -far;
    if (is_at(page.size() - 1, page.size() - 2)) line.baseline = far;
  }
}

// The position between two columns of prose that stand side by side, if the page has them.
std::optional<float> find_text_gutter(PrintedLines page) {
  constexpr std::size_t nearest = 35;
  constexpr std::size_t farthest = 110;
  constexpr float narrowest_column = 28;
  if (page.size() < 4) return std::nullopt;
  std::vector<std::size_t> crossing(farthest);
  std::vector<std::size_t> flanking(farthest);
  for (const PrintedLine& line : page) {
    // A single space is part of the text.
    for (const PrintedWord& word : line.words) {
      for (auto x = static_cast<std::size_t>(word.left);
           x < farthest && static_cast<float>(x) <= word.right; ++x)
        ++crossing[x];
    }
    for (std::size_t x = nearest; x < farthest; ++x) {
      const auto at = static_cast<float>(x);
      if (line.left() + narrowest_column < at && at + narrowest_column < line.right())
        ++flanking[x];
    }
  }
  std::optional<std::size_t> best;
  for (std::size_t x = nearest; x < farthest; ++x) {
    if (flanking[x] < 3 || crossing[x] * 3 > flanking[x]) continue;
    if (!best || crossing[x] * flanking[*best] < crossing[*best] * flanking[x]) best = x;
  }
  return best ? std::optional(static_cast<float>(*best)) : std::nullopt;
}

// The words of `line` from `begin` to `end`, as a line.
PrintedLine part_of_text_line(const PrintedLine& line, std::size_t begin, std::size_t end) {
  PrintedLine part = line;
  const std::size_t offset = line.words[begin].begin;
  part.text = line.text.substr(offset, line.words[end - 1].end - offset);
  part.words.assign(line.words.begin() + begin, line.words.begin() + end);
  for (PrintedWord& word : part.words) {
    word.begin -= offset;
    word.end -= offset;
  }
  return part;
}

std::vector<TextColumn> split_text_columns(PrintedLines page) {
  const std::optional<float> gutter = find_text_gutter(page);
  if (!gutter) return {TextColumn(page.begin(), page.end())};
  std::vector<TextColumn> columns(2);
  std::vector<Gap> gaps(2, Gap::none);
  for (const PrintedLine& line : page) {
    std::size_t cut = 0;
    for (; cut < line.words.size(); ++cut) {
      const PrintedWord& word = line.words[cut];
      const bool apart = cut == 0 || word.left > line.words[cut - 1].right + 1;
      if (word.left >= *gutter && (apart || starts_with_label(line.str(word)))) break;
    }
    for (std::size_t side = 0; side < 2; ++side) {
      const std::size_t begin = side == 0 ? 0 : cut;
      const std::size_t end = side == 0 ? cut : line.words.size();
      gaps[side] = std::max(gaps[side], line.gap);
      if (begin == end) continue;
      columns[side].push_back(part_of_text_line(line, begin, end));
      columns[side].back().gap = std::exchange(gaps[side], Gap::none);
    }
  }
  return columns;
}

// Raises the number at the end of a word such as "µs.2", and adds it to `called`.
void raise_text_calls(PrintedLine& line, std::set<std::string>& called) {
  static const RE2 call(R"((?:\b[mn]?s|[µμ]s|\p{Ll}{4}|[\pL)\]×%][.,;]|[)\]×%])(\d{1,2})[.,]?$)");
  for (const PrintedWord& word : std::exchange(line.words, {})) {
    line.words.push_back(word);
    const std::string_view text = line.str(word);
    re2::StringPiece label;
    if (text.size() >= 30 || !RE2::PartialMatch(text, call, &label)) continue;
    const auto begin = static_cast<std::size_t>(label.data() - line.text.data());
    line.words.push_back({begin, begin + label.size(), word.right, word.right, true});
    called.emplace(label);
  }
}

// Raises the label of a footnote such as "2https://...", and says whether `line` starts one.
// "2 Results" is a heading, so a space needs more evidence.
bool raise_text_label(PrintedLine& line, std::set<std::string>& called) {
  static const RE2 start(R"(^(\d{1,2})( ?)(?:https?:|www\.|\p{Lu}[\p{Ll} ]))");
  std::string label;
  std::string space;
  if (!RE2::PartialMatch(line.text, start, &label, &space)) return false;
  const bool cites = holds_address(line.text);
  if (!(space.empty() ? called.contains(label) || cites
                      : called.contains(label) && (cites || line.words.size() > 6)))
    return false;
  called.erase(label);
  if (space.empty()) {
    line.words[0].begin = label.size();
    line.words.insert(line.words.begin(), {0, label.size(), line.left(), line.left()});
  }
  return line.words[0].raised = true;
}

// With -raw nothing shows where a footnote ends and the next column starts, but its own end.
bool continues_text_note(const PrintedLine& first, const PrintedLine& last, PrintedLines rest) {
  static const RE2 whole_address(R"([\da-f]{4}-[\da-f]{12}$|[\da-f]{64}$|://\S*/\S*\pL$)");
  static const RE2 lower_word(R"(^\p{Ll}+ )");
  constexpr std::size_t short_rest = 3;
  if (rest[0].gap != Gap::none || starts_with_label(rest[0].text)) return false;
  if (rest.size() <= short_rest) return true;
  if (!RE2::PartialMatch(last.text, whole_address)) return !ends_sentence(last.text);
  return !first.str(first.words[1]).starts_with("http") &&
         RE2::PartialMatch(rest[0].text, lower_word);
}

// Raises the superscripts of `column`, and puts a gap on each side of its footnotes.
void outline_text_notes(std::span<PrintedLine> column, std::set<std::string>& called) {
  const PrintedLine* note = nullptr;
  for (std::size_t i = 0; i < column.size(); ++i) {
    PrintedLine& line = column[i];
    const bool starts_note = raise_text_label(line, called);
    if (!starts_note && note != nullptr &&
        continues_text_note(*note, column[i - 1], column.subspan(i)))
      continue;
    if (i == 0 || starts_note || note != nullptr) line.gap = Gap::column;
    note = starts_note ? &line : nullptr;
    if (!starts_note) raise_text_calls(line, called);
  }
}

bool names_two_runs(const LaidOutText& passage) {
  static const RE2 id(R"(([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}))");
  std::set<std::string> ids;
  for (const PrintedLine* line : passage.lines) {
    re2::StringPiece rest(line->text);
    for (std::string found; RE2::FindAndConsume(&rest, id, &found);) ids.insert(found);
  }
  return ids.size() > 1;
}

// The pages on which an entry names two runs, or the numbers of the entries jump back and forth.
std::set<std::size_t> find_interleaved_pages(const std::vector<LaidOutText>& entries) {
  std::set<std::size_t> pages;
  std::map<std::size_t, std::size_t> jumps;
  std::optional<std::uint64_t> previous;
  for (const LaidOutText& entry : entries) {
    const std::size_t page = entry.lines.front()->page;
    const std::optional<std::uint64_t> number = parse_decimal(entry.key);
    if (number && previous && *number < *previous && ++jumps[page] > 1) pages.insert(page);
    if (names_two_runs(entry)) pages.insert({page, entry.lines.back()->page});
    previous = number;
  }
  return pages;
}

// Gives each line a passage of its own, except the rest of a wrapped address.
std::vector<LaidOutText> cut_into_lines(const LaidOutText& passage) {
  static const RE2 wrapped(R"((?:https?:|sha256:|[\da-f]{4}|runs)\S*$)");
  static const RE2 rest(R"(^(?://|kernelindex|com/|runs/|[\da-f-]{4,}(?:\W|$)))");
  std::vector<LaidOutText> parts{{{passage.lines.front()}, passage.key, passage.label_size}};
  for (const PrintedLine* line : std::span(passage.lines).subspan(1)) {
    const std::string& above = parts.back().lines.back()->text;
    if (above.ends_with(',') || ends_sentence(above) || !RE2::PartialMatch(above, wrapped) ||
        !RE2::PartialMatch(line->text, rest))
      parts.emplace_back();
    parts.back().lines.push_back(line);
  }
  return parts;
}

}  // namespace

void undo_text_pages(std::vector<PrintedLine>& lines, Document& document, const std::string& file) {
  std::ranges::for_each(pages_of_text(lines), widen_text_margins);
  take_running_heads(lines, document, file);
  std::vector<PrintedLine> ordered;
  for (const TextPage page : pages_of_text(lines)) {
    std::set<std::string> called;
    for (TextColumn& column : split_text_columns(page)) {
      outline_text_notes(column, called);
      std::ranges::move(column, std::back_inserter(ordered));
    }
  }
  lines = std::move(ordered);
  take_footnotes(lines, document, file);
}

void part_interleaved_text(std::vector<LaidOutText>& paragraphs,
                           std::vector<LaidOutText>& entries) {
  const std::set<std::size_t> pages = find_interleaved_pages(entries);
  const auto is_suspect = [&](const LaidOutText& passage) {
    return pages.contains(passage.lines.front()->page) ||
           pages.contains(passage.lines.back()->page);
  };
  for (LaidOutText& paragraph : std::exchange(paragraphs, {})) {
    const auto cites = [](const PrintedLine* line) { return holds_address(line->text); };
    if (is_suspect(paragraph) && std::ranges::any_of(paragraph.lines, cites)) {
      std::ranges::move(cut_into_lines(paragraph), std::back_inserter(paragraphs));
    } else {
      paragraphs.push_back(std::move(paragraph));
    }
  }
  for (LaidOutText& entry : entries) {
    if (!is_suspect(entry)) continue;
    std::vector<LaidOutText> parts = cut_into_lines(entry);
    entry = std::move(parts.front());
    std::move(parts.begin() + 1, parts.end(), std::back_inserter(paragraphs));
  }
}

}  // namespace kledger
