#pragma once

// Measurements as a person would write them. Measurement::display() keeps KernelIndex's spelling,
// which JSON has. The pages' records.js follows the same rules.

#include <string>
#include <string_view>

#include "ledger/manifest/facts.hpp"
#include "ledger/rules/rerun.hpp"

namespace kledger {

/// JavaScript's `toLocaleString("en-US")`, which rounds the shortest decimal form to three places.
std::string with_thousands(double value);

/// Turns `incorrect_result` into "incorrect result".
std::string readable_name(std::string_view name);

/// Gives "m=128", for an axis or any other setting.
std::string readable_setting(std::string_view name, const Json& value);

/// Gives "m=104, n=8".
std::string readable_axes(const Json& axes);

/// Gives "8,840 tokens/s", "847.2 tokens/s" or "257.9 µs".
std::string readable_value(const Measurement& measured);

/// Gives a run's readable value, or its status if it measured nothing.
std::string readable_result(const Facts& run);

bool has_failed(const Facts& run);

/// As readable_result(), with detailed_value().
std::string detailed_result(const Facts& run);

/// Gives the status of a run that has a value but did not succeed, and otherwise an empty text.
std::string readable_failure(const Facts& run);

/// Gives "8,840.42 tokens/s": up to three decimals, however large the value.
std::string detailed_value(const Measurement& measured);

/// Gives the unit in which the value is shown.
std::string readable_unit(const Measurement& measured);

/// Gives the metric without its statistic or unit.
std::string metric_in_words(const Measurement& measured);

/// Gives "mean latency" or "output token throughput".
std::string readable_metric(const Measurement& measured);

/// Gives "measured 9.05 ms, 153% above 3.58 ms", or "did not pass (incorrect result)".
std::string readable_disagreement(const Rerun& rerun, const Facts& original);

}  // namespace kledger
