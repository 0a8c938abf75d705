#pragma once

#include "ledger/index/ledger.hpp"
#include "verifier/api/router.hpp"

namespace kledger {

/// The tree of files, and the routes under `/v1` that only read. Each sees one snapshot.
void add_read_routes(Router& router, const Ledger& ledger);

}  // namespace kledger
