// Environments: tables, the floats that caption them, and listings.

#include <algorithm>
#include <array>

#include <re2/re2.h>

#include "ledger/base/text.hpp"
#include "verifier/paper/read/latex_reader.hpp"
#include "verifier/paper/read/tex_units.hpp"

namespace kledger {
namespace {

struct LatexEnvironment {
  enum class Role : std::uint8_t { block, in_line, table, floating, picture, bibliography };

  std::string_view names;
  Role role;
  std::string_view arguments;  // `o` for an optional one, and `m` for a required one.
};

constexpr auto latex_environments = [] {
  using enum LatexEnvironment::Role;
  return std::to_array<LatexEnvironment>({
      {"tabular longtable supertabular xtabular tblr longtblr talltblr booktabs", table, "om"},
      {"NiceTabular", table, "omo"},
      {"tabular* tabularx tabulary xltabular", table, "omom"},
      {"table table* figure figure* sidewaystable sidewaystable* algorithm", floating, "o"},
      {"minipage subtable subfigure", floating, "ooom"},
      {"wraptable wrapfigure", floating, "omom"},
      {"tikzpicture picture pgfpicture", picture, "o"},
      {"thebibliography", bibliography, "m"},
      {"adjustbox multicols multicols* spacing otherlanguage", block, "m"},
      {"list adjustwidth", block, "mm"},
      {"array alignat alignat*", in_line, "om"},
      {"math displaymath equation equation* align align* aligned gather gather* multline split "
       "cases matrix pmatrix bmatrix small footnotesize scriptsize em sloppypar",
       in_line, ""},
  });
}();

const LatexEnvironment* find_latex_environment(std::string_view name) {
  const auto* found = std::ranges::find_if(
      latex_environments, [&](const auto& each) { return is_listed(name, each.names); });
  return found == latex_environments.end() ? nullptr : found;
}

// The number that `pattern` finds in the argument of a span, or 1.
int latex_span(const std::string& argument, const RE2& pattern) {
  int count = 1;
  return RE2::PartialMatch(argument, pattern, &count) ? count : 1;
}

// So that copies of a caption stay in proportion to the input.
constexpr std::size_t most_tables_for_a_caption = 16;

}  // namespace

void LatexReader::begin(const TexToken& token) {
  using enum LatexEnvironment::Role;
  const std::string name = macros_.spelled_argument();
  if (name.empty()) return;
  if (name == "document") return begin_document();
  const LatexEnvironment* known = find_latex_environment(name);
  if (known == nullptr && macros_.expand("begin " + name, token)) return;
  const auto role = known != nullptr ? known->role : block;
  if (role == in_line) writers_.back().space();
  if (role != in_line) end_paragraph();

  std::string arguments;
  TexTokens notes;
  for (const char kind : known != nullptr ? known->arguments : "o") {
    if (kind == 'm') arguments += tex_spelling(input_.argument());
    if (kind == 'o') std::ranges::copy(citing_option(), std::back_inserter(notes));
  }
  input_.put_back(notes);

  if (role == table) return begin_table(name, arguments);
  if (role == floating) floats_.push_back({document_.tables.size()});
  if (role == picture) ++open_pictures_;
  open_group(name, [this, role] {
    if (role == in_line) return writers_.back().space();
    if (role == LatexEnvironment::Role::bibliography) {
      end_bibitem();
      document_.in_references = false;
    }
    end_paragraph();
    if (role == floating) end_float();
    if (role == picture) --open_pictures_;
  });
}

void LatexReader::end(const TexToken& token) {
  const std::string name = macros_.spelled_argument();
  if (name.empty()) return;
  if (name == "document") return end_document();
  if (find_latex_environment(name) != nullptr || !macros_.expand("end " + name, token))
    close_group(name);
}

void LatexReader::begin_table(const std::string& name, std::string_view arguments) {
  const bool holds_caption = is_listed(name, "longtable xltabular");
  if (holds_caption) floats_.push_back({document_.tables.size()});
  open_group(name, [this, holds_caption] {
    end_table();
    if (holds_caption) end_float();
  });
  writers_.emplace_back();
  // Only siunitx's own columns are rounded.
  tables_.push_back({{},
                     groups_.size(),
                     contains(arguments, "@."),
                     contains(arguments, "S") ? rounding_.with(arguments) : SiunitxRounding()});
}

void LatexReader::end_table() {
  end_cell();
  writers_.pop_back();
  PaperTable table = std::move(tables_.back().table).finish();
  tables_.pop_back();
  // One column in a cell is only a way to break its lines.
  const auto has_one_column = [](const PaperTable::Row& row) { return row.back().column == 0; };
  if (table.rows.empty()) return;
  if (tables_.empty() || !std::ranges::all_of(table.rows, has_one_column))
    return document_.add_table(std::move(table));
  for (const auto& row : table.rows) {
    input_.spend(row.front().text.size());
    writers_.back().write(row.front().text);
    writers_.back().space();
  }
}

// One caption is for all of the float's tables. Several are paired with as many tables, in order.
void LatexReader::end_float() {
  const Float closed = std::move(floats_.back());
  floats_.pop_back();
  const std::size_t count = document_.tables.size() - closed.first_table;
  const bool shared = closed.captions.size() == 1 && count <= most_tables_for_a_caption;
  if (!shared && closed.captions.size() != count) return;
  for (std::size_t i = 0; i < count; ++i) {
    Text& own = document_.tables[closed.first_table + i].caption;
    if (own.empty()) own = closed.captions[shared ? 0 : i];
  }
}

void LatexReader::end_cell() {
  Text text = writers_.back().take();
  if (const std::string rounded = tables_.back().rounding.apply(text.str()); rounded != text.str())
    text = {rounded, {}, {{0, text.where()}}};
  tables_.back().table.end_cell(std::move(text));
}

// `r@{.}l` aligns numbers by cutting them at the point.
void LatexReader::next_cell(const TexToken& token) {
  if (!tables_.back().cuts_numbers) return end_cell();
  const Text whole = writers_.back().take();
  writers_.back().write(whole);
  input_.skip_spaces();
  if (!all_digits(whole.str()) || !all_digits(input_.peek().text)) return end_cell();
  write(".", token);
  tables_.back().table.span_columns(2, LatexTable::Spanned::left_out);
}

bool LatexReader::is_between_cells() const {
  return !tables_.empty() && tables_.back().depth == groups_.size();
}

void LatexReader::line_break(const TexToken& token) {
  static const RE2 length(R"(\s*-?[\d.]*\s*(?:pt|em|ex|mm|cm|in|\\\w+)\s*)");
  static const RE2 in_digest("[0-9a-f]{8}$");
  if (input_.peek().is("*")) input_.next();
  // A row may start with `[3]`, which is no length.
  if (const auto option = input_.optional_argument();
      option && !RE2::FullMatch(tex_spelling(*option), length)) {
    input_.put_back({TexToken::Kind::character, 0, token.file, token.line, "]"});
    input_.put_back(*option);
    input_.put_back({TexToken::Kind::character, 0, token.file, token.line, "["});
  }
  if (token.text == "\\" && is_between_cells()) {
    end_cell();
    return tables_.back().table.end_row();
  }
  const bool wraps_digest = RE2::PartialMatch(writers_.back().tail(8), in_digest);
  writers_.back().space('\n');
  if (!wraps_digest) end_paragraph();
}

void LatexReader::table_command(const TexToken& token) {
  static const RE2 count(R"((-?\d+))");
  static const RE2 columns(R"(\bc\s*=\s*(\d+))");
  static const RE2 rows(R"(\br\s*=\s*(\d+))");
  LatexTable stray;
  LatexTable& table = tables_.empty() ? stray : tables_.back().table;
  if (token.text == "hline") return table.add_rule();
  if (token.text.starts_with("end")) return table.end_head();
  const std::string options = input_.spelled_option();
  const std::string first = macros_.spelled_argument();
  if (token.text == "SetCell") {
    table.span_columns(latex_span(options, columns), LatexTable::Spanned::typed);
    table.span_rows(latex_span(options, rows));
  } else if (token.text == "multicolumn") {
    table.span_columns(latex_span(first, count), LatexTable::Spanned::left_out);
    input_.argument();
  } else {
    table.span_rows(latex_span(first, count));
    input_.optional_argument();
    input_.argument();
    input_.optional_argument();
  }
}

void LatexReader::caption(const TexToken& /*token*/) {
  input_.accept("*");
  input_.optional_argument();
  const bool repeats = !tables_.empty() && !floats_.empty() && !floats_.back().captions.empty();
  divert_argument([this, repeats](Text text) {
    if (text.empty()) return;
    if (!floats_.empty() && !repeats) floats_.back().captions.push_back(text);
    document_.paragraphs.push_back(std::move(text));
  });
}

void LatexReader::add_listing(const TexToken& token) {
  static const RE2 options(R"((?:\[[^\]:]*\])?(?:\{[\w+]*\})?[ \t\r]*\n)");
  re2::StringPiece code(token.text);
  RE2::Consume(&code, options);
  Where place = input_.where(token);
  place.line += std::count(token.text.data(), code.data(), '\n');
  end_paragraph();
  Text& listing = document_.listings.emplace_back();
  listing.move_to(place);
  listing.append({code.data(), code.size()});
}

}  // namespace kledger
