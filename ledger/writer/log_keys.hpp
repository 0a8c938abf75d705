#pragma once

#include <vector>

#include "ledger/keyring/private_key.hpp"
#include "ledger/rules/policy.hpp"
#include "ledger/store/location.hpp"

namespace kledger {

/// The keys in the folder's `private/log*.key` that `policy` names, and that have just signed.
/// Throws `LOG_KEY_NOT_HELD` if there is none, and otherwise ignores a file that is of no use.
std::vector<SignerPtr> load_log_keys(const LedgerFolder& folder, const Policy& policy);

/// Makes one more log key. It is neither used nor trusted until a policy names it.
NoteKey create_log_key(const LedgerFolder& folder, const std::string& origin);

/// Adds to the folder's trust file each of `keys` that it lacks.
void trust_log_keys(const LedgerFolder& folder, const std::string& origin,
                    const std::vector<SignerPtr>& keys);

}  // namespace kledger
