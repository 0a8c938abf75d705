#pragma once

#include <memory>
#include <string>

#include "ledger/keyring/secret.hpp"
#include "ledger/signing/public_key.hpp"

namespace kledger {

using SignerPtr = std::shared_ptr<const Signer>;

/// From a seed of 32 bytes.
SignerPtr ed25519_signer(std::string_view seed);

/// From a big-endian scalar and its public key.
SignerPtr p256_signer(std::string_view scalar, const PublicKey& key);

/// Reads PKCS #8 or SEC 1. Throws `BAD_KEY`, or `BAD_PASSPHRASE` for an encrypted key.
SignerPtr signer_from_pem(std::string_view pem, std::string_view passphrase);

/// Reads PKCS #8, of either version, or SEC 1. Throws `BAD_KEY`.
SignerPtr signer_from_der(std::string_view der);

/// Returns the bytes between the markers of a private key, however its lines were broken or
/// indented, or none if they are damaged.
Secret private_pem_body(std::string_view pem);

/// These read a SubjectPublicKeyInfo, or the one in an X.509 certificate. They throw `BAD_KEY`.
PublicKey public_key_from_pem(std::string_view pem);
PublicKey public_key_from_der(std::string_view der);

std::string to_pem(const PublicKey& key);

/// A new private key as PKCS #8, encrypted if `passphrase` is not empty.
Secret generate_pem(Algorithm algorithm, std::string_view passphrase);

}  // namespace kledger
