#include "ledger/keyring/private_key.hpp"

#include <algorithm>

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>
#include <openssl/x509.h>
#include <sodium.h>

#include "ledger/base/bytes.hpp"
#include "ledger/base/errors.hpp"
#include "ledger/base/hash.hpp"
#include "ledger/base/text.hpp"

namespace kledger {
namespace {

using Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using Buffer = Owned<BIO, BIO_free>;

class Ed25519Signer final : public Signer, Pinned {
 public:
  explicit Ed25519Signer(std::string_view seed) : key_(Algorithm::ed25519, expand(seed)) {}
  ~Ed25519Signer() override { sodium_memzero(secret_.data(), secret_.size()); }

  [[nodiscard]] const PublicKey& public_key() const override { return key_; }
  [[nodiscard]] std::string sign(std::string_view message) const override {
    std::string signature(crypto_sign_BYTES, '\0');
    crypto_sign_detached(writable_data(signature), nullptr, unsigned_data(message), message.size(),
                         secret_.data());
    return signature;
  }

 private:
  std::string expand(std::string_view seed) {
    if (seed.size() != crypto_sign_SEEDBYTES)
      throw refused(code::bad_key, "the Ed25519 key has the wrong length");
    init_sodium();
    std::string raw(crypto_sign_PUBLICKEYBYTES, '\0');
    crypto_sign_seed_keypair(writable_data(raw), secret_.data(), unsigned_data(seed));
    return raw;
  }

  std::array<unsigned char, crypto_sign_SECRETKEYBYTES> secret_{};
  PublicKey key_;
};

PublicKey public_half(EVP_PKEY* key) {
  std::array<char, 32> curve{};
  EVP_PKEY_get_group_name(key, curve.data(), curve.size(), nullptr);
  const bool p256 = std::string_view(curve.data()) == "prime256v1";
  if (!p256 && EVP_PKEY_is_a(key, "ED25519") != 1) {
    throw refused(
        code::bad_key,
        "{} keys are not supported; use Ed25519 or P-256, or make a key with `kledger keygen FILE`",
        curve[0] != '\0' ? curve.data() : EVP_PKEY_get0_type_name(key));
  }
  if (p256)
    EVP_PKEY_set_utf8_string_param(key, OSSL_PKEY_PARAM_EC_POINT_CONVERSION_FORMAT, "uncompressed");
  std::string raw(65, '\0');
  std::size_t size = 0;
  EVP_PKEY_get_octet_string_param(key, OSSL_PKEY_PARAM_PUB_KEY, writable_data(raw), raw.size(),
                                  &size);
  return {p256 ? Algorithm::p256 : Algorithm::ed25519, raw.substr(0, size)};
}

class P256Signer final : public Signer {
 public:
  explicit P256Signer(Key secret) : secret_(std::move(secret)), key_(public_half(secret_.get())) {}

  [[nodiscard]] const PublicKey& public_key() const override { return key_; }
  [[nodiscard]] std::string sign(std::string_view message) const override {
    const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
    std::string signature(static_cast<std::size_t>(EVP_PKEY_get_size(secret_.get())), '\0');
    std::size_t size = signature.size();
    if (EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, secret_.get()) != 1 ||
        EVP_DigestSign(context.get(), writable_data(signature), &size, unsigned_data(message),
                       message.size()) != 1) {
      throw uncheckable(code::crypto_unavailable, "OpenSSL could not sign");
    }
    return signature.substr(0, size);
  }

 private:
  Key secret_;
  PublicKey key_;
};

Buffer reader_of(std::string_view text) {
  return Buffer(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

std::string contents_of(const Buffer& buffer) {
  char* data = nullptr;
  const long size = BIO_get_mem_data(buffer.get(), &data);
  return {data, static_cast<std::size_t>(size)};
}

int give_passphrase(char* out, int room, int /*writing*/, void* passphrase) {
  return static_cast<int>(
      static_cast<std::string_view*>(passphrase)->copy(out, static_cast<std::size_t>(room)));
}

using Certificate = Owned<X509, X509_free>;

// Calls one of OpenSSL's d2i functions.
auto from_der(const auto& d2i, std::string_view der) {
  const unsigned char* at = unsigned_data(der);
  return d2i(nullptr, &at, static_cast<long>(der.size()));
}

void wipe_fields(ASN1_SEQUENCE_ANY* fields) {
  while (ASN1_TYPE* field = sk_ASN1_TYPE_pop(fields)) {
    if (field->type == V_ASN1_OCTET_STRING)
      sodium_memzero(field->value.octet_string->data,
                     static_cast<std::size_t>(field->value.octet_string->length));
    ASN1_TYPE_free(field);
  }
  sk_ASN1_TYPE_free(fields);
}

// Version 2 of PKCS #8 (RFC 5958) adds the public key as a last field, for which OpenSSL 3.0
// refuses the whole. Returns no bytes if `der` is no sequence.
Secret without_last_field(std::string_view der) {
  const Owned<ASN1_SEQUENCE_ANY, wipe_fields> fields(from_der(d2i_ASN1_SEQUENCE_ANY, der));
  if (!fields) return Secret("");
  ASN1_TYPE_free(sk_ASN1_TYPE_pop(fields.get()));
  std::string rest(
      static_cast<std::size_t>(std::max(i2d_ASN1_SEQUENCE_ANY(fields.get(), nullptr), 0)), '\0');
  unsigned char* at = writable_data(rest);
  if (!rest.empty()) i2d_ASN1_SEQUENCE_ANY(fields.get(), &at);
  return Secret(std::move(rest));
}

SignerPtr signer_of(Key key) {
  if (public_half(key.get()).algorithm() == Algorithm::p256)
    return std::make_shared<P256Signer>(std::move(key));
  std::string seed(crypto_sign_SEEDBYTES, '\0');
  std::size_t size = seed.size();
  EVP_PKEY_get_raw_private_key(key.get(), writable_data(seed), &size);
  return ed25519_signer(Secret(std::move(seed)).view());
}

PublicKey bare_or_certified(const Key& bare, const Certificate& certificate) {
  EVP_PKEY* key = certificate ? X509_get0_pubkey(certificate.get()) : bare.get();
  if (key == nullptr) throw refused(code::bad_key, "the public key is damaged or cut off");
  return public_half(key);
}

}  // namespace

Secret::~Secret() {
  bytes_.resize(bytes_.capacity());
  sodium_memzero(bytes_.data(), bytes_.size());
}

SignerPtr ed25519_signer(std::string_view seed) {
  return std::make_shared<Ed25519Signer>(seed);
}

SignerPtr p256_signer(std::string_view scalar, const PublicKey& key) {
  const Owned<BIGNUM, BN_clear_free> number(BN_secure_new());
  BN_bin2bn(unsigned_data(scalar), static_cast<int>(scalar.size()), number.get());
  const Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free> builder(OSSL_PARAM_BLD_new());
  OSSL_PARAM_BLD_push_utf8_string(builder.get(), OSSL_PKEY_PARAM_GROUP_NAME, "prime256v1", 0);
  OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_PRIV_KEY, number.get());
  OSSL_PARAM_BLD_push_octet_string(builder.get(), OSSL_PKEY_PARAM_PUB_KEY, key.raw().data(),
                                   key.raw().size());
  const Owned<OSSL_PARAM, OSSL_PARAM_free> parameters(OSSL_PARAM_BLD_to_param(builder.get()));
  const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(
      EVP_PKEY_CTX_new_from_name(nullptr, "EC", nullptr));
  EVP_PKEY* made = nullptr;
  if (EVP_PKEY_fromdata_init(context.get()) != 1 ||
      EVP_PKEY_fromdata(context.get(), &made, EVP_PKEY_KEYPAIR, parameters.get()) != 1) {
    throw refused(code::bad_key, "the P-256 key is damaged");
  }
  return std::make_shared<P256Signer>(Key(made));
}

SignerPtr signer_from_pem(std::string_view pem, std::string_view passphrase) {
  if (!contains(pem, "ENCRYPTED")) return signer_from_der(private_pem_body(pem).view());
  Key key(PEM_read_bio_PrivateKey(reader_of(pem).get(), nullptr, give_passphrase, &passphrase));
  if (!key) throw refused(code::bad_passphrase, "the passphrase is wrong, or the key is damaged");
  return signer_of(std::move(key));
}

SignerPtr signer_from_der(std::string_view der) {
  if (Key key(from_der(d2i_AutoPrivateKey, der)); key) return signer_of(std::move(key));
  Key key(from_der(d2i_AutoPrivateKey, without_last_field(der).view()));
  if (!key || !der.ends_with(public_half(key.get()).raw()))
    throw refused(code::bad_key, "the private key is damaged or cut off");
  return signer_of(std::move(key));
}

// Decodes in place of from_base64(), which would leave copies of the key behind.
Secret private_pem_body(std::string_view pem) {
  constexpr std::string_view marker = "PRIVATE KEY-----";
  if (!contains(pem, marker)) return Secret("");
  pem.remove_prefix(pem.find(marker) + marker.size());
  pem = pem.substr(0, pem.find("-----END"));
  std::string bytes(pem.size(), '\0');
  std::size_t size = 0;
  const int failed = sodium_base642bin(writable_data(bytes), bytes.size(), pem.data(), pem.size(),
                                       " \t\r\n", &size, nullptr, sodium_base64_VARIANT_ORIGINAL);
  bytes.resize(failed != 0 ? 0 : size);
  return Secret(std::move(bytes));
}

PublicKey public_key_from_pem(std::string_view pem) {
  const Key bare(PEM_read_bio_PUBKEY(reader_of(pem).get(), nullptr, nullptr, nullptr));
  return bare_or_certified(
      bare, Certificate(bare ? nullptr
                             : PEM_read_bio_X509(reader_of(pem).get(), nullptr, nullptr, nullptr)));
}

PublicKey public_key_from_der(std::string_view der) {
  return bare_or_certified(Key(from_der(d2i_PUBKEY, der)), Certificate(from_der(d2i_X509, der)));
}

std::string to_pem(const PublicKey& key) {
  const Buffer buffer(BIO_new(BIO_s_mem()));
  const std::string der = key.spki();
  PEM_write_bio(buffer.get(), PEM_STRING_PUBLIC, "", unsigned_data(der),
                static_cast<long>(der.size()));
  return contents_of(buffer);
}

Secret generate_pem(Algorithm algorithm, std::string_view passphrase) {
  const Key key(algorithm == Algorithm::p256 ? EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")
                                             : EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"));
  const Buffer buffer(BIO_new(BIO_s_secmem()));
  const EVP_CIPHER* cipher = passphrase.empty() ? nullptr : EVP_aes_256_cbc();
  if (!key || PEM_write_bio_PKCS8PrivateKey(buffer.get(), key.get(), cipher, nullptr, 0,
                                            give_passphrase, &passphrase) != 1) {
    throw uncheckable(code::crypto_unavailable, "OpenSSL could not make a key");
  }
  return Secret(contents_of(buffer));
}

}  // namespace kledger
