// The commands that define macros and environments.

#include <algorithm>

#include "ledger/base/text.hpp"
#include "verifier/paper/read/tex_macros.hpp"

namespace kledger {

bool TexMacros::read_definition(const TexToken& command) {
  const std::string_view verb = command.text;
  const Overrides overrides = verb.starts_with("provide") || verb.starts_with("Provide")
                                  ? Overrides::nothing
                              : verb == "newcommand" ? Overrides::everything
                                                     : Overrides::macros;
  if (is_listed(verb,
                "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd "
                "DeclareMathOperator")) {
    const std::string name = defined_name();
    define(name, {latex_parameters(), input_.argument()}, overrides);
  } else if (is_listed(verb,
                       "NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand "
                       "DeclareDocumentCommand")) {
    const std::string name = defined_name();
    define(name, {xparse_parameters(), input_.argument()}, overrides);
  } else if (verb == "DeclareSIUnit") {
    input_.optional_argument();
    const std::string name = defined_name();
    define(name, {{}, input_.argument()}, overrides);
  } else if (is_listed(verb, "def gdef edef xdef")) {
    read_def();
  } else if (verb == "urldef") {
    const std::string name = defined_name();
    input_.argument();
    define(name, {{}, input_.argument()}, overrides);
  } else if (verb == "let") {
    read_let();
  } else if (is_listed(verb, "newenvironment renewenvironment")) {
    read_environment_definition();
  } else if (verb == "newif") {
    // A package may set its flag by an option, which we do not see.
    if (const std::string name = defined_name(); name.starts_with("if"))
      flags_[name.substr(2)] = in_package_ ? Truth::unknown : Truth::no;
  } else if (verb == "excludecomment") {
    input_.add_raw_environment(defined_name(), TexToken::Kind::comment);
  } else if (is_listed(verb, "lstnewenvironment newtcblisting DefineVerbatimEnvironment")) {
    input_.optional_argument();
    input_.add_raw_environment(defined_name(), TexToken::Kind::listing);
    latex_parameters();
    input_.argument();
    if (verb != "newtcblisting") input_.argument();
  } else {
    return false;
  }
  return true;
}

std::string TexMacros::defined_name() {
  input_.accept("*");
  const std::string spelling = tex_spelling(input_.argument());
  std::string_view name = trim(spelling);
  consume(name, "\\");
  return std::string(name);
}

void TexMacros::define(const std::string& name, TexMacro macro, Overrides overrides) {
  // LaTeX's internals set type, and we would make only noise of them.
  const bool internal = std::ranges::any_of(macro.body, [](const TexToken& token) {
    return token.kind == TexToken::Kind::command && token.text != "@" && contains(token.text, "@");
  });
  if (internal && (in_package_ || is_defined(name))) return;
  if (overrides == Overrides::nothing && is_defined(name)) return;
  if (overrides != Overrides::everything &&
      (is_primitive_(name) || (in_package_ && builtin_tex_macros().contains(name))))
    return;
  defined_[name] = std::make_shared<TexMacro>(std::move(macro));
}

// Reads `[2][default]`.
std::vector<TexParameter> TexMacros::latex_parameters() {
  const std::string count = input_.spelled_option();
  std::vector<TexParameter> parameters(
      std::min<std::uint64_t>(parse_decimal(trim(count)).value_or(0), 9),
      {TexParameter::Kind::required});
  if (auto fallback = input_.optional_argument(); fallback && !parameters.empty())
    parameters.front() = {TexParameter::Kind::optional, std::move(*fallback)};
  return parameters;
}

// Reads `{s O{default} m}`.
std::vector<TexParameter> TexMacros::xparse_parameters() {
  const TexTokens letters = input_.argument();
  input_.put_back(TexToken{});
  input_.put_back(letters);
  std::vector<TexParameter> parameters;
  for (TexToken type = input_.next(); type.kind != TexToken::Kind::end; type = input_.next()) {
    if (type.is("m") || type.is("v")) parameters.push_back({TexParameter::Kind::required});
    if (type.is("s")) parameters.push_back({TexParameter::Kind::star});
    if (type.is("o")) parameters.push_back({TexParameter::Kind::optional});
    if (type.is("O")) parameters.push_back({TexParameter::Kind::optional, input_.argument()});
  }
  return parameters;
}

void TexMacros::read_def() {
  using enum TexParameter::Kind;
  const std::string name = defined_name();
  const auto pattern = input_.until("{");
  if (!pattern) return;
  input_.put_back({TexToken::Kind::open, 0, 0, 0, "{"});
  std::vector<TexParameter> parameters;
  for (std::size_t i = 0; i < pattern->size(); ++i) {
    const TexToken& item = (*pattern)[i];
    if (item.is("#")) {
      parameters.push_back({required});
      ++i;
    } else if (!parameters.empty() && parameters.back().kind == required) {
      parameters.back() = {delimited, {item}};
    } else {
      parameters.push_back({token, {item}});
    }
  }
  define(name, {std::move(parameters), input_.argument()}, Overrides::macros);
}

void TexMacros::read_let() {
  const std::string name = defined_name();
  input_.accept("=");
  input_.skip_spaces();
  if (input_.peek().kind == TexToken::Kind::end) return;
  const TexToken meaning = input_.next();
  if (in_package_ || is_primitive_(name)) return;
  if (name.starts_with("if") && is_listed(meaning.text, "iftrue iffalse")) {
    flags_[name.substr(2)] = meaning.text == "iftrue" ? Truth::yes : Truth::no;
  } else if (meaning.kind != TexToken::Kind::command || is_primitive_(meaning.text)) {
    define(name, {{}, {meaning}}, Overrides::macros);
  } else if (auto macro = find(meaning.text)) {
    defined_[name] = std::move(macro);
  } else {
    defined_.erase(name);
  }
}

void TexMacros::read_environment_definition() {
  const std::string name = defined_name();
  TexMacro begin{latex_parameters(), input_.argument()};
  TexMacro end{{}, input_.argument()};
  if (in_package_) return;
  defined_["begin " + name] = std::make_shared<TexMacro>(std::move(begin));
  defined_["end " + name] = std::make_shared<TexMacro>(std::move(end));
}

}  // namespace kledger
