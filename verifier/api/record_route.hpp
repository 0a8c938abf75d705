#pragma once

// One record, and one comparison group, as JSON: whole, or a page at a time.

#include "ledger/index/snapshot.hpp"
#include "verifier/api/router.hpp"

namespace kledger {

/// Answers `/v1/records/{ref}`. A `limit` or `cursor` pages a run's notes, oldest first.
Response get_record(const Snapshot& log, const Request& request);

/// Answers `/v1/groups/{key}`. A `limit` or `cursor` pages its runs.
Response get_group(const Snapshot& log, const Request& request);

[[nodiscard]] bool asks_for_a_page(const Request& request);

}  // namespace kledger
