#pragma once

#include "verifier/worker/result.hpp"

namespace kledger {

/// Whether `line` is one of NVIDIA SOL-ExecBench's traces.
bool is_trace(const Json& line);

/// Reads a trace, one line for each case. A suite's value is the mean of its cases' medians, and
/// needs every case. Throws `BAD_TRACE`, or a usage error for an assertion that is missing.
Reading read_trace(const Job& job, std::string_view text, const Place& place,
                   const Assertions& asserted);

}  // namespace kledger
