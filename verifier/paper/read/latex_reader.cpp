#include "verifier/paper/read/latex_reader.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <re2/re2.h>

#include "ledger/base/text.hpp"
#include "verifier/paper/read/tex_units.hpp"

namespace kledger {
namespace {

constexpr std::size_t deepest_latex_group = 255;  // As in TeX.

}  // namespace

LatexReader::Command LatexReader::find_command(std::string_view name) {
  static const auto commands = [] {
    const std::initializer_list<std::pair<std::string_view, Command>> rows = {
        {"par", &LatexReader::par},
        {"next@argument", &LatexReader::next_argument},
        {"part chapter section subsection subsubsection paragraph subparagraph",
         &LatexReader::heading},
        {",", &LatexReader::thin_space},
        {"hspace hskip kern mkern", &LatexReader::measured_space},
        {"xspace", &LatexReader::xspace},
        {"num si sisetup", &LatexReader::quantity},
        {"nocite", &LatexReader::nocite},
        {"bibitem", &LatexReader::bibitem},
        {"footnote footnotemark footnotetext", &LatexReader::footnote},
        {"url href", &LatexReader::url},
        {"begin", &LatexReader::begin},
        {"end", &LatexReader::end},
        {"\\ newline", &LatexReader::line_break},
        {"hline multicolumn multirow SetCell endhead endfirsthead", &LatexReader::table_command},
        {"caption", &LatexReader::caption},
        {"documentclass documentstyle", &LatexReader::document_class},
        {"endinput", &LatexReader::end_input},
        {"input input@optional subfile import subimport inputfrom subinputfrom includefrom "
         "subincludefrom",
         &LatexReader::input},
        {"usepackage RequirePackage", &LatexReader::use_package},
        {"bibliography addbibresource addglobalbib printbibliography", &LatexReader::bibliography},
    };
    std::map<std::string_view, Command> table{{" ", &LatexReader::blank}};
    for (const auto& [names, command] : rows) {
      for (const std::string_view each : words(names)) table.emplace(each, command);
    }
    return table;
  }();
  if (const auto found = commands.find(name); found != commands.end()) return found->second;
  return is_citation(name) ? &LatexReader::cite : nullptr;
}

// A paper's own `\mycite` is a macro like any other.
bool LatexReader::is_primitive(std::string_view name) {
  if (is_citation(name)) return is_listed(name, "cite citep citet parencite textcite autocite");
  return find_command(name) != nullptr;
}

void LatexReader::read_to_end() {
  using enum TexToken::Kind;
  while (!finished_) {
    const TexToken token = macros_.next();
    if (token.kind == TexToken::Kind::end) return;
    if (token.kind == character || token.kind == special) read_character(token);
    if (token.kind == literal) write(token.text, token);
    if (token.kind == space) writers_.back().space(token.text.front());
    if (token.kind == command) read_command(token);
    if (token.kind == open) open_group("");
    if (token.kind == close) close_group("");
    if (token.kind == listing) add_listing(token);
    if (token.kind == file) add_file_contents(token);
  }
}

void LatexReader::read_character(const TexToken& token) {
  const auto repeats = [&] { return input_.peek().is(token.text) && input_.next().is(token.text); };
  if (token.is("$")) return;
  if (token.is("~")) return blank(token);
  if (token.is("&") && is_between_cells()) return next_cell(token);
  if (token.is("-") && repeats()) return write(repeats() ? "—" : "-", token);
  if (token.is("`") && repeats()) return write("“", token);
  if (token.is("'") && repeats()) return write("”", token);
  write(token.text, token);
}

void LatexReader::read_command(const TexToken& token) {
  if (const Command command = find_command(token.text)) return (this->*command)(token);
  if (tex_accented(token.text, ""))
    return write(*tex_accented(token.text, macros_.spelled_argument()), token);
  if (const auto unit = siunitx_symbol(token.text)) return write(*unit, token);
  if (!contains(token.text, "@")) read_unknown_command(token);
}

// With arguments, it most likely styles them. Without, it may print anything, so its name stays:
// `12.6\mymicro s` must not become twelve seconds.
void LatexReader::read_unknown_command(const TexToken& token) {
  if (input_.peek().is("*")) input_.next();
  if (input_.peek().is("[")) input_.put_back(citing_option());
  if (input_.peek().kind == TexToken::Kind::open) {
    const TexToken brace = input_.next();
    const bool is_empty = input_.peek().kind == TexToken::Kind::close;
    input_.put_back(brace);
    if (!is_empty) return next_argument(token);
  }
  write(tex_spelling({token}), token);
  writers_.back().space();
}

// Two arguments must not run together into one number.
void LatexReader::separate_next_argument() {
  if (input_.peek().kind != TexToken::Kind::open) return;
  writers_.back().space();
  input_.put_back({TexToken::Kind::command, 0, 0, 0, "next@argument"});
}

void LatexReader::next_argument(const TexToken& /*token*/) {
  open_argument([this] { separate_next_argument(); });
}

void LatexReader::write(std::string_view characters, const TexToken& place) {
  writers_.back().write(characters, input_.where(place));
}

void LatexReader::end_paragraph() {
  if (writers_.size() > 1 || bibitem_key_) return writers_.back().space();
  Text text = writers_.back().take();
  if (text.empty()) return;
  const bool cites = std::ranges::count(text.marks(), Mark::Kind::citation, &Mark::kind) > 0;
  if (open_pictures_ > 0) {
    document_.listings.push_back(std::move(text));
  } else if (cites || preamble_start_) {
    // A `[key]` at its start is no label of a reference.
    document_.paragraphs.push_back(std::move(text));
  } else {
    document_.add_paragraph(std::move(text));
  }
}

void LatexReader::open_group(std::string environment, std::function<void()> on_close) {
  if (groups_.size() >= deepest_latex_group)
    throw input_.unreadable(fmt::format("more than {} groups are open", deepest_latex_group));
  groups_.push_back({std::move(environment), std::move(on_close)});
}

// Closes what was left open inside it too. A stray end is ignored.
void LatexReader::close_group(std::string_view environment) {
  for (std::size_t depth = groups_.size(); depth-- > 0;) {
    if (groups_[depth].environment == environment) return close_groups_to(depth);
  }
}

void LatexReader::close_groups_to(std::size_t depth) {
  while (groups_.size() > depth) {
    const Group group = std::move(groups_.back());
    groups_.pop_back();
    if (group.on_close) group.on_close();
  }
}

// Lets the next argument be read as text, and then calls `on_close`.
void LatexReader::open_argument(std::function<void()> on_close) {
  if (!input_.accept("{")) {
    TexTokens argument = input_.argument();
    argument.push_back({TexToken::Kind::close, 0, 0, 0, "}"});
    input_.put_back(argument);
  }
  open_group("", std::move(on_close));
}

// Reads the next argument into a text of its own.
void LatexReader::divert_argument(std::function<void(Text)> receive) {
  open_argument([this, receive = std::move(receive)] {
    Text text = writers_.back().take();
    writers_.pop_back();
    receive(std::move(text));
  });
  writers_.emplace_back();
}

void LatexReader::par(const TexToken& /*token*/) {
  end_paragraph();
}

void LatexReader::heading(const TexToken& /*token*/) {
  input_.accept("*");
  input_.optional_argument();
  end_bibitem();
  footnotes_without_text_.clear();
  divert_argument([this](Text text) {
    if (!text.empty()) document_.add_heading(std::move(text));
  });
}

void LatexReader::blank(const TexToken& /*token*/) {
  writers_.back().space();
}

// Between digits it groups them: `8\,840` is 8,840, and `0.123\,456` is 0.123456.
void LatexReader::thin_space(const TexToken& token) {
  static const RE2 whole(R"((?:^|[^\pL\d.])\d{1,3}$)");
  static const RE2 fraction(R"(\d\.(?:\d{3})+$)");
  TexTokens digits;
  while (digits.size() < 4 && input_.peek().kind == TexToken::Kind::character &&
         all_digits(input_.peek().text))
    digits.push_back(input_.next());
  input_.put_back(digits);
  const std::string before(writers_.back().tail(16));
  if (!digits.empty() && RE2::PartialMatch(before, fraction)) return;
  if (digits.size() == 3 && RE2::PartialMatch(before, whole)) return write(",", token);
  // The prefix of `$\mu$\,s` stays with its unit.
  if (!before.ends_with("µ")) blank(token);
}

// A space of no width only allows a break.
void LatexReader::measured_space(const TexToken& token) {
  static const RE2 no_width(R"(-|[0.]+(?:[^\d.]|$)|\\z@)");
  if (token.text == "hspace") input_.accept("*");
  const std::string width =
      token.text == "hspace" ? macros_.spelled_argument() : input_.dimension();
  re2::StringPiece rest(width);
  if (!width.empty() && !RE2::Consume(&rest, no_width)) blank(token);
}

void LatexReader::xspace(const TexToken& token) {
  const TexToken next = input_.peek();
  if (next.kind == TexToken::Kind::close || next.kind == TexToken::Kind::open) return;
  if (next.kind != TexToken::Kind::character || !contains(",.'/?;:!-)", next.text)) blank(token);
}

void LatexReader::quantity(const TexToken& token) {
  const std::string options = input_.spelled_option();
  const TexTokens argument = macros_.expanded_argument();
  if (token.text == "sisetup") rounding_ = rounding_.with(tex_spelling(argument));
  if (token.text == "si") write(siunitx_unit(argument), token);
  if (token.text == "num") write(rounding_.with(options).apply(siunitx_number(argument)), token);
}

}  // namespace kledger
