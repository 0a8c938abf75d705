#include "verifier/citation/plain_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/parse.hpp"

namespace kledger {
namespace {

using Replacement = std::pair<std::string_view, std::string_view>;

// What typesetting does to the characters of a digest, an id or a value.
constexpr auto typography = std::to_array<Replacement>({
    {"\u03bc", "\u00b5"},
    {"\U0001d707", "\u00b5"},
    {"\ufb00", "ff"},
    {"\u2010", "-"},
    {"\u2011", "-"},
    {"\u2013", "-"},
    {"\u2212", "-"},
    {"\u00a0", " "},
    {"\u2009", " "},
    {"\u202f", " "},
    {"\u00ad", ""},
    {"\u200b", ""},
    {"\u2060", ""},
    {"\ufeff", ""},
    {"...", "…"},
    {"%3a", ":"},
    {"%\r\n", "\n"},
    {"%\n", "\n"},
    {"}{", " "},
    {"{", ""},
    {"}", ""},
    {"$", ""},
    {"`", ""},
    {"*", ""},
    {"~", " "},
    {"\r", ""},
    {"\f", ""},
    {"\t", " "},
});

constexpr auto commands = std::to_array<Replacement>({
    {"mu", "\u00b5"},
    {"textmu", "\u00b5"},
    {"upmu", "\u00b5"},
    {"micro", "\u00b5"},
    {"milli", "m"},
    {"nano", "n"},
    {"second", "s"},
    {"ms", "ms"},
    {"us", "us"},
    {"ns", "ns"},
    {"textunderscore", "_"},
    {"pm", "±"},
    {"ldots", "…"},
    {"dots", "…"},
});

constexpr auto entities = std::to_array<Replacement>({
    {"amp", "&"},
    {"lt", "<"},
    {"gt", ">"},
    {"quot", "\""},
    {"nbsp", " "},
    {"thinsp", " "},
    {"shy", ""},
    {"micro", "\u00b5"},
    {"mu", "\u00b5"},
    {"hellip", "…"},
    {"middot", "·"},
    {"colon", ":"},
});

std::string_view replacement_for(std::span<const Replacement> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Replacement::first);
  return found == table.end() ? "" : found->second;
}

std::string_view take_while(std::string_view& text, bool (*belongs)(char)) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, belongs));
  text.remove_prefix(taken.size());
  return taken;
}

bool starts_entry(std::string_view line) {
  return consume(line, "@") && !take_while(line, is_lower).empty() &&
         (trim(line).starts_with('{') || line.starts_with('('));
}

// "- ", "| ", "# ", "12. ", "[12] ", and LaTeX's items.
bool starts_item(std::string_view line) {
  for (const std::string_view mark :
       {"- ", "* ", "+ ", "| ", "# ", "## ", "• ", "\\item", "\\bibitem", "[^"}) {
    if (line.starts_with(mark)) return true;
  }
  const bool bracketed = consume(line, "[");
  const std::size_t digits = take_while(line, is_digit).size();
  return digits > 0 && digits <= 3 && line.starts_with(bracketed ? "] " : ". ") &&
         !contains(line.substr(0, 12), "http");
}

class Splitter {
 public:
  explicit Splitter(std::string_view lower_case) : rest_(lower_case) {}

  std::vector<Passage> passages() && {
    start_line();
    while (!rest_.empty()) {
      if (!take_command() && !take_tag() && !take_entity() && !take_typography()) put(take(1));
    }
    return std::move(passages_);
  }

 private:
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void put(std::string_view text) {
    passages_.back().text += text;
    if (text != "\n") return;
    ++line_;
    start_line();
  }

  void start_passage(bool is_entry, bool is_item = false) {
    passages_.push_back({"", line_, is_entry, is_item});
    braces_ = 0;
  }

  // pdftotext ends a page with empty lines, perhaps its number, and a form feed.
  void skip_page_break() {
    const std::size_t feed = rest_.substr(0, 16).find_first_not_of(" \r\n0123456789");
    if (feed == std::string_view::npos || rest_[feed] != '\f') return;
    const auto breaks = static_cast<std::size_t>(std::ranges::count(take(feed + 1), '\n'));
    line_ += breaks;
    passages_.back().text.append(breaks, '\n');
  }

  void start_line() {
    if (rest_.starts_with('\n') || rest_.starts_with('\r')) skip_page_break();
    while (consume(rest_, " ") || consume(rest_, "\t") || consume(rest_, "> ")) {
    }
    const std::string_view line = trim(rest_.substr(0, rest_.find('\n')));
    const bool inside_entry = passages_.back().is_entry && braces_ > 0;
    if (starts_entry(line)) {
      start_passage(true);
    } else if ((line.empty() || starts_item(line)) && !inside_entry) {
      start_passage(false, !line.empty() && !line.starts_with('#'));
    }
  }

  bool take_typography() {
    if (is_alnum(rest_.front()) || rest_.front() == ' ') return false;
    if (rest_.starts_with('{')) ++braces_;
    if (rest_.starts_with('}') && !rest_.starts_with("}{")) --braces_;
    const auto* found = std::ranges::find_if(
        typography, [this](const Replacement& pair) { return consume(rest_, pair.first); });
    if (found != typography.end()) put(found->second);
    return found != typography.end();
  }

  bool take_command() {
    if (!consume(rest_, "\\")) return false;
    const std::string_view name = take_while(rest_, is_lower);
    if (!name.empty()) {
      consume(rest_, " ");
      put(replacement_for(commands, name));
    } else if (!passages_.back().is_entry && consume(rest_, "\\")) {
      start_passage(false, true);
    } else if (!rest_.empty() && contains(",;: \\", rest_.substr(0, 1))) {
      const bool groups_digits = take(1) == "," && all_digits(rest_.substr(0, 3));
      put(groups_digits ? "," : " ");
    } else if (!consume(rest_, "-") && !consume(rest_, "!") && !rest_.starts_with('\n')) {
      put(take(1));
    }
    return true;
  }

  // A link's target is kept, since the permalink is often only there.
  bool take_tag() {
    if (!rest_.starts_with('<')) return false;
    const std::size_t end = rest_.substr(0, 2000).find_first_of("<>", 1);
    if (end == std::string_view::npos || rest_[end] != '>') return false;
    std::string_view inside = rest_.substr(1, end - 1);
    consume(inside, "/");
    const std::string_view name = take_while(inside, is_alnum);
    const bool has_attributes =
        !inside.empty() && is_space(inside.front()) && contains(inside, "=");
    const bool bare = trim(inside).empty() || trim(inside) == "/";
    if (name.empty() || !is_lower(name.front()) || !(has_attributes || bare)) return false;
    const auto breaks = static_cast<std::size_t>(std::ranges::count(take(end + 1), '\n'));
    for (const std::string_view block : {"p", "li", "tr", "div", "dd", "h1", "h2", "h3"}) {
      if (name == block) start_passage(false, name == "li" || name == "tr");
    }
    if (name == "td" || name == "br") put(" ");
    if (const std::size_t link = inside.find("href="); link != std::string_view::npos) {
      const std::string_view target = words(inside.substr(link)).front().substr(5);
      put(contains(target, "runs/") ? ' ' + replace_all(target, "%3a", ":") + ' ' : "");
    }
    line_ += breaks;
    passages_.back().text.append(breaks, '\n');
    return true;
  }

  bool take_entity() {
    const std::size_t end =
        rest_.starts_with('&') ? rest_.substr(0, 10).find(';') : std::string_view::npos;
    if (end == std::string_view::npos || contains(rest_.substr(0, end), "\n")) return false;
    std::string_view name = take(end + 1).substr(1, end - 1);
    if (!consume(name, "#")) return put(replacement_for(entities, name)), true;
    std::uint32_t point = 0;
    const int base = consume(name, "x") ? 16 : 10;
    std::from_chars(name.data(), name.data() + name.size(), point, base);
    const std::string character = point >= ' ' && point < 0xd800 ? to_lower(to_utf8(point)) : " ";
    const bool typographic = std::ranges::count(typography, character, &Replacement::first) > 0;
    put(typographic ? replacement_for(typography, character) : character);
    return true;
  }

  std::string_view rest_;
  std::size_t line_ = 1;
  int braces_ = 0;
  std::vector<Passage> passages_{{}};
};

std::vector<Passage> csl_passages(std::string_view document) {
  if (!trim(document).starts_with('[') || !parse_json_quickly(document)) return {};
  LineMap lines;
  const Json items = parse_json_carefully(document, {}, &lines);
  std::vector<Passage> passages;
  for (const Json& item : items.items()) {
    if (!item.has("type")) return {};
    std::string fields;
    for (const auto& [name, value] : item.members())
      fields.append(replace_all(value.text(), "\n", " ")).append(" ; ");
    Passage entry{"", line_of(lines, fmt::format("$[{}]", passages.size())), true};
    for (const Passage& part : Splitter(to_lower(fields)).passages()) entry.text += part.text;
    passages.push_back(std::move(entry));
  }
  return passages;
}

}  // namespace

std::vector<Passage> split_passages(std::string_view document) {
  if (auto entries = csl_passages(document); !entries.empty()) return entries;
  return Splitter(to_lower(document)).passages();
}

}  // namespace kledger
