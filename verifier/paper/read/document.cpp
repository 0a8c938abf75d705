#include "verifier/paper/read/document.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <re2/re2.h>

#include "ledger/base/text.hpp"

namespace kledger {
namespace {

// What typesetting does to the characters of a digest, an id or a value.
constexpr auto typography = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"\u03bc", "\u00b5"},
    {"\U0001d707", "\u00b5"},
    {"\U0001d6cd", "\u00b5"},
    {"\ufb00", "ff"},
    {"\ufb01", "fi"},
    {"\ufb02", "fl"},
    {"\ufb03", "ffi"},
    {"\ufb04", "ffl"},
    {"\u2010", "-"},
    {"\u2011", "-"},
    {"\u2012", "-"},
    {"\u2013", "-"},
    {"\u2212", "-"},
    {"\u00a0", " "},
    {"\u2002", " "},
    {"\u2003", " "},
    {"\u2005", " "},
    {"\u2006", " "},
    {"\u2009", " "},
    {"\u200a", " "},
    {"\u202f", " "},
    {"\u00ad", ""},
    {"\u200b", ""},
    {"\u2060", ""},
    {"\u2061", ""},
    {"\u2062", ""},
    {"\u2063", ""},
    {"\ufeff", ""},
    {"\u22c5", "·"},
    {"\u223c", "~"},
    {"\u2019", "'"},
    {"\r", ""},
    {"\f", ""},
    {"\t", " "},
});

// Math fonts have their own copies of the alphabet and of the digits, as in `$\mathbf{5}ms$`.
bool consume_math_character(std::string_view& text, std::string& out) {
  if (text.size() < 4 || !text.starts_with("\xf0\x9d")) return false;
  const int point = 0x1d000 + ((text[2] & 0x3f) << 6) + (text[3] & 0x3f);
  if (point >= 0x1d400 && point <= 0x1d6a3) {
    const int letter = (point - 0x1d400) % 52;
    out += static_cast<char>((letter < 26 ? 'A' : 'a') + letter % 26);
  } else if (point >= 0x1d7ce && point <= 0x1d7ff) {
    out += static_cast<char>('0' + (point - 0x1d7ce) % 10);
  } else {
    return false;
  }
  text.remove_prefix(4);
  return true;
}

}  // namespace

std::string Where::str() const {
  if (page > 0) return fmt::format("{} p.{}", file, page);
  if (line == 0) return part.empty() ? file : fmt::format("{}, {}", file, part);
  return file.empty() ? fmt::format("line {}", line) : fmt::format("{}:{}", file, line);
}

void Text::move_to(const Where& where) {
  if (places_.empty() || places_.back().second != where) places_.emplace_back(size(), where);
}

void Text::append(std::string_view characters) {
  while (!characters.empty()) {
    if (consume_math_character(characters, characters_)) continue;
    const char next = characters.front();
    const auto* found = next >= ' ' && next <= '~'
                            ? typography.end()
                            : std::ranges::find_if(typography, [&](const auto& pair) {
                                return consume(characters, pair.first);
                              });
    if (found != typography.end()) {
      characters_ += found->second;
      continue;
    }
    characters_ += next;
    characters.remove_prefix(1);
    if (next == '\n' && !places_.empty() && places_.back().second.line > 0) {
      Where below = places_.back().second;
      ++below.line;
      move_to(below);
    }
  }
}

void Text::mark(Mark::Kind kind, std::size_t begin, std::string target) {
  marks_.push_back({kind, std::min(begin, size()), size(), std::move(target)});
}

bool Text::empty() const {
  return marks_.empty() && trim(characters_).empty();
}

Where Text::where(std::size_t offset) const {
  if (places_.empty()) return {};
  while (offset < size() && is_space(characters_[offset])) ++offset;
  const auto later =
      std::ranges::upper_bound(places_, offset, {}, [](const auto& place) { return place.first; });
  return (later == places_.begin() ? later : later - 1)->second;
}

void Document::add_heading(Text text) {
  in_references = is_references_heading(text.str());
  paragraphs.push_back(std::move(text));
}

void Document::add_table(PaperTable table) {
  table.paragraphs_before += paragraphs.size();
  tables.push_back(std::move(table));
}

void Document::add_paragraph(Text text) {
  static const RE2 label(R"(\s*\[([^\s\[\],;]{1,20})\]:?\s+(\pL?))");
  if (text.empty()) return;
  if (is_references_heading(text.str())) return add_heading(std::move(text));
  re2::StringPiece rest(text.str());
  std::string key;
  std::string first_letter;
  // "[3] shows that" is a sentence, unless it is in the list or goes on with an address.
  const bool labelled = RE2::Consume(&rest, label, &key, &first_letter) &&
                        (in_references || key.find_first_of("0123456789") != std::string::npos) &&
                        (in_references || first_letter.empty() || !is_lower(first_letter.front()) ||
                         contains(text.str(), "://") || contains(text.str(), "sha256:"));
  if (labelled || in_references) {
    references.push_back({labelled ? key : "", std::move(text)});
  } else {
    paragraphs.push_back(std::move(text));
  }
}

std::vector<std::string> superscript_numbers(std::string_view superscript) {
  static const RE2 item(R"([\s\pZ\[(]*([1-9]\d{0,2})(?:[-–−]([1-9]\d{0,2}))?[\s\pZ\]),;]*)");
  constexpr int longest_range = 50;
  std::vector<std::string> numbers;
  for (const std::string_view part : split(superscript, ',')) {
    int first = 0;
    std::string end;
    if (trim(part).empty()) continue;
    if (!RE2::FullMatch(part, item, &first, &end)) return {};
    const int last = end.empty() ? first : std::stoi(end);
    if (last < first || last - first > longest_range) return {};
    for (int number = first; number <= last; ++number) numbers.push_back(std::to_string(number));
  }
  return numbers;
}

bool is_references_heading(std::string_view heading) {
  static const RE2 pattern(
      R"((?i)[\s#]*(?:[\dIVX]+\.?\s+)?(?:r ?eferences?(?: list| cited| and notes)?|bibliography|works cited|literature(?: cited)?|sources|citations):?\s*)");
  return heading.size() < 60 && RE2::FullMatch(heading, pattern);
}

}  // namespace kledger
