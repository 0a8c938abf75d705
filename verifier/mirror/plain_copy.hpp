#pragma once

// A mirror's upstream may be plain files, with no git. The mirror then makes its own commits.

#include "ledger/index/snapshot.hpp"
#include "ledger/log/checkpoint.hpp"
#include "ledger/store/file_tree.hpp"

namespace kledger {

/// A commit that a mirror holds, and the index of it.
struct HeldLog {
  ObjectId commit;
  const Snapshot& log;
};

/// Reads from `files` only what `offered` adds to `held`, commits it to `repository` on top of
/// that, and makes that its `main`. It judges nothing: a bad file is committed, for an audit to
/// find.
ObjectId commit_plain_copy(const Path& repository, const std::optional<HeldLog>& held,
                           const FileTree& files, const Checkpoint& offered);

}  // namespace kledger
