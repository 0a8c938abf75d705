#pragma once

// Measurements as a person would write them. The command line and citations keep KernelIndex's
// spelling, with which pasted pages are compared. static/records.js follows the same rules.

#include <string>

#include "ledger/manifest/facts.hpp"
#include "ledger/rules/rerun.hpp"

namespace kledger {

/// Gives "8,840 tokens/s" or "257.9 µs".
std::string readable_value(const Measurement& measured);

/// Gives a run's readable value, or its status if it measured nothing.
std::string readable_result(const Facts& run);

/// Gives the status of a run that has a value but did not succeed, and otherwise an empty text.
std::string readable_failure(const Facts& run);

/// Gives "8,840.42 tokens/s": up to three decimals, however large the value.
std::string detailed_value(const Measurement& measured);

/// Gives the unit in which the value is shown.
std::string readable_unit(const Measurement& measured);

/// Gives "mean latency" or "output token throughput".
std::string readable_metric(const Measurement& measured);

/// Gives "measured 9.05 ms, 153% above 3.58 ms", or "did not pass (incorrect result)".
std::string readable_disagreement(const Rerun& rerun, const Facts& original);

}  // namespace kledger
