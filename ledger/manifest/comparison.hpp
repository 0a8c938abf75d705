#pragma once

#include "ledger/manifest/facts.hpp"

namespace kledger {

/// Benchmark runs can be compared only if they share this key.
Digest comparison_key(const Facts& run, const Facts& workload);

/// What serving runs must share to be compared. Takes the `spec` of each manifest.
Json serving_cohort(const Json& run, const Json& model, const Json& workload);

/// Returns how many accelerators a serving run used, and 0 for any other run.
std::uint64_t accelerators_in(const Json& run);

}  // namespace kledger
