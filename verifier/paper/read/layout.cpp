#include "verifier/paper/read/layout.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "ledger/base/text.hpp"

namespace kledger {
namespace {

// Copies printed lines into a Text. A link that is wrapped gets one mark.
class PrintedCopier {
 public:
  PrintedCopier(Text& text, const std::string& file) : text_(text), file_(file) {}

  void copy(const PrintedLine& line, std::size_t begin, std::size_t end) {
    text_.move_to({file_, line.number, line.number == 0 ? line.page : 0});
    std::size_t copied = begin;
    const auto copy_to = [&](std::size_t offset) {
      if (offset > copied)
        text_.append(std::string_view(line.text).substr(copied, offset - copied));
      copied = std::max(copied, offset);
    };
    for (const Mark& mark : line.marks) {
      if (mark.begin < begin || mark.end > end) continue;
      if (mark.begin > copied || mark.target != link_) end_link();
      copy_to(mark.begin);
      if (mark.kind != Mark::Kind::link) {
        text_.mark(mark.kind, text_.size(), mark.target);
        copied = mark.end;
        continue;
      }
      if (link_.empty()) link_begin_ = text_.size();
      link_ = mark.target;
      copy_to(mark.end);
    }
    if (copied < end) end_link();
    copy_to(end);
  }

  void break_line(const PrintedLine& next) {
    if (next.marks.empty() || next.marks[0].begin > 0 || next.marks[0].target != link_) end_link();
    text_.append("\n");
  }

  void end_link() {
    if (!link_.empty()) text_.mark(Mark::Kind::link, link_begin_, link_);
    link_.clear();
  }

 private:
  Text& text_;
  const std::string& file_;
  std::string link_;
  std::size_t link_begin_ = 0;
};

const RE2& bracketed_label() {
  static const RE2 pattern(R"(^(\[([^\s\[\],;:–-]{1,20}(?: ?\+ ?\d\d[a-z]?)?)\]:?(?:\s+|$)))");
  return pattern;
}

}  // namespace

void PrintedLine::mark(Mark::Kind kind, std::size_t begin, std::size_t end, std::string target) {
  marks.insert(std::ranges::upper_bound(marks, begin, {}, &Mark::begin),
               {kind, begin, end, std::move(target)});
}

Text LaidOutText::text(const std::string& file) const {
  Text text;
  PrintedCopier copier(text, file);
  for (const PrintedLine* line : lines) {
    if (line != lines.front()) copier.break_line(*line);
    copier.copy(*line, line == lines.front() ? label_size : 0, line->text.size());
  }
  copier.end_link();
  return text;
}

LaidOutText passage_of(PrintedLines lines) {
  LaidOutText passage;
  for (const PrintedLine& line : lines) passage.lines.push_back(&line);
  return passage;
}

void append_printed(Text& text, const PrintedLine& line, std::size_t begin, std::size_t end,
                    const std::string& file) {
  PrintedCopier copier(text, file);
  copier.copy(line, begin, end);
  copier.end_link();
}

std::optional<LaidOutText> ListLabels::entry_at(const PrintedLine& line, bool headed) const {
  static const RE2 numbered(R"(^(\^(\d{1,4})\s*|\(?(\d{1,4})[.)]?\s+))");
  std::string label;
  std::string key;
  if (numbered_ == 0 && RE2::PartialMatch(line.text, bracketed_label(), &label, &key)) {
    // `[Doe]` lacks a year, but `[Online]` and `[cs.LG]` are no labels.
    const bool plausible = std::ranges::any_of(key, is_digit) ||
                           (headed && key.size() <= 4 && label.size() < line.text.size());
    if (plausible) return LaidOutText{{&line}, replace_all(key, " ", ""), label.size()};
  }
  std::string raised;
  if (headed && !bracketed_ && !unlabelled_ &&
      RE2::PartialMatch(line.text, numbered, &label, &raised, &key) &&
      parse_decimal(raised + key) == numbered_ + 1)
    return LaidOutText{{&line}, raised + key, label.size()};
  return std::nullopt;
}

void ListLabels::count(const LaidOutText& entry) {
  if (entry.key.empty()) {
    unlabelled_ = true;
  } else if (entry.lines.front()->text.starts_with('[')) {
    bracketed_ = true;
  } else {
    ++numbered_;
  }
}

bool starts_labelled_entry(PrintedLines lines) {
  constexpr std::size_t longest_entry = 12;
  const std::optional<LaidOutText> entry = ListLabels().entry_at(lines.front(), false);
  if (!entry) return false;
  static const RE2 name(R"(^[\p{Lu}“"])");
  if (RE2::PartialMatch(std::string_view(lines[0].text).substr(entry->label_size), name))
    return true;
  for (std::size_t i = 0; i < std::min(lines.size(), longest_entry); ++i) {
    if (i > 0 && (lines[i].gap == Gap::space || starts_with_label(lines[i].text))) break;
    if (holds_address(lines[i].text)) return true;
  }
  return false;
}

bool ends_sentence(std::string_view line) {
  static const RE2 end(R"re([.!?][)”"']?(?:\^[\d,–-]+)?$)re");
  static const RE2 abbreviation(R"((?:\bet al|\be\.g|\bi\.e|\bvs|\bcf|\b[Rr]efs?)\.$)");
  return RE2::PartialMatch(line, end) && !RE2::PartialMatch(line, abbreviation);
}

bool holds_address(std::string_view line) {
  static const RE2 pattern(R"((?i)https?:|//|/runs/|sha256|[\da-f]{8}-[\da-f]{4}|[\da-f]{12})");
  return RE2::PartialMatch(line, pattern);
}

bool starts_with_bullet(std::string_view line) {
  static const RE2 pattern(R"(^(?:[•◦▪‣∗\x{f0b7}]|(?:[-*+–]|\d{1,2}[.)]|\([a-z\d]\))\s))");
  return RE2::PartialMatch(line, pattern);
}

bool starts_with_label(std::string_view line) {
  return RE2::PartialMatch(line, bracketed_label());
}

bool starts_like_author(std::string_view line) {
  static const RE2 name(R"(^(?:\pL|——))");
  static const RE2 sequel(
      R"((?i)^(?:https?|www|url|doi|sha256|arxiv|isbn|in|pages|pp|available|accessed|retrieved|)"
      R"(visited|(?:reported|verified|replicated) by|(?:kernelindex )?(?:serving )?run|[\da-f]{8,})\b)"
      R"(|^(?:kernelindex|reported)$|^\S*/|^[\da-f]*-[\da-f]{4})");
  return RE2::PartialMatch(line, name) && !RE2::PartialMatch(line, sequel);
}

bool starts_caption(std::string_view line) {
  static const RE2 pattern(
      R"(^(?:Figure|FIGURE|Fig\.|FIG\.|Listing|Algorithm) [A-Z]?\.?\d+(?:\.\d+)?(?:[.:|]?$|[.:] | [\p{Lu}|]))");
  return RE2::PartialMatch(line, pattern) || starts_table_caption(line);
}

bool starts_table_caption(std::string_view line) {
  static const RE2 pattern(
      R"(^(?:Table|T ?ABLE|Tab\.) (?:[A-Z]?\.?\d+(?:\.\d+)?|[IVXL]+)(?:[.:|]?$|[.:] | [\p{Lu}|]))");
  return RE2::PartialMatch(line, pattern);
}

bool is_page_number(std::string_view line) {
  static const RE2 pattern(
      R"((?i)^[-– ]*(?:page )?(?:\d{1,5}|[ivx]{1,5})(?:(?: of |/|:)\d+)?[-– ]*$)");
  return RE2::PartialMatch(line, pattern);
}

bool is_list_heading(std::string_view line) {
  // A sentence may end with "sources:" on a line of its own.
  return is_references_heading(line) && !is_lower(line.front());
}

bool is_appendix_heading(std::string_view line) {
  static const RE2 pattern(
      R"(^(?:(?i:a ?ppendi(?:x|ces)|a ?cknowledge?ments?|supplementary)\b.{0,60}|)"
      R"([A-H](?:\.\d+)?\s+\p{Lu}[^.,:;]{2,50})$)");
  return RE2::PartialMatch(line, pattern);
}

std::string without_page_number(std::string_view line) {
  static const RE2 number(R"(^[\d:]+\s+|\s+[\d:]+$|\s\s+)");
  std::string rest(line);
  RE2::GlobalReplace(&rest, number, "");
  return rest;
}

}  // namespace kledger
