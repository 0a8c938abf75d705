#pragma once

// Many records have one title. These say what else a row must show to differ from its neighbours.

#include <span>
#include <string>
#include <vector>

#include "verifier/verdict/verdict.hpp"

namespace kledger {

/// Returns a run's workload without the name of its operation, such as "M=104", or an empty text.
std::string workload_label(const View& log, const Facts& run);

/// Returns a line to go under each record's title and hardware. It has a run's workload or its
/// number of accelerators, and whatever more it takes for no two rows to be alike.
std::vector<std::string> details_of(const View& log, std::span<const Summary> records);

/// As details_of(), for runs of one group, which share their workload.
std::vector<std::string> details_in_group(const View& log, std::span<const Summary> runs);

/// Returns a short label for each of some runs of one group. No two are alike.
std::vector<std::string> labels_in_group(const View& log, std::span<const Summary> runs);

/// Returns what tells apart groups whose workloads, protocols and hardware have the same names,
/// given one run of each.
std::vector<std::string> details_of_groups(const View& log, std::span<const Summary> runs);

}  // namespace kledger
