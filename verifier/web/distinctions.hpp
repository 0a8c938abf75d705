#pragma once

// What the rows and bars of a page show so that no two are alike.

#include <span>
#include <string>
#include <vector>

#include "verifier/verdict/verdict.hpp"

namespace kledger {

/// Returns "name=value" for each value within `settings`.
std::vector<std::string> settings_in(const Json& settings);

/// Returns a short label for each of some runs of one group. No two are alike.
std::vector<std::string> labels_in_group(const View& log, std::span<const Summary> runs);

/// Returns what tells apart groups whose shapes, workloads' titles, protocols and hardware are
/// alike, given one run of each. Each line ends with the start of the comparison key.
std::vector<std::string> details_of_groups(const View& log, std::span<const Summary> runs);

}  // namespace kledger
