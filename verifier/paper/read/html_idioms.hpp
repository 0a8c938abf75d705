#pragma once

// What the markup of pandoc, LaTeXML, Sphinx, MediaWiki, GitHub and shields.io means.

#include <string>
#include <string_view>

#include "verifier/paper/read/html_tree.hpp"

namespace kledger {

enum class HtmlRole : std::uint8_t {
  phrase,
  dropped,
  block,
  heading,
  listing,
  code,
  line_break,
  link,
  image,
  superscript,
  subscript,
  mathml,
  tex,
  list,
  definitions,
  table,
  note,         ///< A footnote that links point to.
  inline_note,  ///< A footnote that stands where it is called.
  reference,
};

HtmlRole html_role(const HtmlNode& element);

/// What a reader sees of an image: a badge's label and message, or else the alternative text.
std::string html_image_text(const HtmlNode& image);

bool is_on_kernelindex(std::string_view url);

/// The id in the same document that `href` points to, or nothing.
std::string html_fragment(std::string_view href);

/// Whether a superscript after `text` is a power, as after `10`, `O(n` or `mm`.
bool takes_exponent(std::string_view text);

}  // namespace kledger
