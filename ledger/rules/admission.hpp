#pragma once

#include <vector>

#include "ledger/rules/lifecycle.hpp"
#include "ledger/rules/submission.hpp"
#include "ledger/rules/view.hpp"

namespace kledger {

/// Decides whether `submission` may be the next thing in `view`, and returns the records that get
/// an entry after its statement, in order. The writer calls it before appending, and an audit
/// calls it again for every statement in the log.
///
/// The bytes and facts of a record that `view` already holds are not read.
std::vector<const Listed*> admit(const View& view, const Submission& submission);

/// The same, for a series of submissions to one growing view, which share `chains`.
std::vector<const Listed*> admit(const View& view, const Submission& submission,
                                 SupersessionChains& chains);

}  // namespace kledger
