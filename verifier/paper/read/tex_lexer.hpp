#pragma once

// Cuts TeX into tokens, as TeX does with LaTeX's usual category codes.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "verifier/paper/read/scan.hpp"

namespace kledger {

struct TexToken {
  enum class Kind : std::uint8_t {
    end,
    character,  ///< One character, which may be several bytes.
    space,      ///< A blank or a line break.
    command,    ///< `text` has no backslash. A blank line is `par`.
    open,
    close,
    special,  ///< One of `&~$#`.
    literal,  ///< Text to print as it is.
    listing,  ///< All that follows `\begin{verbatim}` or the like.
    file,     ///< All that follows `\begin{filecontents}`.
    comment,  ///< All that follows `\begin{comment}`.
  };

  Kind kind = Kind::end;
  std::uint8_t depth = 0;  ///< How many macros deep it was made.
  std::uint16_t file = 0;  ///< A number from TexInput::add_file().
  std::uint32_t line = 0;
  std::string_view text{};

  [[nodiscard]] bool is(std::string_view character) const {
    return text == character && (kind == Kind::character || kind == Kind::special);
  }
  [[nodiscard]] bool is_command(std::string_view name) const {
    return kind == Kind::command && text == name;
  }
};

using TexTokens = std::vector<TexToken>;

/// The environments whose content is not TeX, each with the kind of token that it becomes.
using TexRawEnvironments = std::map<std::string, TexToken::Kind, std::less<>>;

/// In a BibTeX field, a `%` that does not end its line is nearly always meant as itself.
enum class TexPercent : bool { comment, character };

/// The tokens point into `text`, which must outlive them.
class TexLexer {
 public:
  explicit TexLexer(std::string_view text, std::uint16_t file = 0, std::size_t line = 1,
                    TexPercent percent = TexPercent::comment)
      : rest_(text), file_(file), line_(static_cast<std::uint32_t>(line)), percent_(percent) {}

  TexToken next(const TexRawEnvironments& raw = {});
  [[nodiscard]] std::uint16_t file() const { return file_; }

 private:
  enum class State : std::uint8_t { line_start, skipping_blanks, in_line };

  std::string_view take(std::size_t count);
  [[nodiscard]] bool at_comment() const;
  TexToken control_sequence(TexToken token, const TexRawEnvironments& raw);
  std::optional<TexToken> inline_verbatim(TexToken token);
  std::optional<TexToken> raw_environment(TexToken token, const TexRawEnvironments& raw);

  std::string_view rest_;
  std::uint16_t file_;
  std::uint32_t line_;
  TexPercent percent_;
  State state_ = State::skipping_blanks;
  bool before_url_ = false;
  std::size_t url_braces_ = 0;  // While any is open, `%` starts no comment.
};

/// The tokens as source text, without their braces.
std::string tex_spelling(const TexTokens& tokens);

}  // namespace kledger
