#pragma once

#include "ledger/system/files.hpp"

namespace kledger {

/// Has a crash of this process mark the index in `folder`, and its search index, as damaged. LMDB
/// trusts its own page headers and dies of a damaged one, so without this every later command would
/// crash too. An innocent index costs one rebuild.
void condemn_index_on_crash(const Path& folder);

}  // namespace kledger
