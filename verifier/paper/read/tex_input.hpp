#pragma once

// The tokens that are still to be read, from files and from macros, and the ways to read arguments.

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "kledger/error.hpp"
#include "verifier/paper/read/document.hpp"
#include "verifier/paper/read/tex_lexer.hpp"

namespace kledger {

/// An argument never reaches past an `end` token, so one can be put back to fence off what follows.
class TexInput {
 public:
  TexInput();

  /// Returns the number by which tokens name a file.
  std::uint16_t add_file(std::string name);
  [[nodiscard]] Where where(const TexToken& token) const;
  [[nodiscard]] Error unreadable(std::string_view cause) const;  ///< At the last token read.

  /// Returns a copy that lives as long as this does, for tokens to point into.
  std::string_view keep(std::string text);

  /// Makes `text` the next thing to be read.
  void open(std::string_view text, std::uint16_t file, std::size_t line = 1,
            TexPercent percent = TexPercent::comment);
  void close_file();
  void close_all();
  [[nodiscard]] bool is_open(std::string_view name) const;
  void add_raw_environment(std::string name, TexToken::Kind kind);

  TexToken next();
  TexToken peek();
  void put_back(const TexToken& token);
  void put_back(const TexTokens& tokens);

  /// Counts work that is not a first reading. Throws once it is out of proportion to the input.
  void spend(std::size_t work);

  void skip_spaces();

  /// Reads `character` if it is next, after any space. Otherwise reads nothing, not even the space.
  bool accept(std::string_view character);

  /// One token, or the content of a group. It is empty if there is neither.
  TexTokens argument();
  std::optional<TexTokens> optional_argument(std::string_view open = "[",
                                             std::string_view close = "]");
  std::string spelled_option() { return tex_spelling(optional_argument().value_or(TexTokens{})); }

  /// Reads through the next `delimiter` outside braces. Reads nothing if the paragraph has none.
  std::optional<TexTokens> until(std::string_view delimiter);

  std::string integer();    ///< Reads the like of `=-100`.
  std::string dimension();  ///< Reads the like of `=1em plus 2pt`, and returns its first number.

 private:
  struct Source {
    TexLexer lexer;
    TexTokens waiting{};  // The last comes first.
  };

  TexToken next_after_space(std::optional<TexToken>& space);
  bool accept_word(std::string_view word);
  std::string digits(std::string_view allowed);

  std::vector<Source> sources_;  // Never empty.
  std::vector<std::string> files_;
  std::deque<std::string> kept_;
  TexRawEnvironments raw_;
  TexToken last_;
  std::size_t budget_ = 4'000'000;
};

}  // namespace kledger
