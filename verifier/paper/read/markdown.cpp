#include <array>
#include <cstring>
#include <mutex>
#include <set>
#include <utility>

#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm.h>
#include <re2/re2.h>

#include "ledger/base/text.hpp"
#include "verifier/paper/read/html_arena.hpp"
#include "verifier/paper/read/html_source.hpp"
#include "verifier/paper/read/markdown_syntax.hpp"
#include "verifier/paper/read/readers.hpp"

namespace kledger {
namespace {

// The allocator of cmark takes no context.
thread_local ParserArena* markdown_arena = nullptr;

// Each allocation is preceded by its size, which reallocation needs.
void* markdown_reallocate(void* old, std::size_t bytes) {
  auto* header = static_cast<std::size_t*>(markdown_arena->allocate(sizeof bytes + bytes));
  *header = bytes;
  std::memset(header + 1, 0, bytes);
  if (old) std::memcpy(header + 1, old, std::min(bytes, static_cast<std::size_t*>(old)[-1]));
  return header + 1;
}

// The tree lives in `markdown_arena`.
cmark_node* parse_markdown_body(const std::string& body) {
  static cmark_mem memory{[](std::size_t count, std::size_t size) {
                            return markdown_reallocate(nullptr, count * size);
                          },
                          markdown_reallocate, [](void*) {}};
  static const auto extensions = [] {
    cmark_gfm_core_extensions_ensure_registered();
    return std::array{cmark_find_syntax_extension("table"),
                      cmark_find_syntax_extension("strikethrough")};
  }();
  // While it parses, cmark keeps the extensions' special characters in a global table.
  static std::mutex special_characters;
  const std::scoped_lock lock(special_characters);
  cmark_parser* parser = cmark_parser_new_with_mem(
      CMARK_OPT_SOURCEPOS | CMARK_OPT_VALIDATE_UTF8 | CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE,
      &memory);
  for (auto* extension : extensions) cmark_parser_attach_syntax_extension(parser, extension);
  cmark_parser_feed(parser, body.data(), body.size());
  return cmark_parser_finish(parser);
}

std::string_view markdown_literal(cmark_node* node) {
  const char* literal = node ? cmark_node_get_literal(node) : nullptr;
  return literal ? literal : "";
}

// The label of the footnote that a list item defines in disguise, or nothing.
std::string_view markdown_note_label(cmark_node* item) {
  std::string_view text = markdown_literal(cmark_node_first_child(cmark_node_first_child(item)));
  if (!consume(text, markdown_note_open) || !contains(text, markdown_note_close)) return "";
  return text.substr(0, text.find(markdown_note_close));
}

class MarkdownRenderer {
 public:
  MarkdownRenderer(const MarkdownSource& source, const std::string& file)
      : source_(source), file_(file), lines_(split(source.body, '\n')) {}

  RenderedHtml render(cmark_node* root) && {
    out_.append("<pre>" + escape_markup(source_.front_matter) + "</pre>");
    render_children(root);
    keep_what_was_not_shown();
    return std::move(out_);
  }

 private:
  void render_children(cmark_node* node) {
    require_markup_depth(++depth_, file_, out_.lines.back());
    for (auto* child = cmark_node_first_child(node); child; child = cmark_node_next(child)) {
      render_node(child);
    }
    --depth_;
    require_markup_size(out_.html.size(), file_);
  }

  void element(std::string_view name, cmark_node* node, const std::string& attributes = "") {
    out_.append(fmt::format("<{}{}>", name, attributes));
    render_children(node);
    if (name == "p" || name == "td" || name == "th" || name == "h2") close_inline_note();
    out_.append(fmt::format("</{}>", name));
  }

  static std::string escaped(std::string_view text) {
    return escape_markup(undisguise_markdown(text));
  }

  void render_node(cmark_node* node) {
    const std::string_view type = cmark_node_get_type_string(node);
    const std::string_view literal = markdown_literal(node);
    const auto line = static_cast<std::size_t>(cmark_node_get_start_line(node));
    if (type == "text") return render_text(literal);
    if (type == "softbreak" || type == "linebreak") return out_.append("\n");
    if (type == "code") return render_code(node);
    if (type == "html_inline") return render_inline_html(literal);
    if (type == "link" || type == "image") return render_link(node, type == "image");
    if (type == "strikethrough") return element("del", node);
    if (type == "paragraph" || type == "heading") return render_paragraph(node, type == "heading");
    if (type == "list") return render_list(node);
    if (type == "table") return render_table(node);
    if (type == "code_block") {
      int length = 0;
      int offset = 0;
      char fence = 0;
      out_.start_line(line + (cmark_node_get_fenced(node, &length, &offset, &fence) ? 1 : 0));
      return out_.append("<pre><code>" + escaped(literal) + "</code></pre>");
    }
    if (type == "html_block") {
      out_.start_line(line);
      return out_.append(undisguise_markdown(literal));
    }
    render_children(node);
  }

  void render_paragraph(cmark_node* node, bool is_heading) {
    auto line = static_cast<std::size_t>(cmark_node_get_start_line(node));
    while (source_.link_definitions.contains(line)) ++line;
    // A paragraph that a table interrupts has no position, and the table has the paragraph's.
    if (line == 0) line = cmark_node_get_start_line(cmark_node_next(node));
    out_.start_line(line);
    element(is_heading ? "h2" : "p", node);
  }

  // The number that an item was typed with.
  [[nodiscard]] std::size_t typed_number(cmark_node* item) const {
    static const RE2 marker(R"(^[\s>]*(\d{1,9})[.)])");
    const std::string_view line =
        lines_[std::clamp<std::size_t>(cmark_node_get_start_line(item), 1, lines_.size()) - 1];
    std::size_t number = 0;
    RE2::PartialMatch(line, marker, &number);
    return number;
  }

  // Typed numbers count where they rise, since that is what `[5]` means after `2.` and `5.`.
  void render_list(cmark_node* list) {
    const bool ordered = cmark_node_get_list_type(list) == CMARK_ORDERED_LIST;
    out_.append(ordered ? fmt::format("<ol start={}>", cmark_node_get_list_start(list)) : "<ul>");
    std::size_t last = 0;
    for (auto* item = cmark_node_first_child(list); item; item = cmark_node_next(item)) {
      const std::size_t number = typed_number(item);
      if (const std::string_view label = markdown_note_label(item); !label.empty()) {
        element("aside", item, fmt::format(R"( role=doc-footnote id="{}")", escaped(label)));
      } else {
        element("li", item, number > last ? fmt::format(" value={}", number) : "");
      }
      last = std::max(last, number);
    }
    out_.append(ordered ? "</ol>" : "</ul>");
  }

  void render_table(cmark_node* table) {
    cmark_node* header = cmark_node_first_child(table);
    cmark_node* first = cmark_node_next(header);
    out_.append("<table>");
    for (auto* row = header; row; row = cmark_node_next(row)) {
      // Only the rows below the rule have reliable positions.
      const int rule =
          first ? cmark_node_get_start_line(first) - 1 : cmark_node_get_end_line(table);
      out_.start_line(row == header ? std::max(rule - 1, 1) : cmark_node_get_start_line(row));
      out_.append("<tr>");
      for (auto* cell = cmark_node_first_child(row); cell; cell = cmark_node_next(cell)) {
        element(row == header ? "th" : "td", cell);
      }
      out_.append("</tr>");
    }
    out_.append("</table>");
  }

  void render_code(cmark_node* node) {
    out_.append("<code>" + escaped(markdown_literal(node)) + "</code>");
    const int breaks = cmark_node_get_end_line(node) - cmark_node_get_start_line(node);
    if (breaks > 0) out_.append("<!--" + std::string(breaks, '\n') + "-->");
  }

  // As on GitHub, a tag that would swallow the rest of the page is shown as text.
  void render_inline_html(std::string_view html) {
    static const RE2 swallows(
        R"((?i)^</?(?:title|textarea|style|xmp|noembed|noframes|script|plaintext)\b)");
    const std::string tag = undisguise_markdown(html);
    out_.append(RE2::PartialMatch(tag, swallows) ? escape_markup(tag) : tag);
  }

  void render_link(cmark_node* node, bool is_image) {
    const std::string url = undisguise_markdown(cmark_node_get_url(node));
    linked_.insert(url);
    const std::string address = replace_all(escape_markup(url), "\n", "");
    cmark_node* first = cmark_node_first_child(node);
    if (is_image) {
      out_.append(fmt::format(R"(<img src="{}" alt=")", address));
      cmark_iter* inner = cmark_iter_new(node);
      while (cmark_iter_next(inner) != CMARK_EVENT_DONE) {
        cmark_node* part = cmark_iter_get_node(inner);
        const bool is_break = cmark_node_get_type(part) == CMARK_NODE_SOFTBREAK;
        out_.append(is_break ? "\n" : escaped(markdown_literal(part)));
      }
      return out_.append("\">");
    }
    // `[3]` with a definition `[3]: …` is a marker. Without its brackets it would be a number.
    const bool is_marker = all_digits(markdown_literal(first)) && !cmark_node_next(first) &&
                           defined_labels_.contains(std::string(markdown_literal(first)));
    out_.append(fmt::format(R"(<a href="{}">{})", address, is_marker ? "[" : ""));
    render_children(node);
    out_.append(is_marker ? "]</a>" : "</a>");
  }

  void close_inline_note() {
    if (std::exchange(note_brackets_, 0) > 0) out_.append("</d-footnote>");
  }

  // Renders footnote calls, and pandoc's citations, inline notes and raised numbers.
  void render_text(std::string_view literal) {
    static const RE2 note_call(R"(\[\^([^\]\s]{1,100})\])");
    static const RE2 raised(R"(\^(\d[\d,-]{0,30})\^)");
    static const RE2 key(R"(-?@([\pL_][\pL\d_]*(?:[:./+-][\pL\d_]+)*))");
    static const RE2 keys_only(R"(\[((?:-?@[\pL\d_][\pL\d_:./+-]*(?:,[\w .-]*)?(?:;\s*)?)+)\])");
    if (literal.starts_with(markdown_note_open) && contains(literal, markdown_note_close)) {
      literal.remove_prefix(literal.find(markdown_note_close) + markdown_note_close.size());
    }
    const std::string text = replace_all(undisguise_markdown(literal), "\n", " ");
    for (std::size_t at = 0; at < text.size();) {
      const char c = text[at];
      const bool starts_word = at == 0 || contains(" [(;-", {&text[at - 1], 1});
      const re2::StringPiece ahead = re2::StringPiece(text).substr(at, 500);
      re2::StringPiece rest = ahead;
      std::string found;
      const auto take = [&](const RE2& pattern) {
        rest = ahead;
        return RE2::Consume(&rest, pattern, &found);
      };
      if (c == '[' && take(note_call) && source_.note_labels.contains(to_lower(found))) {
        out_.append(fmt::format(R"(<span data-note="{}"></span>)",
                                escape_markup(source_.note_labels.at(to_lower(found)))));
      } else if (c == '[' && take(keys_only)) {
        for (const auto cited : split(found, ';')) {
          const std::string_view name = cited.substr(cited.find('@') + 1);
          out_.append(
              fmt::format(R"(<span data-key="{}"></span>)", name.substr(0, name.find(','))));
        }
      } else if (c == '@' && starts_word && take(key)) {
        out_.append(fmt::format(R"(<span data-key="{0}">@{0}</span>)", found));
      } else if (c == '^' && take(raised)) {
        out_.append(fmt::format("<sup>{}</sup>", found));
      } else if (ahead.starts_with("^[") && note_brackets_ == 0) {
        out_.append("<d-footnote>");
        note_brackets_ = 1;
        rest = ahead.substr(2);
      } else {
        render_character(c);
        rest = ahead.substr(1);
      }
      at += ahead.size() - rest.size();
    }
  }

  void render_character(char c) {
    if (c == ']' && note_brackets_ == 1) return close_inline_note();
    if (note_brackets_ > 0 && c == '[') ++note_brackets_;
    if (note_brackets_ > 0 && c == ']') --note_brackets_;
    out_.append(escape_markup({&c, 1}));
  }

  // An unused link definition becomes a reference. Any other line with a name that rendering lost,
  // as in a link's title or a cell too many, becomes a listing.
  void keep_what_was_not_shown() {
    const std::set<std::size_t> shown_lines(out_.lines.begin() + 1, out_.lines.end());
    for (const auto& [line, definition] : source_.link_definitions) {
      if (shown_lines.contains(line) || linked_.contains(definition.url)) continue;
      if (!contains(definition.url, "://") && find_record_names(definition.url).empty()) continue;
      out_.start_line(line);
      out_.append(fmt::format(R"(<p class=csl-entry value="{}">{}</p>)", escaped(definition.label),
                              escaped(lines_[line - 1])));
    }
    std::set<std::string, std::less<>> shown;
    for (const auto name : find_record_names(out_.html)) shown.emplace(name);
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      const auto is_shown = [&](std::string_view name) { return shown.contains(name); };
      if (std::ranges::all_of(find_record_names(lines_[i]), is_shown)) continue;
      out_.start_line(i + 1);
      out_.append("<pre>" + escaped(lines_[i]) + "</pre>");
    }
  }

  [[nodiscard]] std::set<std::string> link_labels() const {
    std::set<std::string> labels;
    for (const auto& [line, definition] : source_.link_definitions) labels.insert(definition.label);
    return labels;
  }

  const MarkdownSource& source_;
  const std::string& file_;
  std::vector<std::string_view> lines_;
  std::set<std::string> defined_labels_ = link_labels();
  std::set<std::string> linked_;
  RenderedHtml out_;
  std::size_t depth_ = 0;
  std::size_t note_brackets_ = 0;  // The brackets that are open in an inline note.
};

}  // namespace

RenderedHtml render_markdown(std::string_view text, const std::string& file) {
  require_markup_size(text.size(), file);
  const MarkdownSource source = disguise_markdown(text);
  ParserArena arena(source.body.size(), file);
  markdown_arena = &arena;
  return MarkdownRenderer(source, file).render(parse_markdown_body(source.body));
}

Document read_markdown(std::string_view text, const std::string& file) {
  return read_rendered_html(render_markdown(text, file), file);
}

}  // namespace kledger
