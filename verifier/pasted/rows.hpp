#pragma once

// Lets pasted manifests and the prose around them share one report.

#include "verifier/pasted/pasted.hpp"

namespace kledger {

/// Returns what is left of `text` around its manifests, on the same lines. A YAML comment is prose
/// too.
std::string prose_around(std::string_view text, const std::vector<std::string_view>& manifests);

Checked row_for(const PastedRecord& pasted, const std::string& file);

}  // namespace kledger
