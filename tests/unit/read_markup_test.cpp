// The papers here are fictional.

#include <array>

#include "tests/support/grid.hpp"
#include "tests/support/test.hpp"
#include "verifier/paper/read/readers.hpp"

namespace kledger::test {
namespace {

using MarkupLines = std::vector<std::string>;

// The text, and then each mark as `{kind target: span}`.
std::string markup_of(const Text& text) {
  std::string shown = text.str();
  for (const Mark& mark : text.marks()) {
    constexpr std::array kinds{"cite", "note", "link"};
    shown += fmt::format("{{{} {}:{}}}", kinds[static_cast<int>(mark.kind)], mark.target,
                         text.str().substr(mark.begin, mark.end - mark.begin));
  }
  return shown;
}

MarkupLines markup_of(const std::vector<Text>& texts) {
  MarkupLines shown;
  for (const Text& text : texts) shown.push_back(markup_of(text));
  return shown;
}

MarkupLines markup_of(const std::vector<PaperEntry>& entries) {
  MarkupLines shown;
  for (const PaperEntry& entry : entries) shown.push_back(entry.key + "=" + entry.text.str());
  return shown;
}

std::string html_sentence(std::string_view html) {
  return markup_of(read_html(html, "a.html").paragraphs.at(0));
}

std::string markdown_sentence(std::string_view markdown) {
  return markup_of(read_markdown(markdown, "a.md").paragraphs.at(0));
}

std::size_t markup_line_of(const Text& text, std::string_view part) {
  return text.where(text.str().find(part)).line;
}

std::string repeated_markup(std::string_view part, std::size_t times) {
  std::string all;
  while (times-- > 0) all += part;
  return all;
}

}  // namespace

TEST_CASE("HTML keeps links and drops scripts", "[unit]") {
  CHECK(html_sentence(
            "<style>p{}</style><p>12.6&nbsp;&micro;s<script>1</script> <a href=u>run</a>") ==
        "12.6 µs run{link u:run}");
}

TEST_CASE("HTML text knows its line", "[unit]") {
  const auto paper = read_html("<!--\n-->\n<p>one<br>two <a\nhref=u>three</a>\n  four", "a.html");
  CHECK(markup_line_of(paper.paragraphs.at(0), "two") == 3);
  CHECK(markup_line_of(paper.paragraphs.at(0), "three") == 4);
  CHECK(markup_line_of(paper.paragraphs.at(0), "four") == 5);
}

TEST_CASE("A badge reads as its message", "[unit]") {
  CHECK(markdown_sentence("[![x](https://img.shields.io/badge/latency-12.6_%C2%B5s-blue)](u)") ==
        "latency 12.6 µs{link u:latency 12.6 µs}");
}

TEST_CASE("Only an image on KernelIndex is a link", "[unit]") {
  CHECK(html_sentence("<img alt=a src=//example.org/b><img alt=c src=https://kernelindex.com/d>") ==
        "a c{link https://kernelindex.com/d:c}");
}

TEST_CASE("A link to a note or a reference is a marker, and one to a section is not", "[unit]") {
  const auto paper = read_html(R"(<p>12.6<a href="#fn1"><sup>1</sup></a> [<a href="#bib.bib7">3</a>]
<a href="#s">here</a><h2 id=s>More</h2><ul><li class=ltx_bibitem id=bib.bib7>[3] Doe</ul>
<ol><li id=fn1>Note<a href="#fnref1" class=footnote-back>back</a></ol>)",
                               "a.html");
  CHECK(markup_of(paper.paragraphs.at(0)) == "12.6 [3]\nhere{note fn1:}{cite 3:3}");
  CHECK(markup_of(paper.references) == MarkupLines{"3=[3] Doe"});
  CHECK(markup_of(paper.footnotes) == MarkupLines{"fn1=Note"});
}

TEST_CASE("A term and its description are one reference", "[unit]") {
  const auto paper = read_html(
      R"(<p><a href="#doe">[Doe]</a><dl class=citation><dt id=doe>Doe<dd><p>A run</dl>)", "a.html");
  CHECK(markup_of(paper.paragraphs.at(0)) == "[Doe]{cite doe:[Doe]}");
  CHECK(markup_of(paper.references) == MarkupLines{"doe=Doe A run"});
}

TEST_CASE("Raised numbers cite, unless they are a power", "[unit]") {
  CHECK(html_sentence("12.6 µs<sup>1,3–4</sup>") == "12.6 µs{cite 1:}{cite 3:}{cite 4:}");
  CHECK(html_sentence("2 s<sup>5</sup>") == "2 s{cite 5:}");
  CHECK(html_sentence("10<sup>3</sup> O(n<sup>2</sup>) 5 mm<sup>2</sup>") == "10^3 O(n^2) 5 mm^2");
}

TEST_CASE("Stacked headings are joined for each column", "[unit]") {
  const auto paper = read_html(R"(<table><caption>Runs</caption>
<tr><td rowspan=2>Kernel<td colspan=2>Latency<tr><td>A100<td>H100<tr><td colspan=2>a<td>1</table>)",
                               "a.html");
  const PaperTable& table = paper.tables.at(0);
  CHECK(grid_of(table) == MarkupLines{"Kernel|Latency A100|Latency H100", "a||1"});
  CHECK(table.caption.str() == "Runs");
}

TEST_CASE("A first row with a value is no heading", "[unit]") {
  const auto paper = read_html("<table><tr><td>a<td>12.6 µs<tr><td>b<td>3</table>", "a.html");
  CHECK(paper.tables.at(0).count_headings() == 0);
}

TEST_CASE("A cell keeps the rows that it spans", "[unit]") {
  const auto paper = read_html("<table><tr><td rowspan=2>[3]<td>1<tr><td>2</table>", "a.html");
  CHECK(grid_of(paper.tables.at(0)) == MarkupLines{"", "[3]|1", "[3]|2"});
}

TEST_CASE("Formulas become plain text, and prices stay", "[unit]") {
  CHECK(markdown_sentence(R"(12.6\,$\mu$s, $3.9\times$, \(1\,\mu\text{s}\), $5 or $6, `$a$`)") ==
        "12.6 µs, 3.9×, 1 µs, $5 or $6, $a$");
  CHECK(html_sentence("<math><semantics><mrow><mn>12.6</mn><mspace/><mi>μ</mi><mi>𝑠</mi></mrow>"
                      "<annotation>x</annotation></semantics></math>") == "12.6 µs");
  CHECK(markdown_sentence("𝟏𝟐.𝟔 𝑚\u2062𝑠") == "12.6 ms");
}

TEST_CASE("Code blocks, front matter and struck text are listings", "[unit]") {
  const auto paper = read_markdown("---\na: b\n---\n~~16.2~~ 12.6\n\n```\ncode\n```\n", "a.md");
  CHECK(markup_of(paper.paragraphs) == MarkupLines{"12.6"});
  CHECK(markup_of(paper.listings) == MarkupLines{"---\na: b\n---", "16.2", "code"});
  CHECK(paper.listings.at(2).where().line == 7);
}

TEST_CASE("Markdown text knows its line", "[unit]") {
  const auto paper =
      read_markdown("[r]: u\none `a\nb` two\\\nthree\n\nfour\n| h | i |\n|-|-|\n| c | d |", "");
  CHECK(markup_line_of(paper.paragraphs.at(0), "one") == 2);
  CHECK(markup_line_of(paper.paragraphs.at(0), "three") == 4);
  CHECK(paper.tables.at(0).rows.at(0).at(0).text.where().line == 7);
  CHECK(paper.paragraphs.at(1).where().line == 6);
  CHECK(paper.tables.at(0).rows.at(1).at(1).text.where().line == 9);
}

TEST_CASE("Markdown keeps definitions that nothing uses", "[unit]") {
  const auto paper = read_markdown("x[^A]\n\n[^a]: one\n[^b]: two\n\n[c]: https://c.example\n", "");
  CHECK(markup_of(paper.paragraphs) == MarkupLines{"x{note a:}"});
  CHECK(markup_of(paper.footnotes) == MarkupLines{"a=one", "b=two"});
  CHECK(markup_of(paper.references) == MarkupLines{"c=[c]: https://c.example"});
}

TEST_CASE("Markdown keeps a name that rendering would lose", "[unit]") {
  const auto paper = read_markdown("[a](u 'sha256:0123456789abcdef')", "a.md");
  CHECK(contains(paper.listings.at(0).str(), "sha256:0123456789abcdef"));
}

TEST_CASE("Pandoc's citations and inline notes are marks", "[unit]") {
  CHECK(markdown_sentence("x[@a; @b, p. 3] @c me@d.org^[See [1].]") ==
        "x @c me@d.org{cite a:}{cite b:}{cite c:@c}{note note 1:}");
}

TEST_CASE("Pandoc's simple table is a table", "[unit]") {
  const auto paper = read_markdown("  Kernel   µs\n  ------ ----\n  a [@a]  1.5\n\n  : Runs\n", "");
  CHECK(grid_of(paper.tables.at(0)) == MarkupLines{"Kernel|µs", "a |1.5"});
  CHECK(paper.tables.at(0).rows.at(1).at(0).text.marks().at(0).target == "a");
  CHECK(paper.tables.at(0).caption.str() == ": Runs");
}

TEST_CASE("Rows whose columns are in doubt stay apart", "[unit]") {
  CHECK(read_markdown("+--+\n|a |\n+--+\n|b |\n+--+\n", "").paragraphs.size() == 2);
  CHECK(read_markdown("k  v\n-- --\nlong 1\nwide 2\n", "").paragraphs.back().str() == "wide 2");
}

TEST_CASE("Labelled lines are separate references", "[unit]") {
  CHECK(markup_of(read_markdown("[1] Doe\nwraps\n[2] Roe\n", "").references) ==
        MarkupLines{"1=[1] Doe\nwraps", "2=[2] Roe"});
}

TEST_CASE("A list under References is keyed by its numbers", "[unit]") {
  CHECK(markup_of(read_markdown("1. no\n\n# References\n1. A\n1. B\n5. C\n", "").references) ==
        MarkupLines{"1=A", "2=B", "5=C"});
}

TEST_CASE("A notebook's cells have the lines of its file", "[unit]") {
  const auto paper = read_json_document(R"({"cells": [
{"cell_type": "markdown", "source": [
  "one\n",
  "12.6 \u00b5s"]},
{"cell_type": "code", "source": "a = 1", "outputs": [{"text": ["out"]},
  {"data": {"text/plain": "plain", "text/html": "<b>rich</b>", "image/png": "AAAA"}}]}]
})",
                                        "a.ipynb");
  CHECK(markup_of(paper.paragraphs) == MarkupLines{"one\n12.6 µs", "rich"});
  CHECK(markup_line_of(paper.paragraphs.at(0), "12.6") == 4);
  CHECK(markup_of(paper.listings) == MarkupLines{"a = 1", "out"});
  CHECK(!paper.is_bibliography);
}

TEST_CASE("CSL items are references", "[unit]") {
  const auto paper = read_json_document(
      R"([{"id": "k", "type": "", "title": "T", "author": [{"given": "J", "family": "Doe"}]}])",
      "");
  CHECK(paper.references.at(0).key == "k");
  CHECK(paper.references.at(0).title == "T");
  CHECK(paper.references.at(0).author == "J Doe");
  CHECK(paper.is_bibliography);
}

TEST_CASE("Each object of JSON Lines is a paragraph", "[unit]") {
  const auto paper =
      read_json_document("{\"a\": \"x\\/y\", \"b\": \"z\"}\n{\"c\": NaN, \"d\": \"w\"}", "");
  CHECK(markup_of(paper.paragraphs) == MarkupLines{"x/y. z", "w"});
  CHECK(paper.paragraphs.at(1).where().line == 2);
  CHECK(!paper.is_bibliography);
}

TEST_CASE("Broken JSON is unreadable at its line", "[unit]") {
  CHECK_THROWS_WITH(read_json_document("{\n\"a\": ?}", "a.json"), "a.json:2: it is not valid JSON");
}

TEST_CASE("Markup past a limit is unreadable", "[unit]") {
  CHECK(code_of([] { read_html(repeated_markup("<div>", 1000), ""); }) == "UNREADABLE");
  CHECK(code_of([] { read_markdown(repeated_markup(">", 1000) + "a", ""); }) == "UNREADABLE");
  CHECK(code_of([] {
          const auto include = [](const Path& file) {
            return "{{< include a" + file.string() + " >}}";
          };
          read_markdown_project(include("a"), "", {.find = include});
        }) == "UNREADABLE");
  CHECK(code_of([] {
          read_json_document(repeated_markup("[", 1000) + repeated_markup("]", 1000), "");
        }) == "UNREADABLE");
  CHECK(code_of([] {
          read_html("<table>" + repeated_markup("<tr><td colspan=99 rowspan=999><td>", 999), "");
        }) == "UNREADABLE");
}

}  // namespace kledger::test
