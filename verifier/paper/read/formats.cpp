#include "verifier/paper/read/formats.hpp"

#include <algorithm>
#include <array>

#include <re2/re2.h>

#include "ledger/base/text.hpp"
#include "verifier/paper/read/scan.hpp"

namespace kledger {
namespace {

enum class TextFormat : std::uint8_t { bibtex, latex, html, markdown, json, foreign, plain };

struct FormatSigns {
  TextFormat format;
  std::string_view extensions;
  const char* content;
};

// A name with another extension, or standard input, gets the first format whose content it has.
constexpr auto format_signs = std::to_array<FormatSigns>({
    {TextFormat::json, ".json .jsonl .ipynb", R"(\A\s*(?:\[\s*)?\{\s*")"},
    {TextFormat::foreign, ".typ .rst .adoc .asciidoc .org .rtf .lyx .xml .wiki .textile .eml",
     R"((?m)\A\{\\rtf|^#(?:bibliography\(|import "|set \w+\(|LyX ))"},
    {TextFormat::latex, ".tex .ltx .latex .bbl",
     R"(\\(?:documentclass|begin\{|bibitem|cite\w*[{\[]|footnote\{))"},
    {TextFormat::bibtex, ".bib .bibtex", R"((?m)^\s*@[A-Za-z]+\s*[{(][^\s,]*,)"},
    {TextFormat::latex, "", R"(\\(?:(?:url|href|SI|qty|texttt|emph)\{|mu\b|textmu\b))"},
    {TextFormat::markdown, ".md .markdown .mdx .rmd .qmd",
     R"((?m)\]\(http|^```|\[\^\w+\]|\*\*\w|^\[\w+\]: )"},
    {TextFormat::html, ".html .htm .xhtml", R"((?i)<(?:html|body|p|li|div|table)[ >]|<a href)"},
});

bool has_extension(const Path& file, std::string_view extensions) {
  return is_listed(to_lower(file.extension().string()), extensions);
}

TextFormat format_of(std::string_view text, const std::string& file) {
  for (const FormatSigns& signs : format_signs) {
    if (has_extension(file, signs.extensions)) return signs.format;
  }
  for (const FormatSigns& signs : format_signs) {
    if (RE2::PartialMatch(text, signs.content)) return signs.format;
  }
  return TextFormat::plain;
}

bool is_pdf(std::string_view bytes) {
  return bytes.starts_with("%PDF-");
}

}  // namespace

bool is_named_as_document(const Path& file) {
  return has_extension(file, ".pdf .docx .txt .ipynb .typ") ||
         std::ranges::any_of(format_signs, [&](const FormatSigns& signs) {
           return (signs.format == TextFormat::markdown || signs.format == TextFormat::html) &&
                  has_extension(file, signs.extensions);
         });
}

bool is_named_as_picture(const Path& file) {
  return has_extension(file, ".png .jpg .jpeg .gif .eps .svg .mp4");
}

bool is_binary_paper(std::string_view bytes) {
  return is_pdf(bytes) || bytes.starts_with("PK\3\4") || bytes.starts_with("\xd0\xcf\x11\xe0");
}

Document read_paper(std::string_view content, const std::string& file, const PaperFolder& folder) {
  const std::string name = to_lower(file);
  if (is_pdf(content) || name.ends_with(".pdf")) return read_pdf(content, file);
  if (is_binary_paper(content) || name.ends_with(".docx")) return read_word(content, file);
  switch (format_of(content, file)) {
    case TextFormat::bibtex:
      return read_bibtex(content, file);
    case TextFormat::latex:
      return read_latex(content, file, folder);
    case TextFormat::html:
      return read_html(content, file);
    case TextFormat::markdown:
      return read_markdown_project(content, file, folder);
    case TextFormat::json:
      return read_json_document(content, file);
    case TextFormat::foreign: {
      Document document = read_plain_text(content, file);
      document.unread.push_back(
          {{file},
           Path(file).filename(),
           "kledger does not read this format's markup; check the PDF that it makes"});
      return document;
    }
    case TextFormat::plain:
      break;
  }
  return read_plain_text(content, file);
}

}  // namespace kledger
