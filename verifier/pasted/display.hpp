#pragma once

// How KernelIndex's pages print the numbers of a model.

#include <string>
#include <vector>

#include "ledger/json/json.hpp"

namespace kledger {

/// Returns `8.12 µs ±0.03 · median of 200`.
std::string primary_text(const Json& primary);

/// Returns `8.12 µs · n=200`.
std::string kernel_measurement_text(const Json& measurement);

/// Returns `8,840.42 tokens_s`.
std::string serving_measurement_text(const Json& measurement);

/// Returns `SOL 0.6161`, `1.66× reference`, `16/16 cases faster`, and then any other metric.
std::vector<std::string> source_metric_texts(Json metrics);

}  // namespace kledger
