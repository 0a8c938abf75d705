#pragma once

#include <stop_token>

#include "ledger/index/appender.hpp"
#include "ledger/index/findings.hpp"
#include "ledger/store/file_tree.hpp"

namespace kledger {

/// Grows `index` to `head` from `files`, checking everything on the way: hashes, canonical form,
/// signatures, each statement against the rules, each `Index` against its prefix, and the tiles.
/// Who signed `head` is the caller's concern. After a failure `index` must not be committed.
///
/// Throws if it cannot check: a disk or network error, a stop, or UpgradeAnnounced.
Findings replay(const FileTree& files, const TreeHead& head, Appender& index,
                const std::stop_token& stop = {});

}  // namespace kledger
