#pragma once

#include "ledger/index/snapshot.hpp"

namespace kledger {

/// `{index, digest, proof}` for the statement at `position`; `proof` is a tlog-proof. If a retry
/// was `sent` with other signatures, the logged `envelope` is added, to show that it is the same.
Json make_receipt(const Snapshot& log, Position position, const Digest& sent);

/// Throws `BAD_RECEIPT` unless `receipt` shows `sent` to be in the checkpoint that it returns.
Checkpoint check_receipt(const Json& receipt, const Statement& sent);

const Schema& receipt_schema();

}  // namespace kledger
