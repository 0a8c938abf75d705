#include "verifier/search/words.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <locale>
#include <set>
#include <utility>

#include <utf8.h>

#include "ledger/base/text.hpp"

namespace kledger {
namespace {

constexpr std::array<std::string_view, 9> filler_words{"and", "at", "by",  "for", "in",
                                                       "of",  "on", "the", "with"};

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

std::vector<std::string> joined_words(const std::vector<std::string>& words, std::size_t reach) {
  std::vector<std::string> joined;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (is_digit(words[i].back())) continue;
    for (std::size_t next = i + 1; next <= i + reach && next < words.size(); ++next)
      joined.push_back(words[i] + words[next]);
  }
  return joined;
}

AskedWords words_asked_for(std::string_view text) {
  std::vector<std::string> all;
  std::vector<std::string> sizes;
  bool follows_a_name = false;
  for (const std::string_view part : split(text, '=')) {
    const std::vector<std::string> found = search_words(part);
    const bool is_value = follows_a_name && !found.empty();
    if (is_value) all.back() += found.front();
    if (is_value && all_digits(found.front())) sizes.push_back(all.back());
    all.insert(all.end(), found.begin() + (is_value ? 1 : 0), found.end());
    follows_a_name = !found.empty() && !is_digit(found.back().back());
  }
  std::set<std::string> asked(all.begin(), all.end());
  for (const std::string_view filler : filler_words) asked.erase(std::string(filler));
  if (asked.empty()) asked.insert(all.begin(), all.end());
  return {{asked.begin(), asked.end()}, std::move(sizes)};
}

std::string id_term(std::string_view id) {
  return '/' + join(search_words(id), "/");
}

std::string cohort_term(std::string_view hex) {
  return ':' + std::string(hex);
}

}  // namespace kledger
