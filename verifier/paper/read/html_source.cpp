#include "verifier/paper/read/html_source.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "ledger/base/errors.hpp"

namespace kledger {

void require_markup_size(std::size_t bytes, const std::string& file) {
  constexpr std::size_t most_mib = 64;
  if (bytes > most_mib << 20)
    throw uncheckable(code::unreadable, "{}: it has more than {} MiB of markup", file, most_mib);
}

void require_markup_depth(std::size_t depth, const std::string& file, std::size_t line) {
  constexpr std::size_t deepest = 256;
  if (depth > deepest)
    throw uncheckable(code::unreadable, "{}: its markup nests more than {} deep",
                      Where{file, line}.str(), deepest);
}

void RenderedHtml::start_line(std::size_t line) {
  html += '\n';
  lines.push_back(line);
}

void RenderedHtml::append(std::string_view markup) {
  for (const char c : markup) {
    if (c == '\n') {
      start_line(lines.back() + 1);
    } else if (c != '\r') {
      html += c;
    }
  }
}

void RenderedHtml::append(const RenderedHtml& part, const std::vector<std::size_t>& file_lines) {
  html += '\n' + part.html;
  for (const std::size_t line : part.lines) {
    lines.push_back(file_lines[std::clamp<std::size_t>(line, 1, file_lines.size()) - 1]);
  }
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += c == '&'   ? "&amp;"
               : c == '<' ? "&lt;"
               : c == '>' ? "&gt;"
               : c == '"' ? "&quot;"
                          : std::string_view(&c, 1);
  }
  return escaped;
}

std::vector<std::string_view> find_record_names(std::string_view text) {
  static const RE2 pattern(R"((?i)([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{12,}))");
  std::vector<std::string_view> found;
  re2::StringPiece rest(text);
  for (re2::StringPiece name; RE2::FindAndConsume(&rest, pattern, &name);) {
    found.emplace_back(name.data(), name.size());
  }
  return found;
}

}  // namespace kledger
