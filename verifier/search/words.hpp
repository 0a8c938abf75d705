#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kledger {

/// Returns the runs of letters and digits in `text`, of any script, in lower case.
std::vector<std::string> search_words(std::string_view text);

/// Returns each word that ends in a letter joined to each of the next `reach` words, so that
/// "llama2" finds "Llama-2", and "gptoss" finds "gpt-oss".
std::vector<std::string> joined_words(const std::vector<std::string>& words, std::size_t reach = 1);

/// People leave a word out of a product's name, as in "rtx6000" for "RTX PRO 6000".
constexpr std::size_t reach_in_hardware = 2;

struct AskedWords {
  std::vector<std::string> all;    ///< A word such as "on" is left out unless there is no other.
  std::vector<std::string> whole;  ///< "m=16" is the one word "m16", and must not find "m160".
};

/// Returns the distinct words that a search for `text` asks for.
AskedWords words_asked_for(std::string_view text);

/// Returns what stands for an external id in the index. No word is a part of it.
std::string id_term(std::string_view id);

/// As id_term(), for the digits of a serving run's cohort key, or the first of them.
std::string cohort_term(std::string_view hex);

}  // namespace kledger
