#pragma once

#include "verifier/check/report.hpp"
#include "verifier/cli/terminal.hpp"

namespace kledger {

Tone tone_of(Gravity gravity);

/// Prints each row with its claims under it, and then the totals.
void print_rows(const CheckReport& report);

/// Prints what is wrong or doubtful as GitHub Actions' workflow commands, and then the totals.
void print_annotations(const CheckReport& report, bool strict);

}  // namespace kledger
