#pragma once

// The Markdown that cmark does not know, or would lose: front matter, TeX, pandoc's tables, and
// footnotes that nothing refers to. It is disguised before parsing, and no line moves.

#include <map>
#include <string>
#include <string_view>

namespace kledger {

/// A footnote's definition becomes a list item that starts with its label between these two.
constexpr std::string_view markdown_note_open = "\ufdd0";
constexpr std::string_view markdown_note_close = "\ufdd1";

struct MarkdownSource {
  struct LinkDefinition {
    std::string label;
    std::string url;
  };

  std::string front_matter;
  std::string body;  ///< For cmark. It has blank lines in place of the front matter.
  std::map<std::string, std::string> note_labels;          ///< By their lower case.
  std::map<std::size_t, LinkDefinition> link_definitions;  ///< By line. Some may be in code.
};

MarkdownSource disguise_markdown(std::string_view text);

/// Restores a text of the parsed body.
std::string undisguise_markdown(std::string_view text);

}  // namespace kledger
