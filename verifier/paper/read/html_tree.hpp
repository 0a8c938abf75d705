#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kledger {

/// An element, or if it has no name a run of text.
struct HtmlNode {
  std::string name;
  std::string text;
  std::size_t line = 0;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::vector<HtmlNode> children;

  [[nodiscard]] std::string_view attribute(std::string_view key) const;  ///< Empty if absent.
  [[nodiscard]] std::size_t number(std::string_view key, std::size_t otherwise) const;

  /// Whether its name is one of `names`, which spaces separate.
  [[nodiscard]] bool is(std::string_view names) const;

  /// Whether one of its classes or ARIA roles is one of `names`.
  [[nodiscard]] bool has_class(std::string_view names) const;

  [[nodiscard]] std::string inner_text() const;

  [[nodiscard]] bool has_descendant(const auto& wanted) const {
    for (const HtmlNode& child : children) {
      if (wanted(child) || child.has_descendant(wanted)) return true;
    }
    return false;
  }
};

/// Parses as a browser does, and leaves out comments. The tree's depth is bounded.
HtmlNode parse_html(std::string_view html, const std::string& file);

}  // namespace kledger
