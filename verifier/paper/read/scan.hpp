#pragma once

// Small ways to look at a text, for the readers and for the steps after them.

#include <algorithm>
#include <string_view>

namespace kledger {

/// Whether `name` is one of the words of `list`, which single blanks divide.
inline bool is_listed(std::string_view name, std::string_view list) {
  if (name.empty()) return false;
  for (auto at = list.find(name); at != std::string_view::npos; at = list.find(name, at + 1)) {
    const std::size_t end = at + name.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

/// Returns up to `count` bytes that end at `at`.
inline std::string_view before(std::string_view text, std::size_t at, std::size_t count) {
  return text.substr(at - std::min(at, count), std::min(at, count));
}

}  // namespace kledger
