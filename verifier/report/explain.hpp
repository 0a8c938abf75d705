#pragma once

// The rules' conclusions in words.

#include <string>
#include <vector>

#include "ledger/rules/evidence.hpp"

namespace kledger {

std::string why_this_level(const Assessment& run);

/// What the next level lacks. Empty at the top.
std::vector<std::string> lacks_for_next_level(const Assessment& run);

/// A rerun's or a rank's reason code.
std::string_view explain_reason(std::string_view code);

}  // namespace kledger
