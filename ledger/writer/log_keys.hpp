#pragma once

#include <vector>

#include "ledger/keyring/private_key.hpp"
#include "ledger/rules/policy.hpp"
#include "ledger/store/location.hpp"

namespace kledger {

/// The keys in the folder's `private/log*.key` that `policy` names. Throws `LOG_KEY_NOT_HELD`.
std::vector<SignerPtr> load_log_keys(const LedgerFolder& folder, const Policy& policy);

/// Makes one more log key, and adds it to the folder's trust file if there is one yet. Nothing is
/// signed with it until a policy names it.
NoteKey create_log_key(const LedgerFolder& folder, const std::string& origin);

}  // namespace kledger
