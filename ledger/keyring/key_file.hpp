#pragma once

#include "ledger/keyring/private_key.hpp"
#include "ledger/system/files.hpp"

namespace kledger {

/// Reads a private key (PEM, DER or OpenSSH), or a public one that ssh-agent signs for. A
/// passphrase comes from `$KLEDGER_PASSPHRASE`, or else from the terminal.
SignerPtr load_signer(const Path& file);

/// Whether `bytes` are binary, and start as a key in DER does.
bool is_der(std::string_view bytes);

/// Reads PEM, DER or an OpenSSH line, however it was pasted. Throws `BAD_KEY`, which for a form
/// that is known and not read says how to convert it.
PublicKey parse_public_key(std::string_view text);

/// Writes a new key to `file` (0600), and its public half to `<file>.pub`. Overwrites neither.
SignerPtr create_key_files(const Path& file, Algorithm algorithm = Algorithm::ed25519,
                           std::string_view passphrase = {});

Secret ask_passphrase(const Path& file);

}  // namespace kledger
