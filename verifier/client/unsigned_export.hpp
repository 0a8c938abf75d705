#pragma once

#include "ledger/store/location.hpp"

namespace kledger {

/// Returns a read-only ledger of all that the catalog export `file` holds. It is built once for
/// each content, in the user's cache, with keys that are then thrown away. So it shows only what
/// the file says, and nobody vouches for that. `file` may be a latest.json, or its URL.
LedgerFolder ledger_of_export(const Path& file);

}  // namespace kledger
