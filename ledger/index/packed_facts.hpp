#pragma once

#include <string>
#include <string_view>

#include "ledger/manifest/facts.hpp"

namespace kledger {

/// Facts as the index keeps them, so that a level or a rank needs no manifest parsed.
std::string pack_facts(const Facts& facts);
Facts unpack_facts(std::string_view bytes);

}  // namespace kledger
