#include <algorithm>
#include <array>
#include <sstream>
#include <utility>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/plain.hpp"
#include "verifier/paper/read/html_source.hpp"
#include "verifier/paper/read/readers.hpp"

namespace kledger {
namespace {

// The parser keeps no positions, so each string that is a value gets its line as a prefix: "12:…".
// An object with members also gets an empty string under the key "", for its own line.
// On the way, the `NaN` and `Infinity` that Python writes become numbers.
std::string with_json_lines(std::string_view text) {
  std::string out;
  std::size_t line = 1;
  while (!text.empty()) {
    std::size_t length = 1;
    if (consume(text, "NaN") || consume(text, "Infinity")) {
      out += '0';
      continue;
    }
    if (text.front() == '"') {
      while (length < text.size() && text[length] != '"') length += text[length] == '\\' ? 2 : 1;
      length = std::min(length + 1, text.size());
      const std::size_t next = text.find_first_not_of(" \t\r\n", length);
      const bool is_key = next != std::string_view::npos && text[next] == ':';
      out += is_key ? "\"" : fmt::format("\"{}:", line);
      out += text.substr(1, length - 1);
    } else {
      out += text.front();
      if (text.front() == '\n') ++line;
      if (text.front() == '{' &&
          text.substr(std::min(text.find_first_not_of(" \t\r\n", 1), text.size())).starts_with('"'))
        out += fmt::format(R"("":"{}:",)", line);
    }
    text.remove_prefix(length);
  }
  return out;
}

struct JsonString {
  std::size_t line;
  std::string_view text;
};

using JsonStrings = std::vector<JsonString>;

JsonString json_string(const PlainJson& value) {
  if (!value.is_string()) return {0, ""};
  const std::string_view tagged = value.get_ref<const std::string&>();
  const std::size_t colon = tagged.find(':');
  return {parse_decimal(tagged.substr(0, colon)).value_or(0), tagged.substr(colon + 1)};
}

const PlainJson& json_member(const PlainJson& object, const char* key) {
  static const PlainJson absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

// Adds the strings at any depth of `value`.
void collect_json_strings(const PlainJson& value, JsonStrings& strings) {
  if (value.is_string()) strings.push_back(json_string(value));
  if (!value.is_structured()) return;
  for (const PlainJson& inner : value) collect_json_strings(inner, strings);
}

// Makes each string a sentence, so that nothing ties one field's number to another's link.
Text json_sentences(JsonStrings strings, const std::string& file) {
  std::ranges::stable_sort(strings, {}, &JsonString::line);
  Text text;
  for (const auto& [line, characters] : strings) {
    if (trim(characters).empty()) continue;
    if (!text.empty()) text.append(text.str().ends_with('.') ? " " : ". ");
    bool is_first = true;
    for (const std::string_view part : split(characters, '\n')) {
      if (!std::exchange(is_first, false)) text.append("\n");
      text.move_to({file, line});
      text.append(part);
    }
  }
  return text;
}

// A notebook's text, which is one string or a list of them, with the file's line for each line.
struct NotebookText {
  explicit NotebookText(const PlainJson& value) {
    JsonStrings strings;
    collect_json_strings(value, strings);
    for (const auto& [line, part] : strings) {
      if (text.empty() || text.ends_with('\n')) lines.back() = line;
      lines.insert(lines.end(), std::ranges::count(part, '\n'), line);
      text += part;
    }
  }

  std::string text;
  std::vector<std::size_t> lines{1};
};

enum class NotebookFormat : std::uint8_t { markdown, html, listing };

void render_notebook_text(const PlainJson& value, NotebookFormat format, const std::string& file,
                          RenderedHtml& page) {
  const NotebookText source(value);
  if (source.text.empty()) return;
  RenderedHtml part;
  if (format == NotebookFormat::markdown) {
    part = render_markdown(source.text, file);
  } else if (format == NotebookFormat::html) {
    part.append("<div>" + source.text + "</div>");
  } else {
    part.append("<pre><code>" + escape_markup(source.text) + "</code></pre>");
  }
  page.append(part, source.lines);
  require_markup_size(page.html.size(), file);
}

// The cells make one page, since a marker in one may name a reference in another.
Document read_notebook(const PlainJson& cells, const std::string& file) {
  // An output is the same thing in several forms, of which the first that it has is read.
  constexpr auto forms = std::to_array<std::pair<const char*, NotebookFormat>>({
      {"text/markdown", NotebookFormat::markdown},
      {"text/html", NotebookFormat::html},
      {"text/latex", NotebookFormat::markdown},
      {"text/plain", NotebookFormat::listing},
  });
  RenderedHtml page;
  for (const PlainJson& cell : cells) {
    const bool is_prose = json_string(json_member(cell, "cell_type")).text == "markdown";
    render_notebook_text(json_member(cell, "source"),
                         is_prose ? NotebookFormat::markdown : NotebookFormat::listing, file, page);
    for (const PlainJson& output : json_member(cell, "outputs")) {
      for (const char* printed : {"text", "evalue"}) {
        render_notebook_text(json_member(output, printed), NotebookFormat::listing, file, page);
      }
      for (const auto& [type, format] : forms) {
        const PlainJson& data = json_member(json_member(output, "data"), type);
        if (data.is_null()) continue;
        render_notebook_text(data, format, file, page);
        break;
      }
    }
  }
  return read_rendered_html(page, file);
}

bool is_csl_item(const PlainJson& item) {
  return item.contains("id") && json_member(item, "type").is_string() &&
         (json_member(item, "author").is_array() || item.contains("issued") ||
          item.contains("URL") || (item.contains("title") && item.contains("note")));
}

PaperEntry read_csl_item(const PlainJson& item, const std::string& file) {
  JsonStrings fields;
  for (const auto& [name, value] : item.items()) {
    const bool is_key = name == "id" || name == "citation-key" || name == "type";
    if (!is_key || !find_record_names(json_string(value).text).empty()) {
      collect_json_strings(value, fields);
    }
  }
  std::vector<std::string> authors;
  for (const PlainJson& author : json_member(item, "author")) {
    std::vector<std::string> names;
    for (const char* part :
         {"literal", "given", "dropping-particle", "non-dropping-particle", "family", "suffix"}) {
      const std::string_view name = json_string(json_member(author, part)).text;
      if (!name.empty()) names.emplace_back(name);
    }
    authors.push_back(join(names, " "));
  }
  const PlainJson& id = json_member(item, "id");
  return {id.is_number() ? id.dump() : std::string(json_string(id).text),
          json_sentences(std::move(fields), file),
          json_sentences({json_string(json_member(item, "title"))}, file).str(),
          join(authors, " and "), json_string(json_member(item, "")).line};
}

void read_json_value(const PlainJson& value, const std::string& file, Document& document) {
  if (is_csl_item(value)) return document.references.push_back(read_csl_item(value, file));
  JsonStrings strings;
  if (value.is_string()) strings.push_back(json_string(value));
  if (value.is_object()) {
    for (const auto& [name, member] : value.items()) {
      const JsonString field = json_string(member);
      if (!find_record_names(name).empty()) strings.push_back({field.line, name});
      strings.push_back(field);
    }
  }
  document.add_paragraph(json_sentences(std::move(strings), file));
  document.in_references = false;
  if (!value.is_structured()) return;
  for (const PlainJson& inner : value) {
    if (value.is_array() || inner.is_structured()) read_json_value(inner, file, document);
  }
}

void require_json_depth(const PlainJson& value, const std::string& file, std::size_t depth = 0) {
  if (!value.is_structured()) return;
  require_markup_depth(depth, file);
  for (const PlainJson& inner : value) require_json_depth(inner, file, depth + 1);
}

}  // namespace

Document read_json_document(std::string_view text, const std::string& file) {
  consume(text, "\ufeff");
  std::istringstream input(with_json_lines(text));
  Document document;
  for (bool is_first = true; !(input >> std::ws).eof(); is_first = false) {
    PlainJson value;
    try {
      input >> value;
    } catch (const PlainJson::exception&) {
      const std::size_t read = input.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
      throw uncheckable(code::unreadable, "{}:{}: it is not valid JSON", file,
                        line_at(input.view(), read - 1));
    }
    require_json_depth(value, file);
    const PlainJson& cells = json_member(value, "cells");
    if (is_first && cells.is_array() && !cells.empty() && cells.front().contains("cell_type")) {
      document = read_notebook(cells, file);
    } else {
      read_json_value(value, file, document);
      // CSL-JSON is an array, which may be empty.
      document.is_bibliography |= value.is_array() || !document.references.empty();
    }
  }
  return document;
}

}  // namespace kledger
