#include "verifier/paper/read/html_tree.hpp"

#include <algorithm>
#include <span>

#include <gumbo.h>
#include <re2/re2.h>

#include "ledger/base/text.hpp"
#include "verifier/paper/read/html_arena.hpp"
#include "verifier/paper/read/html_source.hpp"
#include "verifier/paper/read/scan.hpp"

namespace kledger {
namespace {

// Gumbo aborts on some misuses of the elements that have parsing modes of their own, so they are
// renamed to ordinary ones. `<x/>` is then closed by hand, as SVG, MathML and XHTML mean it.
std::string without_html_parsing_modes(std::string_view html) {
  static const RE2 modal(R"((?i)<(/?)(svg|math|template|select|isindex|frameset)\b)", RE2::Latin1);
  static const RE2 self_closing(R"(<([a-zA-Z][\w:-]*)((?:\s[^<>]*["'])?\s*)/>)", RE2::Latin1);
  std::string plain(html);
  RE2::GlobalReplace(&plain, modal, R"(<\1x-\2)");
  RE2::GlobalReplace(&plain, self_closing, R"(<\1\2></\1>)");
  return replace_all(plain, "></br>", ">");
}

std::string html_name_of(const GumboElement& element) {
  if (element.tag != GUMBO_TAG_UNKNOWN) return gumbo_normalized_tagname(element.tag);
  std::string_view tag(element.original_tag.data, element.original_tag.length);
  // Gumbo counts an ignored `</>` as part of the tag that follows it.
  while (consume(tag, "</>")) continue;
  consume(tag, "<");
  consume(tag, "x-");
  const std::string name = to_lower(tag.substr(0, tag.find_first_of(" \t\r\n/>")));
  return name.empty() ? "span" : name;
}

HtmlNode copy_html_element(const GumboElement& element, std::size_t depth,
                           const std::string& file) {
  require_markup_depth(depth, file);
  HtmlNode node{html_name_of(element), "", element.start_pos.line, {}, {}};
  for (const void* item : std::span(element.attributes.data, element.attributes.length)) {
    const auto* attribute = static_cast<const GumboAttribute*>(item);
    node.attributes.emplace_back(attribute->name, attribute->value);
  }
  for (const void* item : std::span(element.children.data, element.children.length)) {
    const auto* child = static_cast<const GumboNode*>(item);
    if (child->type == GUMBO_NODE_ELEMENT) {
      node.children.push_back(copy_html_element(child->v.element, depth + 1, file));
    } else if (child->type == GUMBO_NODE_TEXT || child->type == GUMBO_NODE_WHITESPACE) {
      node.children.push_back({"", child->v.text.text, child->v.text.start_pos.line, {}, {}});
    }
  }
  return node;
}

}  // namespace

std::string_view HtmlNode::attribute(std::string_view key) const {
  for (const auto& [candidate, value] : attributes) {
    if (candidate == key) return trim(value);
  }
  return {};
}

std::size_t HtmlNode::number(std::string_view key, std::size_t otherwise) const {
  return parse_decimal(attribute(key)).value_or(otherwise);
}

bool HtmlNode::is(std::string_view names) const {
  return is_listed(name, names);
}

bool HtmlNode::has_class(std::string_view names) const {
  const auto listed = [&](std::string_view word) { return is_listed(word, names); };
  return listed(attribute("role")) || std::ranges::any_of(words(attribute("class")), listed);
}

std::string HtmlNode::inner_text() const {
  std::string all = text;
  for (const HtmlNode& child : children) all += child.inner_text();
  return all;
}

HtmlNode parse_html(std::string_view html, const std::string& file) {
  require_markup_size(html.size(), file);
  const std::string plain = without_html_parsing_modes(html);
  ParserArena arena(plain.size(), file);
  GumboOptions options = kGumboDefaultOptions;
  options.userdata = &arena;
  options.allocator = [](void* owner, std::size_t bytes) {
    return static_cast<ParserArena*>(owner)->allocate(bytes);
  };
  options.deallocator = [](void*, void*) {};
  options.max_errors = 0;
  const GumboOutput* output = gumbo_parse_with_options(&options, plain.data(), plain.size());
  return copy_html_element(output->root->v.element, 0, file);
}

}  // namespace kledger
