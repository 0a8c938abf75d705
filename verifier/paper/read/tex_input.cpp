#include "verifier/paper/read/tex_input.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"

namespace kledger {
namespace {

constexpr std::size_t most_tex_files = 4096;
constexpr std::size_t most_open_tex_files = 32;
constexpr std::size_t tex_work_for_each_byte = 4;

}  // namespace

TexInput::TexInput() : sources_{{TexLexer("")}}, files_{""} {
  for (const auto name : words("verbatim verbatim* Verbatim BVerbatim LVerbatim spverbatim "
                               "lstlisting minted tcblisting"))
    raw_.emplace(name, TexToken::Kind::listing);
  for (const auto name : words("comment CCSXML")) raw_.emplace(name, TexToken::Kind::comment);
  for (const auto name : words("filecontents filecontents*"))
    raw_.emplace(name, TexToken::Kind::file);
}

std::uint16_t TexInput::add_file(std::string name) {
  if (files_.size() > most_tex_files)
    throw unreadable(fmt::format("it reads more than {} files", most_tex_files));
  files_.push_back(std::move(name));
  return static_cast<std::uint16_t>(files_.size() - 1);
}

Where TexInput::where(const TexToken& token) const {
  return {files_[token.file], token.line};
}

Error TexInput::unreadable(std::string_view cause) const {
  return uncheckable(code::unreadable, "{}: {}", printable(where(last_).str()), cause);
}

std::string_view TexInput::keep(std::string text) {
  return kept_.emplace_back(std::move(text));
}

void TexInput::open(std::string_view text, std::uint16_t file, std::size_t line,
                    TexPercent percent) {
  if (sources_.size() > most_open_tex_files)
    throw unreadable(fmt::format("files are nested more than {} deep", most_open_tex_files));
  budget_ += text.size() * tex_work_for_each_byte;
  sources_.push_back({TexLexer(text, file, line, percent)});
}

void TexInput::close_file() {
  if (sources_.size() > 1) sources_.pop_back();
}

void TexInput::close_all() {
  sources_ = {{TexLexer("")}};
}

bool TexInput::is_open(std::string_view name) const {
  return std::ranges::any_of(
      sources_, [&](const Source& source) { return files_[source.lexer.file()] == name; });
}

void TexInput::add_raw_environment(std::string name, TexToken::Kind kind) {
  raw_[std::move(name)] = kind;
}

TexToken TexInput::next() {
  while (sources_.back().waiting.empty()) {
    const TexToken token = sources_.back().lexer.next(raw_);
    if (token.kind != TexToken::Kind::end) return last_ = token;
    if (sources_.size() == 1) return token;
    sources_.pop_back();
  }
  const TexToken token = sources_.back().waiting.back();
  sources_.back().waiting.pop_back();
  return token;
}

TexToken TexInput::peek() {
  const TexToken token = next();
  put_back(token);
  return token;
}

void TexInput::put_back(const TexToken& token) {
  sources_.back().waiting.push_back(token);
}

void TexInput::put_back(const TexTokens& tokens) {
  for (const TexToken& token : tokens) spend(1 + token.text.size() / 4);
  TexTokens& waiting = sources_.back().waiting;
  waiting.insert(waiting.end(), tokens.rbegin(), tokens.rend());
}

void TexInput::spend(std::size_t work) {
  if (work > budget_) throw unreadable("its macros or unclosed arguments take too long to read");
  budget_ -= work;
}

void TexInput::skip_spaces() {
  while (peek().kind == TexToken::Kind::space) next();
}

TexToken TexInput::next_after_space(std::optional<TexToken>& space) {
  while (peek().kind == TexToken::Kind::space) space = next();
  return next();
}

bool TexInput::accept(std::string_view character) {
  std::optional<TexToken> space;
  const TexToken token = next_after_space(space);
  if (token.text == character && token.kind != TexToken::Kind::command &&
      token.kind != TexToken::Kind::literal)
    return true;
  put_back(token);
  if (space) put_back(*space);
  return false;
}

TexTokens TexInput::argument() {
  using enum TexToken::Kind;
  skip_spaces();
  if (peek().kind == end || peek().kind == close) return {};
  const TexToken first = next();
  if (first.kind != TexToken::Kind::open) return {first};
  TexTokens tokens;
  for (std::size_t braces = 1; peek().kind != end;) {
    const TexToken token = next();
    if (token.kind == TexToken::Kind::open) ++braces;
    if (token.kind == close && --braces == 0) return tokens;
    tokens.push_back(token);
  }
  // What follows a brace that is never closed is still read as text.
  put_back(tokens);
  return {};
}

std::optional<TexTokens> TexInput::optional_argument(std::string_view open,
                                                     std::string_view close) {
  std::optional<TexToken> space;
  const TexToken first = next_after_space(space);
  if (first.is(open)) {
    if (auto tokens = until(close)) return tokens;
  }
  put_back(first);
  if (space) put_back(*space);
  return std::nullopt;
}

std::optional<TexTokens> TexInput::until(std::string_view delimiter) {
  using enum TexToken::Kind;
  TexTokens tokens;
  for (std::size_t braces = 0;;) {
    const TexToken token = next();
    if (braces == 0 && token.kind != end && token.text == delimiter) return tokens;
    tokens.push_back(token);
    if (token.kind == TexToken::Kind::open) ++braces;
    if (token.kind == end || (braces == 0 && (token.kind == close || token.is_command("par"))))
      break;
    if (token.kind == close) --braces;
  }
  put_back(tokens);
  return std::nullopt;
}

bool TexInput::accept_word(std::string_view word) {
  TexTokens read;
  for (const char& letter : word) {
    read.push_back(next());
    if (!read.back().is({&letter, 1})) {
      for (; !read.empty(); read.pop_back()) put_back(read.back());
      return false;
    }
  }
  skip_spaces();
  return true;
}

std::string TexInput::digits(std::string_view allowed) {
  accept("=");
  skip_spaces();
  std::string number = accept("-") ? "-" : "";
  while (peek().kind == TexToken::Kind::character && contains(allowed, peek().text))
    number += next().text;
  skip_spaces();
  return number;
}

std::string TexInput::integer() {
  std::string number = digits("0123456789");
  if (number.size() <= 1 && !all_digits(number) && peek().kind == TexToken::Kind::command) next();
  return number;
}

std::string TexInput::dimension() {
  static const RE2 length_name(".*(?:width|height|skip|sep|indent|size|@)");
  static const auto units = words("pt em ex cm mm in bp pc sp mu filll fill fil");
  std::optional<std::string> first;
  do {
    const std::string number = digits("0123456789.");
    if (!first) first = number;
    const TexToken unit = peek();
    if (unit.kind == TexToken::Kind::command && RE2::FullMatch(unit.text, length_name)) {
      next();
    } else if (number.empty() ||
               std::ranges::none_of(units, [&](auto name) { return accept_word(name); })) {
      break;
    }
  } while (accept_word("plus") || accept_word("minus"));
  return *first;
}

}  // namespace kledger
