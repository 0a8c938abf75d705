#pragma once

#include <vector>

#include "ledger/json/schema.hpp"
#include "ledger/manifest/kind.hpp"

namespace kledger {

/// Rewrites authoring forms in place: durations become integer nanoseconds, and the lists under
/// `support` become sorted sets. Returns the durations that could not be read.
std::vector<Violation> normalise(Kind kind, Json& spec);

}  // namespace kledger
