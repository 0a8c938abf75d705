#pragma once

#include "verifier/worker/result.hpp"

namespace kledger {

/// Reads what a harness of one's own prints:
///
///   {"samplesNs": [...]}   or   {"value": <in the original's unit>}   or   {"status":
///   "compile_error"}
///
/// with optional `hardware` and `software`, as in an environment. The samples are summed up by the
/// original's statistic. Throws `BAD_RESULT`.
Reading read_samples(const Job& job, const Json& printed, const std::string& observed_at,
                     const Assertions& asserted);

}  // namespace kledger
