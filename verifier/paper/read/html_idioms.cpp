#include "verifier/paper/read/html_idioms.hpp"

#include <array>

#include <re2/re2.h>

#include "ledger/base/text.hpp"
#include "ledger/system/http_client.hpp"
#include "verifier/paper/read/scan.hpp"

namespace kledger {
namespace {

using HtmlRoleRow = std::pair<std::string_view, HtmlRole>;

// A class decides before a name does.
constexpr auto html_roles_by_class = std::to_array<HtmlRoleRow>({
    {"doc-backlink footnote-back footnote-backref data-footnote-backref reversefootnote backrefs "
     "fn-backref mw-cite-backlink mw-editsection headerlink anchor-link ltx_note_mark ltx_tag_note "
     "ltx_note_type ltx_bib_cited katex-html MathJax_Preview mwe-math-fallback-image-inline",
     HtmlRole::dropped},
    {"ltx_note sidenote", HtmlRole::inline_note},
    {"doc-footnote doc-endnote footnote-definition", HtmlRole::note},
    {"doc-biblioentry csl-entry ltx_bibitem", HtmlRole::reference},
    {"ltx_listing", HtmlRole::listing},
    {"ltx_bibblock ltx_td", HtmlRole::block},
});

// What is struck out is withdrawn, so like code it makes no claim.
constexpr auto html_roles_by_name = std::to_array<HtmlRoleRow>({
    {"script style template", HtmlRole::dropped},
    {"p div li dt dd tr td th blockquote section article aside header footer nav main figure "
     "figcaption caption details summary address center form fieldset legend hr title option "
     "button text",
     HtmlRole::block},
    {"h1 h2 h3 h4 h5 h6", HtmlRole::heading},
    {"pre xmp textarea del s strike", HtmlRole::listing},
    {"code kbd samp tt", HtmlRole::code},
    {"br", HtmlRole::line_break},
    {"a", HtmlRole::link},
    {"img iframe embed", HtmlRole::image},
    {"sup", HtmlRole::superscript},
    {"sub", HtmlRole::subscript},
    {"math", HtmlRole::mathml},
    {"d-math", HtmlRole::tex},
    {"ol ul", HtmlRole::list},
    {"dl", HtmlRole::definitions},
    {"table", HtmlRole::table},
    {"d-footnote", HtmlRole::inline_note},
});

HtmlRole html_role_alone(const HtmlNode& element) {
  static const RE2 note_id(
      R"((?:user-content-)?(?:fn|ftn|edn|(?:sd)?footnote|cite_note)[-:_\d].*)");
  static const RE2 reference_id(R"((?:ref|bib)[-_.]?\d+)");
  if (element.is("script") && element.attribute("type").starts_with("math/tex")) {
    return HtmlRole::tex;
  }
  for (const auto& [classes, role] : html_roles_by_class) {
    if (element.has_class(classes)) return role;
  }
  const std::string id(element.attribute("id"));
  if (!id.empty() && element.is("li p div aside table")) {
    if (element.has_class("footnote") || RE2::FullMatch(id, note_id)) return HtmlRole::note;
    if (element.has_class("citation") || RE2::FullMatch(id, reference_id)) {
      return HtmlRole::reference;
    }
  }
  for (const auto& [names, role] : html_roles_by_name) {
    if (element.is(names)) return role;
  }
  return HtmlRole::phrase;
}

// Leaves alone what would not decode to UTF-8.
std::string html_percent_decoded(std::string_view text) {
  const std::string decoded = percent_decode(text);
  return find_invalid_utf8(decoded) ? std::string(text) : decoded;
}

// A badge's path is `label-message-colour`. A doubled `-` or `_` stands for itself.
std::string html_badge_text(std::string_view path) {
  std::string text;
  std::size_t colour = std::string::npos;
  while (!path.empty()) {
    const char c = path.front();
    path.remove_prefix(1);
    const bool separates = (c == '-' || c == '_') && !consume(path, {&c, 1});
    if (separates && c == '-') colour = text.size();
    text += separates ? ' ' : c;
  }
  return text.substr(0, colour);
}

}  // namespace

HtmlRole html_role(const HtmlNode& element) {
  const auto is_entry = [](HtmlRole role) {
    return role == HtmlRole::note || role == HtmlRole::reference;
  };
  const HtmlRole role = html_role_alone(element);
  const bool is_whole_list = is_entry(role) && element.has_descendant([&](const HtmlNode& inner) {
    return inner.is("h1 h2 h3") || html_role_alone(inner) == role;
  });
  return is_whole_list ? HtmlRole::block : role;
}

std::string html_image_text(const HtmlNode& image) {
  static const RE2 in_path(R"(//img\.shields\.io/badge/([^?#]+))");
  static const RE2 label(R"(//img\.shields\.io/static/.*[?&]label=([^&#]*))");
  static const RE2 message(R"(//img\.shields\.io/static/.*[?&]message=([^&#]*))");
  const std::string_view original =
      image.attribute("data-canonical-src");  // Behind GitHub's proxy.
  const std::string source(original.empty() ? image.attribute("src") : original);
  std::string name;
  std::string value;
  if (RE2::PartialMatch(source, in_path, &value)) {
    return html_badge_text(html_percent_decoded(value));
  }
  if (!RE2::PartialMatch(source, message, &value)) return std::string(image.attribute("alt"));
  RE2::PartialMatch(source, label, &name);
  return html_percent_decoded(replace_all(name + " " + value, "+", " "));
}

bool is_on_kernelindex(std::string_view url) {
  static const RE2 pattern(R"((?i)^(?:https?:)?//(?:[\w-]+\.)*kernelindex\.com/)");
  return RE2::PartialMatch(url, pattern);
}

std::string html_fragment(std::string_view href) {
  // arXiv spells out the page's own address in links to its bibliography.
  const std::size_t hash = href.starts_with('#') ? 0 : href.find("#bib.bib");
  return hash == std::string_view::npos ? "" : html_percent_decoded(href.substr(hash + 1));
}

bool takes_exponent(std::string_view text) {
  static const RE2 base(R"((?:\d|(?:^|[^\pL\d/'])(?:\pL|[cmk]m|log)|\(\pL[^\s()]*[+*/-]\w+\))$)");
  static const RE2 unit(R"(\d\s?[sx]$)");
  const std::string_view end = before(text, text.size(), 16);
  return RE2::PartialMatch(end, base) && !RE2::PartialMatch(end, unit);
}

}  // namespace kledger
