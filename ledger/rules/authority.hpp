#pragma once

// Who may say what. These checks need only the policies, so a proof's reader repeats them.

#include "ledger/log/trust.hpp"
#include "ledger/rules/policy.hpp"
#include "ledger/rules/statement.hpp"

namespace kledger {

/// Throws unless the policy in force at `position` lets the signers make `statement`.
/// A policy statement must also be the next in `history`.
void authorize(const Statement& statement, Position position, const PolicyHistory& history);

/// Adds a policy statement that authorize() has accepted.
void enact(const Statement& statement, Position position, PolicyHistory& history);

/// Throws unless `checkpoint` is signed by a log key that both `trust` and the latest policy
/// name, has the witnesses' quorum, and belongs to the ledger whose first policy `trust` pins.
void require_trusted(const Checkpoint& checkpoint, const PolicyHistory& history,
                     const Trust& trust);

/// For a checkpoint that comes with no policy: checks only its signatures.
void require_signed(const Checkpoint& checkpoint, const Trust& trust);

}  // namespace kledger
