#include "verifier/paper/read/html_math.hpp"

#include <array>
#include <map>

#include "ledger/base/text.hpp"

namespace kledger {
namespace {

constexpr std::size_t max_inline_formula_bytes = 1000;

// A command that is not listed stays as it is written, which keeps the numbers around it apart.
std::string_view mathjax_command_text(std::string_view command) {
  // clang-format off
  static const std::map<std::string_view, std::string_view> texts{
      {"\\mu", "µ"}, {"\\upmu", "µ"}, {"\\textmu", "µ"}, {"\\micro", "µ"}, {"\\milli", "m"},
      {"\\nano", "n"}, {"\\second", "s"}, {"\\us", "µs"}, {"\\ms", "ms"}, {"\\ns", "ns"},
      {"\\per", "/"}, {"\\times", "×"}, {"\\texttimes", "×"}, {"\\pm", "±"}, {"\\cdot", "·"},
      {"\\approx", "≈"}, {"\\sim", "~"}, {"\\simeq", "≈"}, {"\\le", "≤"}, {"\\leq", "≤"},
      {"\\ge", "≥"}, {"\\geq", "≥"}, {"\\lt", "<"}, {"\\gt", ">"}, {"\\to", "→"},
      {"\\rightarrow", "→"}, {"\\downarrow", "↓"}, {"\\uparrow", "↑"}, {"\\dagger", "†"},
      {"\\%", "%"}, {"\\$", "$"}, {"\\_", "_"}, {"\\&", "&"}, {"\\#", "#"}, {"\\{", "{"},
      {"\\}", "}"}, {"\\,", " "}, {"\\;", " "}, {"\\:", " "}, {"\\ ", " "}, {"\\\\", " "},
      {"\\quad", " "}, {"\\qquad", " "}, {"\\thinspace", " "}, {"\\!", ""}, {"\\(", ""},
      {"\\)", ""}, {"\\[", ""}, {"\\]", ""}, {"\\left", ""}, {"\\right", ""}, {"\\text", ""},
      {"\\textrm", ""}, {"\\textbf", ""}, {"\\textit", ""}, {"\\texttt", ""}, {"\\textsf", ""},
      {"\\mathrm", ""}, {"\\mathbf", ""}, {"\\mathit", ""}, {"\\mathsf", ""}, {"\\mathtt", ""},
      {"\\boldsymbol", ""}, {"\\bm", ""}, {"\\rm", ""}, {"\\bf", ""}, {"\\mbox", ""},
      {"\\operatorname", ""}, {"\\underline", ""}, {"\\displaystyle", ""}, {"\\SI", ""},
      {"\\si", ""}, {"\\qty", ""}, {"\\num", ""}, {"\\unit", ""}, {"\\pu", ""},
  };
  // clang-format on
  const auto found = texts.find(command);
  return found == texts.end() ? command : found->second;
}

}  // namespace

std::size_t tex_formula_length(std::string_view text) {
  constexpr auto delimiters = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"$$", "$$"}, {"$", "$"}, {"\\(", "\\)"}, {"\\[", "\\]"}});
  for (const auto& [open, close] : delimiters) {
    if (!text.starts_with(open)) continue;
    const std::size_t at = text.substr(0, max_inline_formula_bytes).find(close, open.size());
    if (at == std::string_view::npos) return 0;
    const std::size_t end = at + close.size();
    const bool is_price =
        open == "$" &&
        (is_space(text[1]) || is_space(text[at - 1]) ||
         (end < text.size() && is_digit(text[end]) && !contains(text.substr(0, at), "\\")));
    return is_price ? 0 : end;
  }
  return 0;
}

std::string plain_tex_formula(std::string_view formula) {
  std::string plain;
  while (!formula.empty()) {
    if (formula.front() == '\\' && formula.size() > 1) {
      std::size_t end = 1;
      while (end < formula.size() && (is_lower(formula[end]) || is_upper(formula[end]))) ++end;
      const std::string_view command = formula.substr(0, std::max<std::size_t>(end, 2));
      const std::string_view text = mathjax_command_text(command);
      plain += text;
      formula.remove_prefix(command.size());
      if (text == command && formula.starts_with('{')) plain += ' ';
      while (text == "µ" && consume(formula, " ")) continue;
    } else if (consume(formula, "}{")) {
      if (!plain.ends_with("µ")) plain += ' ';
    } else {
      const char c = formula.front();
      const bool splits_unit = (c == ' ' || c == '~') && plain.ends_with("µ");
      if (c != '{' && c != '}' && c != '$' && !splits_unit) plain += c == '~' ? ' ' : c;
      formula.remove_prefix(1);
    }
  }
  return plain;
}

std::string with_plain_formulas(std::string_view prose) {
  std::string plain;
  while (!prose.empty()) {
    if (const std::size_t length = tex_formula_length(prose)) {
      plain += plain_tex_formula(prose.substr(0, length));
      prose.remove_prefix(length);
    } else if (consume(prose, "\\,")) {
      plain += ' ';
    } else {
      plain += prose.front();
      prose.remove_prefix(1);
    }
  }
  return plain;
}

std::string plain_mathml(const HtmlNode& node) {
  if (node.is("annotation annotation-xml mphantom")) return "";
  if (node.is("mspace")) return " ";
  if (node.is("mi mn mo mtext ms")) {
    const bool spaced = node.attribute("lspace").find_first_of("123456789") != std::string::npos;
    return (spaced ? " " : "") + node.inner_text();
  }
  std::vector<std::string> parts;
  for (const HtmlNode& child : node.children) {
    if (!child.name.empty()) parts.push_back(plain_mathml(child));
  }
  if (parts.empty()) return std::string(trim(node.inner_text()));
  if (node.is("msqrt mroot")) return "√" + join(parts, " ");
  if (node.is("msup msubsup mover munderover")) return join(parts, "^");
  if (node.is("msub munder")) return join(parts, "_");
  if (node.is("mfrac")) return join(parts, "/");
  return join(parts, node.is("mtable mtr mfenced") ? " " : "");
}

}  // namespace kledger
