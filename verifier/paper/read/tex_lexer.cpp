#include "verifier/paper/read/tex_lexer.hpp"

#include <algorithm>
#include <utility>

#include <re2/re2.h>

#include "ledger/base/text.hpp"

namespace kledger {
namespace {

constexpr std::string_view tex_url_commands = "url href path nolinkurl doi burl";
constexpr std::string_view tex_verb_commands = "verb Verb lstinline mintinline url path";

// `@` counts everywhere, which spares us `\makeatletter`.
bool is_tex_letter(char c) {
  return is_lower(c) || is_upper(c) || c == '@';
}

std::size_t tex_character_size(std::string_view text) {
  std::size_t size = 1;
  while (size < text.size() && (text[size] & 0xc0) == 0x80) ++size;
  return size;
}

}  // namespace

std::string_view TexLexer::take(std::size_t count) {
  const std::string_view taken = rest_.substr(0, count);
  line_ += static_cast<std::uint32_t>(std::ranges::count(taken, '\n'));
  rest_.remove_prefix(taken.size());
  return taken;
}

bool TexLexer::at_comment() const {
  if (rest_.starts_with("%\n") || rest_.starts_with("%\r\n")) return true;
  return rest_.starts_with('%') && percent_ == TexPercent::comment && url_braces_ == 0;
}

TexToken TexLexer::next(const TexRawEnvironments& raw) {
  using enum TexToken::Kind;
  while (!rest_.empty()) {
    const auto token = [&, line = line_](TexToken::Kind kind, std::string_view text) {
      return TexToken{kind, 0, file_, line, text};
    };
    const char first = rest_.front();
    if (at_comment()) {
      take(rest_.find('\n'));
      take(1);
      state_ = State::line_start;
    } else if (first == '\n') {
      take(1);
      const State before = std::exchange(state_, State::line_start);
      if (before == State::in_line) return token(space, "\n");
      if (before == State::line_start) {
        url_braces_ = 0;
        return token(command, "par");
      }
    } else if (is_space(first)) {
      take(1);
      if (state_ != State::in_line || first == '\r') continue;
      state_ = State::skipping_blanks;
      return token(space, " ");
    } else {
      state_ = State::in_line;
      const bool starts_url = std::exchange(before_url_, false);
      if (first == '\\') return control_sequence(token(command, ""), raw);
      if (first == '{' && (starts_url || url_braces_ > 0)) ++url_braces_;
      if (first == '}' && url_braces_ > 0) --url_braces_;
      if (first == '{' || first == '}') return token(first == '{' ? open : close, take(1));
      if (first == '&' || first == '~' || first == '$' || first == '#')
        return token(special, take(1));
      return token(character, take(tex_character_size(rest_)));
    }
  }
  return {end, 0, file_, line_};
}

TexToken TexLexer::control_sequence(TexToken token, const TexRawEnvironments& raw) {
  take(1);
  if (rest_.empty() || is_space(rest_.front())) {
    state_ = State::skipping_blanks;
    token.text = " ";
    return token;
  }
  const auto letters = std::ranges::find_if_not(rest_, is_tex_letter) - rest_.begin();
  token.text = take(letters > 0 ? letters : tex_character_size(rest_));
  if (letters == 0 || token.text == "@") return token;
  if (token.text == "begin") {
    if (const auto whole = raw_environment(token, raw)) return *whole;
  }
  if (is_listed(token.text, tex_verb_commands)) {
    if (const auto whole = inline_verbatim(token)) return *whole;
    before_url_ = true;
  }
  before_url_ = before_url_ || is_listed(token.text, tex_url_commands);
  state_ = State::skipping_blanks;
  return token;
}

// Reads the `|...|` form. The form with braces is left as tokens, since it may hold a parameter.
std::optional<TexToken> TexLexer::inline_verbatim(TexToken token) {
  static const RE2 opening(R"(\*?(?:\[[^\]\n]{0,200}\])?([|!+/"'=@$#~^:;?%&.-]))");
  static const RE2 minted_opening(R"((?:\[[^\]\n]{0,200}\])?\{[\w+]{1,30}\}([|!+/"'=@$#~^]))");
  static const RE2 url_opening(R"(([|!+"]))");
  const bool is_url = is_listed(token.text, tex_url_commands);
  const RE2& pattern = is_url ? url_opening : token.text == "mintinline" ? minted_opening : opening;
  re2::StringPiece after(rest_);
  std::string closers;
  if (!RE2::Consume(&after, pattern, &closers)) return std::nullopt;
  take(rest_.size() - after.size());
  token.kind = TexToken::Kind::literal;
  token.text = take(rest_.find_first_of(closers + '\n'));
  if (!rest_.starts_with('\n')) take(1);
  return token;
}

std::optional<TexToken> TexLexer::raw_environment(TexToken token, const TexRawEnvironments& raw) {
  const std::size_t brace = rest_.substr(0, 64).find('}');
  if (!rest_.starts_with('{') || brace == std::string_view::npos) return std::nullopt;
  const auto found = raw.find(rest_.substr(1, brace - 1));
  if (found == raw.end()) return std::nullopt;
  take(brace + 1);
  const std::string closing = "\\end{" + found->first + "}";
  token.text = take(rest_.find(closing));
  // One that never ends is kept as a listing, so that no citation after it is lost.
  token.kind = rest_.empty() ? TexToken::Kind::listing : found->second;
  take(closing.size());
  return token;
}

std::string tex_spelling(const TexTokens& tokens) {
  std::string text;
  for (const TexToken& token : tokens) {
    if (token.kind == TexToken::Kind::command) text += '\\';
    if (token.kind != TexToken::Kind::open && token.kind != TexToken::Kind::close)
      text += token.text;
  }
  return text;
}

}  // namespace kledger
