#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kledger {

/// Returns the runs of letters and digits in `text`, of any script, in lower case.
std::vector<std::string> search_words(std::string_view text);

/// As search_words(), and each short number joined to the word before it, so that "llama2" finds
/// "Llama-2".
std::vector<std::string> indexed_words(std::string_view text);

}  // namespace kledger
