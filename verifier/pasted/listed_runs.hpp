#pragma once

// KernelIndex's replies to a search or a comparison, which list runs without their manifests.

#include "verifier/pasted/pasted.hpp"

namespace kledger {

bool lists_runs(std::string_view text);

/// Checks the fields of each row that has a `runId`.
Pasted check_listed_runs(std::string_view text, const std::string& label, const Oracle& ask);

}  // namespace kledger
