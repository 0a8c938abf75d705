#include <algorithm>
#include <span>
#include <utility>

#include <re2/re2.h>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "verifier/paper/read/html_idioms.hpp"
#include "verifier/paper/read/html_math.hpp"
#include "verifier/paper/read/html_outline.hpp"
#include "verifier/paper/read/html_source.hpp"
#include "verifier/paper/read/html_table.hpp"
#include "verifier/paper/read/readers.hpp"

namespace kledger {
namespace {

using HtmlNodes = std::span<const HtmlNode>;

// Whether a link's text is only a label, such as `3`, `[a]` or `†`.
bool is_html_label(const std::string& text) {
  static const RE2 label(R"(\s*\[?(?:\d{1,4}|[a-z]|[*†‡§]+)?\]?\s*)");
  return RE2::FullMatch(text, label);
}

bool is_html_link(const HtmlNode& node) {
  return node.is("a") && !node.attribute("href").empty();
}

// One reading of a page, from top to bottom.
class HtmlReader {
 public:
  HtmlReader(const RenderedHtml& page, const std::string& file, HtmlLinks& links)
      : page_(page), file_(file), links_(links), outline_(links) {}

  Document read(const HtmlNode& root) && {
    visit(root);
    end_block();
    return std::move(outline_).finish();
  }

 private:
  // What the elements around a node say of it.
  struct Context {
    bool one_block = false;  // In a cell, an entry or a link, blocks do not end the text.
    bool entry = false;
    bool verbatim = false;
    bool raised = false;
    bool linked = false;
    bool caption = false;
  };

  [[nodiscard]] Where where(std::size_t line) const {
    if (page_.lines.empty())
      return {file_, 0, 0,
              note_.empty() ? fmt::format("{}paragraph {}", heading_, paragraph_) : note_};
    line = page_.lines[std::clamp<std::size_t>(line, 1, page_.lines.size()) - 1];
    return line - 1 < page_.origins.size() ? page_.origins[line - 1] : Where{file_, line};
  }

  void visit_all(HtmlNodes nodes, std::initializer_list<bool Context::*> flags = {}) {
    const Context outer = context_;
    for (const auto flag : flags) context_.*flag = true;
    for (const HtmlNode& node : nodes) visit(node);
    context_ = outer;
  }

  // Reads `nodes` as a block of their own, and leaves the current one as it is.
  HtmlBlock gather(HtmlNodes nodes, bool Context::* flag = &Context::one_block) {
    HtmlBlock outer = std::exchange(block_, {});
    const Context around = std::exchange(context_, {});
    visit_all(nodes, {&Context::one_block, flag});
    context_ = around;
    return std::exchange(block_, std::move(outer));
  }

  HtmlBlock gather_entry(const HtmlNode& node) {
    HtmlBlock entry = gather(node.children, &Context::entry);
    const std::string_view id = node.attribute("id");
    if (!id.empty()) entry.ids.emplace(entry.ids.begin(), id);
    return entry;
  }

  void end_block() {
    if (context_.one_block) return block_.space();
    if (block_.text.empty()) return;
    outline_.add_paragraph(std::exchange(block_, {}), context_.caption);
    ++paragraph_;
  }

  void visit(const HtmlNode& node) {
    if (node.name.empty()) return visit_text(node);
    HtmlRole role = html_role(node);
    const bool is_structure = role == HtmlRole::heading || role == HtmlRole::list ||
                              role == HtmlRole::definitions || role == HtmlRole::table ||
                              role == HtmlRole::reference;
    if (is_structure && context_.one_block) role = HtmlRole::block;
    if (is_structure || role == HtmlRole::block) end_block();
    if (role != HtmlRole::note && role != HtmlRole::reference) keep_anchor(node);
    switch (role) {
      case HtmlRole::dropped:
        return;
      case HtmlRole::phrase:
        return visit_phrase(node);
      case HtmlRole::block:
        return visit_block(node);
      case HtmlRole::heading:
        block_ = {};
        heading_ = excerpt(trim(node.inner_text())) + ", ";
        paragraph_ = 1;
        return outline_.add_heading(gather(node.children).text);
      case HtmlRole::listing:
        return visit_listing(node);
      case HtmlRole::code:
        return visit_all(node.children, {&Context::verbatim});
      case HtmlRole::line_break:
        at_line_start_ = true;
        return block_.space('\n');
      case HtmlRole::link:
        return visit_link(node);
      case HtmlRole::image:
        return visit_image(node);
      case HtmlRole::superscript:
        return visit_superscript(node);
      case HtmlRole::subscript:
        if (!block_.touching().empty()) write("_", node);
        return visit_all(node.children);
      case HtmlRole::mathml:
        return write(plain_mathml(node), node);
      case HtmlRole::tex:
        return write(plain_tex_formula(node.inner_text()), node);
      case HtmlRole::list:
        return visit_list(node);
      case HtmlRole::definitions:
        return visit_definitions(node);
      case HtmlRole::table:
        return visit_table(node);
      case HtmlRole::note:
        note_ = replace_all(node.attribute("id"), "-", " ");
        outline_.add_note(gather_entry(node));
        return note_.clear();
      case HtmlRole::inline_note:
        return mark_here(Mark::Kind::footnote, outline_.add_note(gather_entry(node)), node);
      case HtmlRole::reference:
        return add_reference(node, node.attribute("value"));
    }
  }

  // The id of a section, or of a marker that a note links back to, names no entry.
  void keep_anchor(const HtmlNode& node) {
    if (!node.is("a span p li dt") || is_html_link(node)) return;
    for (const std::string_view id : {node.attribute("id"), node.attribute("name")}) {
      if (!id.empty()) block_.ids.emplace_back(id);
    }
  }

  void write(std::string_view characters, const HtmlNode& node) {
    block_.write(characters, where(node.line));
    at_line_start_ = false;
  }

  void mark_here(Mark::Kind kind, std::string key, const HtmlNode& node) {
    block_.text.mark(kind, block_.begin(where(node.line)), std::move(key));
  }

  void add_reference(const HtmlNode& node, std::string_view number) {
    HtmlBlock entry = gather_entry(node);
    for (std::string& id : std::exchange(block_, {}).ids) entry.ids.push_back(std::move(id));
    outline_.add_reference(std::move(entry), std::string(number));
    ++paragraph_;
  }

  void visit_text(const HtmlNode& node) {
    const std::string text = context_.verbatim ? node.text : with_plain_formulas(node.text);
    std::size_t line = node.line;
    for (const std::string_view part : split(text, '\n')) {
      if (line > node.line) {
        block_.space('\n');
        at_line_start_ = true;
      }
      if (at_line_start_ && starts_next_entry(block_.text.str(), part)) end_block();
      block_.write(part, where(line++));
      if (!trim(part).empty()) at_line_start_ = false;
    }
  }

  void visit_block(const HtmlNode& node) {
    const bool outer = std::exchange(context_.caption, node.has_class("table-caption"));
    visit_all(node.children);
    end_block();
    context_.caption = outer;
  }

  void visit_listing(const HtmlNode& node) {
    const bool is_struck = node.is("del s strike");
    if (context_.entry && !is_struck) {
      block_.space();
      visit_all(node.children, {&Context::verbatim});
      return block_.space();
    }
    if (!is_struck) end_block();
    outline_.add_listing(gather(node.children, &Context::verbatim).text);
  }

  // Pandoc names the cited keys in `data-cites`, and distill.pub in `key`. The Markdown renderer
  // has `data-key` and `data-note`, whose entries need not be in this file.
  void visit_phrase(const HtmlNode& node) {
    if (node.attributes.empty()) return visit_all(node.children);
    std::vector<HtmlLinks::Target> targets;
    for (const auto key : words(node.attribute("data-key"))) {
      targets.push_back({Mark::Kind::citation, std::string(key)});
    }
    for (const auto key : words(node.attribute("data-note"))) {
      targets.push_back({Mark::Kind::footnote, std::string(key)});
    }
    const std::string_view cited = node.attribute(node.is("d-cite") ? "key" : "data-cites");
    if (!cited.empty() && !node.has_descendant(is_html_link)) {
      const std::string keys = replace_all(cited, ",", " ");
      for (const auto key : words(keys)) {
        const auto* entry = follow("ref-" + std::string(key));
        targets.push_back({Mark::Kind::citation, entry ? entry->key : std::string(key)});
      }
    }
    if (targets.empty()) return visit_all(node.children);
    const std::size_t begin = block_.begin(where(node.line));
    visit_all(node.children, {&Context::one_block, &Context::linked});
    for (auto& [kind, key] : targets) block_.text.mark(kind, begin, std::move(key));
  }

  const HtmlLinks::Target* follow(const std::string& id) {
    links_.followed.insert(id);
    const auto found = links_.entries.find(id);
    return found == links_.entries.end() ? nullptr : &found->second;
  }

  void visit_link(const HtmlNode& node) {
    const std::string_view href = node.attribute("href");
    if (href.empty()) return visit_all(node.children);
    const std::string id = html_fragment(href);
    const HtmlLinks::Target* entry = id.empty() ? nullptr : follow(id);
    if (!entry && href.starts_with('#')) return visit_all(node.children, {&Context::linked});

    // A label that touches a word is left out, so that it cannot run into a number or a unit.
    const std::string text = node.inner_text();
    const std::string_view before = block_.touching();
    const bool touches = !before.empty() && (is_alnum(before.back()) || before.back() == '.');
    const bool raised = context_.raised || node.has_descendant([](auto& n) { return n.is("sup"); });
    if (entry &&
        (context_.raised ||
         (is_html_label(text) && (touches || raised || entry->kind == Mark::Kind::footnote)))) {
      return mark_here(entry->kind, entry->key, node);
    }
    if (touches && all_digits(text) && !context_.raised) block_.space();
    const std::size_t begin = block_.begin(where(node.line));
    visit_all(node.children, {&Context::one_block, &Context::linked});
    if (entry) return block_.text.mark(entry->kind, begin, entry->key);
    block_.text.mark(Mark::Kind::link, begin, std::string(href));
  }

  void visit_image(const HtmlNode& node) {
    const std::string text = html_image_text(node);
    const std::string_view source = node.attribute("src");
    if (text.empty() && !is_on_kernelindex(source)) return;
    if (!context_.linked || !block_.touching().empty()) block_.space();
    const std::size_t begin = block_.begin(where(node.line));
    write(text, node);
    if (is_on_kernelindex(source)) block_.text.mark(Mark::Kind::link, begin, std::string(source));
    block_.space();
  }

  // What is no citation is written after a caret, which keeps it apart from a number before it.
  void visit_superscript(const HtmlNode& node) {
    const std::string text = node.inner_text();
    const bool has_link = node.has_descendant(is_html_link);
    const bool is_power = takes_exponent(block_.touching()) && !contains(text, "[");
    const auto numbers = superscript_numbers(text);
    if (!numbers.empty() && !has_link && !context_.linked && !is_power && !block_.text.empty()) {
      for (const std::string& number : numbers) mark_here(Mark::Kind::citation, number, node);
      return;
    }
    const bool calls_entry = node.has_descendant([&](const HtmlNode& inner) {
      return is_html_link(inner) && follow(html_fragment(inner.attribute("href"))) != nullptr;
    });
    const std::string_view shown = trim(text);
    if (!calls_entry && !shown.empty() && (is_alnum(shown[0]) || is_power)) write("^", node);
    visit_all(node.children, {&Context::raised});
  }

  void visit_list(const HtmlNode& list) {
    const bool is_numbered = list.is("ol") && list.attribute("type").find_first_of("aAiI") != 0 &&
                             !list.has_class("ltx_biblist");
    std::size_t next = list.number("start", 1);
    for (const HtmlNode& item : list.children) {
      const std::size_t number = item.is("li") ? item.number("value", next) : 0;
      if (item.is("li")) next = number + 1;
      const HtmlRole role = item.is("li") ? html_role(item) : HtmlRole::phrase;
      const bool is_entry =
          role == HtmlRole::reference ||
          (role == HtmlRole::block && outline_.in_references() &&
           (is_numbered || !item.has_descendant([](auto& n) { return n.is("li"); })));
      if (is_entry) {
        add_reference(item, is_numbered ? std::to_string(number) : "");
      } else {
        const std::size_t next_paragraph = outline_.paragraphs();
        visit(item);
        if (is_numbered && item.is("li")) outline_.number_paragraph(next_paragraph, number);
      }
    }
    end_block();
  }

  // In a list of notes or references, a term and its descriptions are one entry.
  void visit_definitions(const HtmlNode& list) {
    const bool has_notes = list.has_class("footnote");
    if (!has_notes && !list.has_class("citation thebibliography") && !outline_.in_references()) {
      return visit_block(list);
    }
    for (HtmlNodes rest = list.children; !rest.empty();) {
      std::size_t count = 1;
      while (count < rest.size() && !rest[count].is("dt")) ++count;
      HtmlBlock entry = gather(rest.first(count), &Context::entry);
      rest = rest.subspan(count);
      if (!has_notes) {
        outline_.add_reference(std::move(entry));
      } else if (!entry.text.empty()) {
        outline_.add_note(std::move(entry));
      }
    }
  }

  // Word and bibtex2html set a reference list as a table of labels and entries.
  [[nodiscard]] bool is_reference_row(const HtmlRow& row) const {
    static const RE2 label(R"([\s\pZ]*(?:\[[\w+]+\]|\d+\.)[\s\pZ]*)");
    return row.cells.size() == 2 && RE2::FullMatch(row.cells[0]->inner_text(), label) &&
           (outline_.in_references() ||
            row.cells[1]->has_descendant([](auto& inner) { return inner.has_class("csl-entry"); }));
  }

  void visit_table(const HtmlNode& node) {
    const std::vector<HtmlRow> rows = html_rows(node);
    if (!rows.empty() && is_reference_row(rows.front())) {
      for (const HtmlNode& group : node.children) {
        for (const HtmlNode& row : group.children) {
          outline_.add_reference(gather({&row, 1}, &Context::entry));
        }
      }
      return;
    }
    // A table with one column, or with sections or tables inside, only lays out the page.
    const bool is_layout =
        std::ranges::all_of(rows, [](const HtmlRow& row) { return row.cells.size() < 2; }) ||
        node.has_descendant([](const HtmlNode& inner) {
          return inner.is("h1 h2 h3") || (inner.is("table") && !inner.has_class("ltx_tabular"));
        });
    if (is_layout) return visit_block(node);
    const auto read_cell = [&](const HtmlNode& cell) { return gather(cell.children).text; };
    auto table = lay_out_table(rows, read_cell, span_budget_);
    if (!table) {
      throw uncheckable(code::unreadable, "{}: the table has too many merged or missing cells",
                        where(node.line).str());
    }
    for (const HtmlNode& child : node.children) {
      if (child.is("caption")) table->caption = read_cell(child);
    }
    block_ = {};
    outline_.add_table(std::move(*table));
    ++paragraph_;
  }

  const RenderedHtml& page_;
  const std::string& file_;
  HtmlLinks& links_;
  HtmlOutline outline_;
  HtmlBlock block_;
  Context context_;
  bool at_line_start_ = false;
  std::string heading_;
  std::size_t paragraph_ = 1;
  std::string note_;  // The one that is being read.
  std::size_t span_budget_ = 1'000'000;
};

}  // namespace

Document read_rendered_html(const RenderedHtml& page, const std::string& file) {
  const HtmlNode root = parse_html(page.html, file);
  HtmlLinks links;
  Document first = HtmlReader(page, file, links).read(root);
  if (links.entries.empty()) return first;
  return HtmlReader(page, file, links).read(root);
}

Document read_html(std::string_view text, const std::string& file) {
  RenderedHtml page;
  page.append(text);
  return read_rendered_html(page, file);
}

}  // namespace kledger
