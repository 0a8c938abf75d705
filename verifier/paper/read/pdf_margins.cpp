// Takes running heads, page numbers and footnotes out of the lines of a PDF.

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include <re2/re2.h>

#include "ledger/base/text.hpp"
#include "verifier/paper/read/pdf.hpp"
#include "verifier/paper/read/scan.hpp"

namespace kledger {
namespace {

using PdfLines = std::vector<PrintedLine>;

// Returns the lines at the very top or foot of a page that stand apart from the rest of it.
std::vector<PrintedLine*> outermost_pdf_lines(PdfLines& lines) {
  std::map<std::size_t, std::vector<PrintedLine*>> pages;
  for (PrintedLine& line : lines) pages[line.page].push_back(&line);
  std::vector<PrintedLine*> outermost;
  for (auto& [number, page] : pages) {
    std::ranges::stable_sort(page, {}, &PrintedLine::baseline);
    for (int edge = 0; edge < 2 && !page.empty(); ++edge) {
      const auto distance = [&](const PrintedLine* a, const PrintedLine* b) {
        return std::abs(a->baseline - b->baseline) / a->size;
      };
      const auto inner = std::ranges::adjacent_find(
          page, [&](const auto* a, const auto* b) { return distance(a, b) > 1.7F; });
      const auto end = inner == page.end() ? inner : inner + 1;
      if (distance(page.front(), *(end - 1)) < 1.7F) {
        outermost.insert(outermost.end(), page.begin(), end);
        page.erase(page.begin(), end);
      }
      std::ranges::reverse(page);
    }
  }
  return outermost;
}

// Sets each gap, by the distance between lines that is usual for their size.
void measure_pdf_gaps(PdfLines& lines) {
  std::map<float, std::vector<float>> steps;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const float step = lines[i].baseline - lines[i - 1].baseline;
    if (lines[i].size == lines[i - 1].size && step > lines[i].size && step < 2.5F * lines[i].size)
      steps[lines[i].size].push_back(step);
  }
  for (auto& [size, sorted] : steps) std::ranges::sort(sorted);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    PrintedLine& line = lines[i];
    line.gap = Gap::column;
    if (i == 0 || line.page != lines[i - 1].page || line.baseline < lines[i - 1].baseline) continue;
    const float size = std::max(line.size, lines[i - 1].size);
    const std::vector<float>& sorted = steps[size];
    const float usual = sorted.size() < 4 ? 1.2F * size : sorted[sorted.size() / 4];
    const float step = line.baseline - lines[i - 1].baseline - lines[i - 1].depth;
    line.gap = step > usual + size / 4 ? Gap::space : Gap::none;
  }
}

std::string_view superscript_label(const PrintedLine& line, const PrintedWord& word) {
  std::string_view label = line.str(word);
  consume(label, "^");
  return word.raised ? label : "";
}

// Whether what comes before a superscript makes it look like a power.
bool is_pdf_exponent(const PrintedLine& line, const PrintedWord& word) {
  static const RE2 base(R"((?:^|[^\pL\d.])(?:[^\PLs]|10|2|[cm]m)$)");
  return RE2::PartialMatch(before(line.text, word.begin, 8), base);
}

struct PdfFootnote {
  std::string label;
  PdfLines lines;
};

// Whether `lines` start with the rest of a footnote that did not fit into the column before.
bool resumes_pdf_footnote(const PrintedLine& above, PrintedLines lines, const PdfFootnote& note) {
  const PrintedLine& last = note.lines.back();
  if (lines[0].gap != Gap::space || lines[0].size != last.size || above.size <= last.size ||
      lines[0].page > last.page + 1 || ends_sentence(last.text) ||
      starts_with_label(lines[0].text) || starts_caption(lines[0].text) ||
      is_list_heading(above.text) || count_cells(lines[0]) > 2)
    return false;
  const auto after = std::ranges::find_if(lines.subspan(1), [](const PrintedLine& line) {
    return line.gap != Gap::none || line.words.front().raised;
  });
  return after == lines.end() || after->gap == Gap::column || after->words.front().raised;
}

// Tells the first line of a footnote by its label, when given all lines in order.
class PdfFootnoteLabels {
 public:
  // The label that `line` starts with, or nothing.
  std::string read(const PrintedLine& line) {
    static const RE2 raised(R"(\^?(\d{1,3}|[a-z]|[*∗⋆†‡§¶]{1,3}))");
    static const RE2 plain(R"((\d{1,3})\.?)");
    if (std::exchange(page_, line.page) != line.page) called_.clear();
    const PrintedWord& first = line.words.front();
    std::string label;
    if (line.words.size() > 1)
      RE2::FullMatch(line.str(first), first.raised ? raised : plain, &label);
    // A label that is not raised needs a call in larger type, and may not be in the references.
    if (!first.raised && (listed_ || called_[label] <= line.size)) label.clear();
    raised_list_ = raised_list_ || (under_heading_ && !label.empty());
    under_heading_ = is_list_heading(line.text);
    listed_ = listed_ || under_heading_;
    for (const PrintedWord& word : line.words) {
      if (word.raised) called_[std::string(superscript_label(line, word))] = line.size;
    }
    return raised_list_ ? "" : label;
  }

 private:
  std::size_t page_ = 0;
  std::map<std::string, float> called_;  // The size of the line of each superscript on the page.
  bool under_heading_ = false;           // The last line was the heading of the references.
  bool listed_ = false;                  // Some line was.
  bool raised_list_ = false;             // The labels of the references are superscripts.
};

std::vector<PdfFootnote> cut_out_footnotes(PdfLines& lines) {
  std::vector<PdfFootnote> notes;
  PdfLines rest;
  PdfFootnoteLabels labels;
  bool in_note = false;
  std::size_t columns_since_note = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    PrintedLine& line = lines[i];
    const std::string label = labels.read(line);
    if (line.gap == Gap::column) ++columns_since_note;
    const bool row = !label.empty() && !line.words.front().raised && count_cells(line) > 2;
    if (!label.empty() && !row && (in_note || line.gap != Gap::none)) {
      notes.push_back({label, {}});
      in_note = true;
    } else if (line.gap != Gap::none) {
      in_note = columns_since_note == 1 && !notes.empty() && !rest.empty() &&
                resumes_pdf_footnote(rest.back(), std::span(lines).subspan(i), notes.back());
    }
    if (!in_note) {
      rest.push_back(std::move(line));
      continue;
    }
    // pdfTeX spreads a link that is broken at the foot of a column over the footnotes.
    if (!rest.empty() && !rest.back().marks.empty() &&
        rest.back().marks.back().end == rest.back().text.size()) {
      std::erase_if(line.marks, [&](const Mark& mark) {
        return mark.target == rest.back().marks.back().target;
      });
    }
    notes.back().lines.push_back(std::move(line));
    columns_since_note = 0;
  }
  lines = std::move(rest);
  return notes;
}

using PdfSuperscript = std::pair<PrintedLine*, PrintedWord*>;

void mark_superscript(const PdfSuperscript& at, Mark::Kind kind, std::string key) {
  at.first->mark(kind, at.second->begin, at.second->end, std::move(key));
  at.second->raised = false;
}

// A footnote is called from its own page. What looks like a power calls it only if nothing else
// can.
void tie_pdf_footnotes(PdfLines& lines, const std::vector<PdfFootnote>& notes, Document& document,
                       const std::string& file) {
  std::map<std::pair<std::size_t, std::string_view>, std::vector<PdfSuperscript>> calls;
  for (PrintedLine& line : lines) {
    for (PrintedWord& word : line.words) {
      const std::string_view labels = superscript_label(line, word);
      if (!word.raised || labels.size() > 20) continue;
      for (const std::string_view label : split(labels, ','))
        calls[{line.page, label}].emplace_back(&line, &word);
    }
  }
  std::map<std::pair<std::size_t, std::string_view>, std::size_t> namesakes;
  for (const PdfFootnote& note : notes) ++namesakes[{note.lines.front().page, note.label}];
  for (const PdfFootnote& note : notes) {
    const PrintedLine& first = note.lines.front();
    const std::string key = std::to_string(document.footnotes.size() + 1);
    LaidOutText passage = passage_of(note.lines);
    passage.label_size = first.words[1].begin;
    document.footnotes.push_back({key, passage.text(file)});
    std::vector<PdfSuperscript> found = std::exchange(calls[{first.page, note.label}], {});
    if (found.size() > 1)
      std::erase_if(found,
                    [](const auto& call) { return is_pdf_exponent(*call.first, *call.second); });
    // If a number is raised twice on a page, either may be a citation, so neither is tied.
    const bool sure =
        namesakes[{first.page, note.label}] == 1 && (found.size() == 1 || !all_digits(note.label));
    for (const PdfSuperscript& call : found) {
      if (sure) mark_superscript(call, Mark::Kind::footnote, key);
      call.second->raised = false;
    }
  }
}

// A raised `[3]` stays in the text, where it is a printed marker.
bool cites_by_number(std::string_view label, std::size_t highest) {
  if (label.size() > 40 || label.find_first_of("[]();") != std::string_view::npos) return false;
  const std::vector<std::string> numbers = superscript_numbers(label);
  return !numbers.empty() && std::ranges::all_of(numbers, [&](const std::string& number) {
    return std::stoul(number) <= highest;
  });
}

// Superscripts cite only in a paper that has a numbered list, and more of them than of `[3]`.
void tie_pdf_citations(PdfLines& lines) {
  static const RE2 bracketed(R"(.\[[1-9]\d*[\],–-])");
  const auto heading = std::ranges::find_if(
      lines, [](const PrintedLine& line) { return is_list_heading(line.text); });
  ListLabels labels;
  std::size_t highest = 0;
  for (const PrintedLine& line : std::span(heading, lines.end())) {
    if (const std::optional<LaidOutText> entry = labels.entry_at(line, true)) {
      labels.count(*entry);
      if (parse_decimal(entry->key) == highest + 1) ++highest;
    }
  }
  std::vector<PdfSuperscript> calls;
  std::size_t brackets = 0;
  for (PrintedLine& line : lines) {
    brackets += RE2::PartialMatch(line.text, bracketed) ? 1 : 0;
    for (PrintedWord& word : line.words) {
      if (word.raised && word.begin > 0 && !is_pdf_exponent(line, word) &&
          cites_by_number(superscript_label(line, word), highest))
        calls.emplace_back(&line, &word);
    }
  }
  if (calls.size() <= 4 * brackets) return;
  for (const PdfSuperscript& call : calls) {
    const std::string_view label = superscript_label(*call.first, *call.second);
    for (const std::string& number : superscript_numbers(label))
      mark_superscript(call, Mark::Kind::citation, number);
  }
}

}  // namespace

void take_running_heads(PdfLines& lines, Document& document, const std::string& file) {
  const std::vector<PrintedLine*> outermost = outermost_pdf_lines(lines);
  const std::set<const PrintedLine*> apart(outermost.begin(), outermost.end());
  float text_top = std::numeric_limits<float>::max();
  float text_foot = 0;
  for (const PrintedLine& line : lines) {
    if (apart.contains(&line)) continue;
    text_top = std::min(text_top, line.baseline);
    text_foot = std::max(text_foot, line.baseline);
  }
  if (apart.size() == lines.size()) std::swap(text_top, text_foot);
  std::map<std::string, std::size_t> copies;
  for (const PrintedLine* line : outermost) ++copies[without_page_number(line->text)];
  std::set<std::string> kept;
  for (PrintedLine* line : outermost) {
    if (line->words.front().raised || is_list_heading(line->text) || starts_with_label(line->text))
      continue;
    const bool above = line->baseline < text_top - line->size;
    const bool below = line->baseline > text_foot + line->size;
    const bool repeated = (above || below) && copies[without_page_number(line->text)] > 1;
    const bool cites = holds_address(line->text) || !line->marks.empty();
    // A text file does not show how far above the rest its first line was.
    const bool lone = above && line->number == 0 && line->page > 1 && !cites && !line->bold &&
                      !ends_sentence(line->text) &&
                      line->size < 1.15F * lines[lines.size() / 2].size &&
                      !starts_caption(line->text);
    if (!repeated && !lone && !is_page_number(line->text)) continue;
    if (!is_page_number(line->text) && (cites || !repeated) && kept.insert(line->text).second)
      document.paragraphs.push_back(LaidOutText{{line}}.text(file));
    line->words.clear();
  }
  std::erase_if(lines, [](const PrintedLine& line) { return line.words.empty(); });
}

void take_footnotes(PdfLines& lines, Document& document, const std::string& file) {
  tie_pdf_footnotes(lines, cut_out_footnotes(lines), document, file);
}

void take_pdf_margins(PdfLines& lines, Document& document, const std::string& file) {
  take_running_heads(lines, document, file);
  measure_pdf_gaps(lines);
  take_footnotes(lines, document, file);
  tie_pdf_citations(lines);
}

}  // namespace kledger
