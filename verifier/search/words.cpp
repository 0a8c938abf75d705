#include "verifier/search/words.hpp"

#include <algorithm>
#include <iterator>
#include <locale>
#include <utility>

#include <utf8.h>

#include "ledger/base/text.hpp"

namespace kledger {
namespace {

constexpr std::size_t longest_joined_number = 4;

// Returns a letter or digit in lower case, and 0 for any other character.
char32_t folded_letter(char32_t c) {
  static const std::locale unicode(std::locale::classic(), "C.UTF-8", std::locale::ctype);
  static const auto& letters = std::use_facet<std::ctype<wchar_t>>(unicode);
  const auto wide = static_cast<wchar_t>(c);
  return letters.is(std::ctype_base::alnum, wide) ? letters.tolower(wide) : 0;
}

}  // namespace

std::vector<std::string> search_words(std::string_view text) {
  const std::string valid = utf8::replace_invalid(std::string(text) + ' ');
  std::vector<std::string> found;
  std::string word;
  for (auto at = valid.begin(); at != valid.end();) {
    if (const char32_t letter = folded_letter(utf8::unchecked::next(at)); letter != 0) {
      utf8::unchecked::append(letter, std::back_inserter(word));
    } else if (!word.empty()) {
      found.push_back(std::exchange(word, {}));
    }
  }
  return found;
}

std::vector<std::string> indexed_words(std::string_view text) {
  std::vector<std::string> found = search_words(text);
  for (std::size_t i = 1, count = found.size(); i < count; ++i) {
    if (is_digit(found[i].front()) && found[i].size() <= longest_joined_number &&
        std::ranges::all_of(found[i - 1], is_lower))
      found.push_back(found[i - 1] + found[i]);
  }
  return found;
}

}  // namespace kledger
