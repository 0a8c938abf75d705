#include "verifier/paper/read/markdown_syntax.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/core.h>
#include <re2/re2.h>

#include "ledger/base/text.hpp"
#include "verifier/paper/read/html_math.hpp"

namespace kledger {
namespace {

// Unicode sets these noncharacters aside for a program's internal use.
constexpr auto markdown_disguises = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"\\", "\ufdd2"},
    {"*", "\ufdd3"},
    {"_", "\ufdd4"},
});

// Keeps cmark from reading escapes and emphasis in a formula, or the thin space in `12.6\,µs`.
std::string disguise_markdown_formulas(std::string_view line) {
  std::string out;
  while (!line.empty()) {
    std::size_t length = line.starts_with("\\[") ? 0 : tex_formula_length(line);
    if (line.starts_with("\\,") && !out.empty() && (is_digit(out.back()) || out.back() == '$')) {
      length = 2;
    }
    // Without a command inside, `\(1\)` is a pair of escaped parentheses.
    if (line.starts_with("\\(") && length > 0 && line.find('\\', 1) == length - 2) length = 0;
    std::string piece(line.substr(0, length > 0 ? length : line.starts_with('\\') ? 2 : 1));
    line.remove_prefix(piece.size());
    if (length > 0) {
      for (const auto& [plain, hidden] : markdown_disguises) {
        piece = replace_all(piece, plain, hidden);
      }
      piece = replace_all(piece, "\ufdd2|", "\\|");  // In a table, that escape is Markdown's.
    }
    out += piece;
  }
  return out;
}

std::size_t markdown_front_matter_lines(const std::vector<std::string_view>& lines) {
  static const RE2 field(R"(^(?:#|[\w"'-]+\s*[:=]))");
  const std::string_view fence = trim(lines.front());
  if ((fence != "---" && fence != "+++") || lines.size() < 3) return 0;
  if (!RE2::PartialMatch(lines[1], field)) return 0;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    if (lines[i].starts_with(fence) || trim(lines[i]) == "...") return i + 1;
  }
  return 0;
}

// Cuts `line` where the runs of dashes in `rule` start. It gives nothing if that cuts a word.
std::string markdown_pipe_row(std::string_view line, std::string_view rule) {
  std::string row = "|";
  std::size_t column = 0;
  for (const char c : line) {
    const bool continues_character = (c & 0xc0) == 0x80;
    if (!continues_character && column > rule.find('-') && column < rule.size() &&
        rule.substr(column - 1, 2) == " -") {
      if (row.back() != ' ') return "";
      row += '|';
    }
    row += c;
    if (!continues_character) ++column;
  }
  return row + '|';
}

// To cmark, pandoc's tables are paragraphs, in which one row's value would run into the next row's
// marker. A simple table becomes a pipe table. If its columns are in doubt, or it is a grid, each
// row becomes a block of its own.
std::vector<std::string> without_pandoc_tables(const std::vector<std::string_view>& lines) {
  static const RE2 simple_rule(R"( {0,3}-{2,}(?: +-{2,})+\s*)");
  static const RE2 grid_rule(R"(\s*(?:\+[-=:]+)+\+\s*)");
  std::vector<std::string> out(lines.begin(), lines.end());
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (RE2::FullMatch(out[i], grid_rule)) out[i].clear();
    if (i == 0 || !RE2::FullMatch(out[i], simple_rule)) continue;
    const std::size_t rule = i;
    std::vector<std::string> rows;
    for (i = rule - 1; i < lines.size() && (i <= rule || !trim(lines[i]).empty()); ++i) {
      rows.push_back(markdown_pipe_row(lines[i], lines[rule].substr(0, 1000)));
    }
    const bool has_heading = !trim(lines[rule - 1]).empty();
    const bool is_aligned = std::ranges::none_of(rows, &std::string::empty) &&
                            std::ranges::count(rows[0], '|') == std::ranges::count(rows[1], '|');
    const bool stands_alone = rule == 1 || trim(lines[rule - 2]).empty();
    if (has_heading && is_aligned && stands_alone) {
      std::ranges::move(rows, out.begin() + rule - 1);
    } else if (stands_alone || !has_heading) {
      for (std::size_t row = rule + 1; row < i; ++row)
        out[row] = "* " + std::string(trim(out[row]));
    }
  }
  return out;
}

// Turns the fence of a pandoc div into HTML. The comment ends cmark's HTML block with the line.
std::optional<std::string> div_for_fence(const std::string& line) {
  static const RE2 fence(R"(:{3,} *(\{[^{}]*\}|[\w-]*)[ :]*)");
  std::string attributes;
  if (!RE2::FullMatch(line, fence, &attributes)) return std::nullopt;
  if (attributes.empty()) return "<!----></div>";
  return contains(attributes, ".csl-entry") ? "<!----><div class=csl-entry>" : "<!----><div>";
}

}  // namespace

MarkdownSource disguise_markdown(std::string_view text) {
  static const RE2 note(R"( {0,3}\[\^([^\]\s]{1,100})\]:)");
  static const RE2 link(R"( {0,3}\[([^\]]+)\]:\s*<?([^\s>]+)>?(?:\s+["'(].*["')])?\s*)");
  consume(text, "\ufeff");
  std::string normal = replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
  // Pandoc keeps a bare TeX command, such as the \allowbreak in a title, as raw text.
  static const RE2 raw_command(R"(`\\[a-z]+(?:\{\})?`\{=(?:la)?tex\})");
  RE2::GlobalReplace(&normal, raw_command, "");
  const std::vector<std::string_view> typed = split(normal, '\n');
  const std::size_t front_lines = markdown_front_matter_lines(typed);
  const std::vector<std::string> lines = without_pandoc_tables(typed);
  MarkdownSource source;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    re2::StringPiece rest(lines[i]);
    std::string label;
    std::string url;
    if (i < front_lines) {
      source.front_matter += fmt::format("{}\n", lines[i]);
      rest = "";
    } else if (const auto div = div_for_fence(lines[i])) {
      source.body += *div;
      rest = "";
    } else if (RE2::Consume(&rest, note, &label)) {
      // An item's later paragraphs are indented by four, as a footnote's are.
      source.body += fmt::format("+   {}{}{}", markdown_note_open, label, markdown_note_close);
      source.note_labels.emplace(to_lower(label), label);
    } else if (RE2::FullMatch(rest, link, &label, &url)) {
      source.link_definitions[i + 1] = {label, url};
    }
    source.body += disguise_markdown_formulas({rest.data(), rest.size()}) + '\n';
  }
  return source;
}

std::string undisguise_markdown(std::string_view text) {
  std::string restored(text);
  if (!contains(text, "\xef\xb7")) return restored;
  for (const auto& [plain, hidden] : markdown_disguises) {
    restored = replace_all(restored, hidden, plain);
  }
  restored = replace_all(restored, fmt::format("+   {}", markdown_note_open), "[^");
  return replace_all(replace_all(restored, markdown_note_open, "[^"), markdown_note_close, "]:");
}

}  // namespace kledger
