#pragma once

#include "ledger/keyring/private_key.hpp"

namespace kledger {

/// Reads an `OPENSSH PRIVATE KEY`. One with a passphrase signs through ssh-agent.
SignerPtr signer_from_openssh(std::string_view text);

/// Signs through the agent at `$SSH_AUTH_SOCK`. Signing throws `NO_AGENT` if it cannot.
SignerPtr agent_signer(const PublicKey& key);

}  // namespace kledger
