#include <array>
#include <utility>

#include <fmt/core.h>
#include <re2/re2.h>

#include "ledger/base/text.hpp"
#include "verifier/paper/read/html_source.hpp"
#include "verifier/paper/read/readers.hpp"
#include "verifier/paper/read/word_package.hpp"

namespace kledger {
namespace {

using WordPair = std::pair<std::string_view, std::string_view>;

// The Symbol font draws these at the codes of other characters.
constexpr auto word_symbols = std::to_array<std::pair<char32_t, std::string_view>>(
    {{0x6d, "µ"}, {0xb4, "×"}, {0xb1, "±"}, {0xbb, "≈"}, {0xa3, "≤"}, {0xb3, "≥"}, {0xd7, "·"}});

// What stands for an element, or comes before its content. The last five are parts of a formula.
constexpr auto word_characters = std::to_array<WordPair>({
    {"tab", " "},
    {"ptab", " "},
    {"br", "<br>"},
    {"cr", "<br>"},
    {"noBreakHyphen", "-"},
    {"sup", "^"},
    {"sub", "_"},
    {"den", "/"},
    {"rad", "√"},
    {"mr", " "},
});

// The font's characters come as they are, or moved to the private use area at U+F000.
std::string from_word_symbols(std::string text, bool in_symbol_font) {
  for (const auto& [code, meaning] : word_symbols) {
    if (in_symbol_font) text = replace_all(text, to_utf8(code), meaning);
    if (contains(text, "\xef")) text = replace_all(text, to_utf8(0xf000 + code), meaning);
  }
  return text;
}

// Deleted text, properties, and the second copy of a drawing that is there for older programs.
bool is_word_unseen(std::string_view name) {
  return name == "del" || name == "moveFrom" || name == "Fallback" ||
         (name.ends_with("Pr") && name != "docPr");
}

// Where a HYPERLINK, REF or NOTEREF field leads, or nothing.
std::string word_field_target(const std::string& instruction) {
  static const RE2 address(R"re((?i)^\s*HYPERLINK\s+(?:\\[hnm]\s+)*"?([^"\s\\][^"\s]*))re");
  static const RE2 bookmark(R"re((?i)^\s*(?:HYPERLINK\s.*\\l|REF|NOTEREF)\s+"?([^"\s]+))re");
  std::string url;
  std::string name;
  RE2::PartialMatch(instruction, address, &url);
  return RE2::PartialMatch(instruction, bookmark, &name) ? url + "#" + name : url;
}

class WordRenderer {
 public:
  // `printed` has the names of records that the document shows.
  WordRenderer(WordStyles styles, const std::string& file,
               const std::set<std::string_view>& printed)
      : styles_(std::move(styles)), file_(file), printed_(printed) {}

  void render(const WordPart& part) {
    part_ = &part;
    fields_.clear();
    render_children(part.root);
  }

  std::string html() && { return std::move(html_); }

 private:
  // Word splits text into runs anywhere, so neighbours that look the same are joined.
  struct Look {
    std::string href;
    std::string_view element;
    bool operator==(const Look&) const = default;
  };

  // A field starts and ends with a run, anywhere in the document.
  struct Field {
    std::string instruction;
    std::string href;
    bool is_bibliography = false;
    bool is_citation = false;
  };

  void set_look(const Look& look) {
    if (look == look_) return;
    if (!look_.element.empty()) html_ += fmt::format("</{}>", look_.element);
    if (look.href != look_.href) {
      if (!look_.href.empty()) html_ += "</a>";
      if (!look.href.empty()) html_ += fmt::format(R"(<a href="{}">)", escape_markup(look.href));
    }
    if (!look.element.empty()) html_ += fmt::format("<{}>", look.element);
    look_ = look;
  }

  void write(std::string_view markup) {
    const bool in_link_field = !fields_.empty() && !fields_.back().href.empty();
    const bool is_marker = run_element_ == "sup" && !fields_.empty() && fields_.back().is_citation;
    set_look({in_link_field ? fields_.back().href : href_, is_marker ? "" : run_element_});
    html_ += is_marker ? fmt::format("[{}]", markup) : markup;
    last_bookmark_ = "";
    in_bibliography_ |= !fields_.empty() && fields_.front().is_bibliography;
  }

  void write_tag(std::string_view tag) {
    set_look({});
    html_ += tag;
  }

  void render_children(pugi::xml_node node) {
    require_markup_depth(++depth_, file_);
    for (const pugi::xml_node child : node.children()) {
      render_node(child);
      require_markup_size(html_.size(), file_);
    }
    --depth_;
  }

  void render_node(pugi::xml_node node) {
    const std::string_view name = word_name(node);
    if (is_word_unseen(name)) return;
    if (name == "t") return render_text(node.text().get(), in_symbol_font_);
    if (name == "r") return render_run(node);
    if (name == "p") return render_paragraph(node);
    if (name == "tbl") return render_table(node);
    if (name == "sym") return render_symbol(node);
    if (name == "hyperlink" || name == "fldSimple") return render_link(node);
    if (name == "fldChar") return render_field_mark(word_attribute(node, "fldCharType"));
    if (name == "footnote" || name == "endnote") return render_note(node);
    if (name == "footnoteReference" || name == "endnoteReference") return render_note_call(node);
    if (name == "docPr") return render_picture(node);
    if (name == "txbxContent") return text_boxes_.push_back(node);
    if (name == "instrText" && !fields_.empty()) fields_.back().instruction += node.text().get();
    if (name == "bookmarkStart") {
      last_bookmark_ = word_attribute(node, "name");
      html_ += fmt::format(R"(<span id="{}"></span>)", escape_markup(last_bookmark_));
    }
    const auto* character = std::ranges::find(word_characters, name, &WordPair::first);
    if (character != word_characters.end()) write(character->second);
    const bool is_bracketed = name == "d";
    if (is_bracketed) write("(");
    render_children(node);
    if (is_bracketed) write(")");
  }

  void render_text(const std::string& text, bool in_symbol_font) {
    write(escape_markup(from_word_symbols(text, in_symbol_font)));
  }

  void render_symbol(pugi::xml_node node) {
    const std::string code = to_lower(word_attribute(node, "char"));
    const bool is_known =
        word_attribute(node, "font") == "Symbol" && code.size() <= 4 && all_hex(code);
    render_text(is_known ? to_utf8(std::stoi(code, nullptr, 16) & 0xff) : " ", is_known);
  }

  void render_run(pugi::xml_node run) {
    const pugi::xml_node properties = word_child(run, "rPr");
    const auto flag = [&](auto name) { return word_flag(styles_.with(properties, name), name); };
    const auto position = word_value(styles_.with(properties, "vertAlign"), "vertAlign");
    const auto fonts = word_child(styles_.with(properties, "rFonts"), "rFonts");
    in_symbol_font_ = word_attribute(fonts, "ascii") == "Symbol";
    run_element_ = position == "superscript" ? "sup" : position == "subscript" ? "sub" : "";
    if (flag("strike") || flag("dstrike") || flag("vanish")) run_element_ = "del";
    render_children(run);
    run_element_ = "";
  }

  [[nodiscard]] std::string relationship(pugi::xml_node node) const {
    const auto found = part_->relationships.find(word_attribute(node, "id"));
    return found == part_->relationships.end() ? "" : found->second.target;
  }

  void render_link(pugi::xml_node node) {
    std::string href =
        relationship(node) + word_field_target(std::string(word_attribute(node, "instr")));
    const std::string_view anchor = word_attribute(node, "anchor");
    if (!anchor.empty()) href += fmt::format("#{}", anchor);
    if (href.empty()) return render_children(node);
    std::swap(href, href_);
    write("");
    render_children(node);
    href_ = std::move(href);
  }

  void render_picture(pugi::xml_node properties) {
    const std::string href = relationship(word_child(properties, "hlinkClick"));
    set_look({href.empty() ? href_ : href, ""});
    html_ += fmt::format(R"(<img alt="{}">)", escape_markup(word_attribute(properties, "descr")));
  }

  // A style may leave out the digest, which a reference manager still keeps in the field.
  [[nodiscard]] std::string link_to_unprinted_runs(std::string_view field) const {
    static const RE2 run(
        R"((?i)kernelindex(?:\.com\\?/[\w-]*runs\\?/| (?:serving )?run )((?:sha256:)?[\da-f-]{12,64}))");
    std::set<std::string> runs;
    re2::StringPiece rest(field);
    for (std::string name; RE2::FindAndConsume(&rest, run, &name);) {
      if (!printed_.contains(std::string_view(name).substr(name.find(':') + 1))) runs.insert(name);
    }
    return runs.empty()
               ? ""
               : "https://kernelindex.com/compare?run=" + join({runs.begin(), runs.end()}, "&run=");
  }

  // Notes go by their printed numbers, which count their calls.
  std::string note_key(std::string_view kind, pugi::xml_node node) {
    auto& numbers = note_numbers_[kind];
    return fmt::format(
        "{}-{}", kind,
        numbers.emplace(word_attribute(node, "id"), numbers.size() + 1).first->second);
  }

  void render_field_mark(std::string_view type) {
    static const RE2 bibliography(
        R"(^\s*(?:BIBLIOGRAPHY|ADDIN (?:ZOTERO_BIBL|EN\.REFLIST|Mendeley Bibliography)))");
    if (type == "begin") fields_.emplace_back();
    if (fields_.empty()) return;
    if (type == "separate") {
      const std::string instruction = std::exchange(fields_.back().instruction, "");
      fields_.back().href = word_field_target(instruction);
      fields_.back().is_bibliography = RE2::PartialMatch(instruction, bibliography);
      fields_.back().is_citation =
          contains(instruction, "CSL_CITATION") || contains(instruction, "EN.CITE");
      if (fields_.back().is_citation) fields_.back().href = link_to_unprinted_runs(instruction);
    }
    if (type == "end") fields_.pop_back();
  }

  // A bookmark just before the call is how a NOTEREF field calls the same note again.
  void render_note_call(pugi::xml_node call) {
    const std::string_view kind = word_name(call).starts_with("foot") ? "footnote" : "endnote";
    const std::string key = note_key(kind, call);
    note_bookmarks_[key] = std::exchange(last_bookmark_, "");
    write_tag(fmt::format(R"(<span data-note="{}"></span>)", key));
  }

  void render_note(pugi::xml_node note) {
    const std::string_view type = word_attribute(note, "type");
    if (!type.empty() && type != "normal") return;  // The rule above the notes.
    const std::string key = note_key(word_name(note), note);
    write_tag(fmt::format(R"(<aside role=doc-footnote id="{}"><span id="{}"></span>)", key,
                          escape_markup(std::exchange(note_bookmarks_[key], ""))));
    render_children(note);
    write_tag("</aside>");
  }

  // The tags around a paragraph whose content has just been rendered.
  std::pair<std::string, std::string_view> paragraph_tags(pugi::xml_node properties) {
    const std::string style = styles_.name(properties);
    const auto outline = word_value(styles_.with(properties, "outlineLvl"), "outlineLvl");
    const auto number = styles_.count(properties);
    if (style.starts_with("heading") || style.ends_with("title") || style.ends_with(" heading") ||
        (!outline.empty() && outline != "9")) {
      return {"<h4>", "</h4>"};
    }
    if (style == "source code" || style == "html preformatted") return {"<pre>", "</pre>"};
    if (style.ends_with("caption") && style != "image caption") {
      return {"<p class=table-caption>", "</p>"};
    }
    const std::string value = number ? std::to_string(number->value) : "";
    if (in_bibliography_ || style.ends_with("bibliography")) {
      return {fmt::format(R"(<p class=csl-entry value="{}">)", value), "</p>"};
    }
    if (!number) return {"<p>", "</p>"};
    if (number->is_bracketed) return {fmt::format("<p>[{}] ", value), "</p>"};
    return {fmt::format("<ol start={}><li>", value), "</li></ol>"};
  }

  void render_paragraph(pugi::xml_node paragraph) {
    const pugi::xml_node properties = word_child(paragraph, "pPr");
    set_look({});
    const std::size_t start = html_.size();
    in_bibliography_ = false;
    render_children(paragraph);
    set_look({});
    // A paragraph whose end was deleted takes no number.
    const pugi::xml_node end = word_child(properties, "rPr");
    const bool is_deleted = word_child(end, "del") || word_child(end, "moveFrom");
    const auto [open, close] = paragraph_tags(is_deleted ? pugi::xml_node() : properties);
    html_.insert(start, open);
    html_ += close;
    for (const pugi::xml_node box : std::exchange(text_boxes_, {})) render_children(box);
  }

  // The children called `name`, also from inside content controls.
  static std::vector<pugi::xml_node> members(pugi::xml_node parent, std::string_view name) {
    std::vector<pugi::xml_node> found;
    for (const pugi::xml_node child : parent.children()) {
      if (word_name(child) == name) found.push_back(child);
      const pugi::xml_node wrapper =
          word_name(child) == "customXml" ? child : word_child(child, "sdtContent");
      for (const pugi::xml_node inner : wrapper.children()) {
        if (word_name(inner) == name) found.push_back(inner);
      }
    }
    return found;
  }

  // Word writes each cell that a vertical merge covers, where HTML counts them in the first.
  void render_table(pugi::xml_node table) {
    struct Cell {
      pugi::xml_node node;
      std::size_t columns;
      std::size_t rows = 1;
    };
    std::deque<Cell> cells;
    std::vector<std::pair<bool, std::vector<Cell*>>> rows;
    std::map<std::size_t, Cell*> above;  // By column.
    for (const pugi::xml_node row : members(table, "tr")) {
      const pugi::xml_node properties = word_child(row, "trPr");
      if (word_child(properties, "del")) continue;
      auto& shown =
          rows.emplace_back(word_flag(properties, "tblHeader"), std::vector<Cell*>()).second;
      std::size_t column = parse_decimal(word_value(properties, "gridBefore")).value_or(0);
      if (column > 0) shown.push_back(&cells.emplace_back(Cell{{}, column}));
      for (const pugi::xml_node cell : members(row, "tc")) {
        const pugi::xml_node format = word_child(cell, "tcPr");
        const std::size_t columns = parse_decimal(word_value(format, "gridSpan")).value_or(1);
        if (word_child(format, "vMerge") && word_value(format, "vMerge") != "restart" &&
            above[column]) {
          ++above[column]->rows;
        } else {
          above[column] = shown.emplace_back(&cells.emplace_back(Cell{cell, columns}));
        }
        column += columns;
      }
    }
    write_tag("<table>");
    for (const auto& [is_heading, shown] : rows) {
      write_tag("<tr>");
      for (const Cell* cell : shown) {
        write_tag(fmt::format("<{} colspan={} rowspan={}>", is_heading ? "th" : "td", cell->columns,
                              cell->rows));
        render_children(cell->node);
      }
    }
    write_tag("</table>");
  }

  WordStyles styles_;
  const std::string& file_;
  const std::set<std::string_view>& printed_;
  const WordPart* part_ = nullptr;
  std::string html_;
  std::size_t depth_ = 0;

  Look look_;  // What is open at the end of `html_`.
  std::string href_;
  std::string_view run_element_;
  bool in_symbol_font_ = false;
  bool in_bibliography_ = false;
  std::vector<Field> fields_;
  std::vector<pugi::xml_node> text_boxes_;  // They follow the paragraph that anchors them.
  std::string_view last_bookmark_;          // Empty once text has followed it.
  std::map<std::string, std::string_view> note_bookmarks_;
  std::map<std::string_view, std::map<std::string_view, std::size_t>> note_numbers_;
};

}  // namespace

Document read_word(std::string_view bytes, const std::string& file) {
  WordPackage package(bytes, file);
  const WordPart main = package.main_part();
  const WordStyles styles(package, main);
  std::vector<WordPart> parts;
  // After the body, a header or a footer would be taken for the end of its reference list.
  for (const std::string_view type : {"header", "footer", "", "footnotes", "endnotes"})
    std::ranges::copy(type.empty() ? std::vector{main} : package.related(main, type),
                      std::back_inserter(parts));
  const auto render = [&](const std::set<std::string_view>& printed) {
    WordRenderer renderer(styles, file, printed);
    for (const WordPart& part : parts) renderer.render(part);
    return std::move(renderer).html();
  };
  static const RE2 added_link(R"(compare\?run=[^"]*)");
  std::string html = render({});
  if (RE2::GlobalReplace(&html, added_link, "") > 0) {
    const std::vector<std::string_view> printed = find_record_names(html);
    html = render({printed.begin(), printed.end()});
  }
  return read_rendered_html({std::move(html), {}}, file);
}

}  // namespace kledger
