#pragma once

// Upstream's retractions and supersessions that wait for a maintainer, one JSON object on each
// line. `import` writes the file, and reads it as it reads any other input.

#include <string>
#include <vector>

#include "ledger/intake/inputs.hpp"

namespace kledger {

/// Each of `corrections` must be a retraction or a supersession, and not both.
std::string write_corrections(const std::vector<Correction>& corrections);

/// Reads an object that has a `correction`. Throws `BAD_JSON`.
Correction read_correction(const Json& line, const Place& place);

}  // namespace kledger
