#include "ledger/base/text.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>
#include <utf8.h>

namespace kledger {
namespace {

bool is_continuation(char c) {
  return (static_cast<unsigned char>(c) & 0xc0) == 0x80;
}

// The controls, the line separators, all of Unicode's Bidi_Control, and two that XML forbids.
bool controls_display(char32_t c) {
  return c < 0x20 || (c >= 0x7f && c <= 0x9f) || c == 0x61c || c == 0x200e || c == 0x200f ||
         (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) || c == 0xfffe || c == 0xffff;
}

}  // namespace

bool all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

bool all_hex(std::string_view text) {
  // No early exit: hex digits are random, and a branch on each would be mispredicted.
  unsigned others = 0;
  for (const unsigned char c : text) {
    others |= static_cast<unsigned>(c - 0x30U > 9) & static_cast<unsigned>(c - 0x61U > 5);
  }
  return !text.empty() && others == 0;
}

bool is_uuid(std::string_view text) {
  return text.size() == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' &&
         text[23] == '-' && all_hex(text.substr(0, 8)) && all_hex(text.substr(9, 4)) &&
         all_hex(text.substr(14, 4)) && all_hex(text.substr(19, 4)) && all_hex(text.substr(24));
}

bool is_https_url(std::string_view text) {
  constexpr std::string_view scheme = "https://";
  return text.size() > scheme.size() && to_lower(text.substr(0, scheme.size())) == scheme &&
         !contains("/?# ", text.substr(scheme.size(), 1)) &&
         std::ranges::none_of(text, [](unsigned char c) { return c < 0x20 || c == 0x7f; });
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (is_upper(c)) c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.push_back(text);
  return parts;
}

std::vector<std::string_view> words(std::string_view text) {
  std::vector<std::string_view> found;
  while (!(text = trim(text)).empty()) {
    found.emplace_back(text.begin(), std::ranges::find_if(text, is_space));
    text.remove_prefix(found.back().size());
  }
  return found;
}

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<std::uint64_t> parse_decimal(std::string_view text) {
  if (!all_digits(text) || (text.size() > 1 && text.front() == '0')) return std::nullopt;
  std::uint64_t value = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  return result.ec == std::errc() ? std::optional(value) : std::nullopt;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  if (count == 1) return fmt::format("1 {}", noun);
  if (noun.ends_with("ry")) return fmt::format("{} {}ies", count, noun.substr(0, noun.size() - 1));
  return fmt::format("{} {}s", count, noun);
}

std::size_t line_at(std::string_view text, std::size_t offset) {
  return 1 + static_cast<std::size_t>(std::ranges::count(text.substr(0, offset), '\n'));
}

std::optional<std::size_t> find_invalid_utf8(std::string_view text) {
  const auto* invalid = utf8::find_invalid(text.begin(), text.end());
  return invalid == text.end() ? std::nullopt : std::optional<std::size_t>(invalid - text.begin());
}

std::size_t count_characters(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_continuation));
}

std::string_view first_characters(std::string_view text, std::size_t count) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_continuation(text[at]) && count-- == 0) return text.substr(0, at);
  }
  return text;
}

std::string to_utf8(char32_t code_point) {
  std::string bytes;
  utf8::unchecked::append(code_point, std::back_inserter(bytes));
  return bytes;
}

std::string printable(std::string_view text) {
  std::string line;
  for (const auto* at = text.begin(); at != text.end();) {
    for (const auto* invalid = utf8::find_invalid(at, text.end()); at != invalid;) {
      const auto* begin = at;
      const std::uint32_t point = utf8::unchecked::next(at);
      if (!controls_display(point)) {
        line.append(begin, at);
      } else {
        line += point == '\n' ? "\\n" : fmt::format("\\u{:04x}", point);
      }
    }
    if (at != text.end()) line += fmt::format("\\x{:02x}", static_cast<unsigned char>(*at++));
  }
  return line;
}

std::string excerpt(std::string_view text) {
  const std::string_view start = first_characters(text, 80);
  return fmt::format("\"{}{}\"", printable(start), start.size() < text.size() ? "…" : "");
}

}  // namespace kledger
