#include "ledger/keyring/key_file.hpp"

#include <array>

#include <openssl/evp.h>
#include <unistd.h>

#include "ledger/base/bytes.hpp"
#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/keyring/ssh.hpp"
#include "ledger/log/tlog_proof.hpp"

namespace kledger {
namespace {

constexpr std::size_t key_file_bytes = 64 * limits::kib;

using namespace std::string_view_literals;

struct ForeignForm {
  std::string_view sign;
  const char* name;
  const char* remedy;
};

// No library that we link reads these as they are.
constexpr auto foreign_forms = std::to_array<ForeignForm>({
    {"BEGIN SSH2 PUBLIC KEY", "an RFC 4716 public key",
     "convert it with `ssh-keygen -i -f FILE > key.pub`"},
    {"PuTTY-User-Key-File", "a PuTTY key",
     "convert it with `puttygen FILE -O private-openssh-new -o key`, or with `-L` for its public "
     "half"},
    {"BEGIN PGP", "an OpenPGP key",
     "write its public half with `gpg --export-ssh-key ID > key.pub`, and let gpg-agent sign as an "
     "ssh-agent"},
    {"SIGSTORE PRIVATE KEY", "a cosign key",
     "sign with `cosign attest-blob`, and pass the bundle to `kledger submit`"},
    {"COSIGN PRIVATE KEY", "a cosign key",
     "sign with `cosign attest-blob`, and pass the bundle to `kledger submit`"},
    {R"("kty")", "a JSON Web Key",
     "convert a private one with `node -p \"crypto.createPrivateKey({key: "
     "JSON.parse(fs.readFileSync(0)), format: 'jwk'}).export({type: 'pkcs8', format: 'pem'})\" < "
     "FILE > key`"},
    // The object identifiers of PKCS #7 data, and of PBES2.
    {"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x01", "a PKCS #12 file",
     "convert it with `openssl pkcs12 -in FILE -nocerts -out key`"},
    {"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x05\x0d", "an encrypted key in DER",
     "convert it with `openssl pkey -in FILE -aes256 -out key`"},
    {"-\0-\0-\0-\0-\0"sv, "a key in UTF-16",
     "convert it with `iconv -f UTF-16 -t UTF-8 FILE > key`"},
});

void refuse_foreign_form(std::string_view bytes) {
  for (const auto& [sign, name, remedy] : foreign_forms) {
    if (contains(bytes, sign)) throw refused(code::bad_key, "this is {}; {}", name, remedy);
  }
}

// A private key starts with its version, which is an integer. A public one starts with a
// sequence.
bool is_private_der(std::string_view bytes) {
  return is_der(bytes) && contains(bytes.substr(2, 4), "\x02\x01");
}

SignerPtr signer_from_text(std::string_view text, const Path& file) {
  refuse_foreign_form(text);
  if (is_private_der(text)) return signer_from_der(text);
  if (contains(text, "OPENSSH PRIVATE KEY-----")) return signer_from_openssh(text);
  if (!contains(text, "PRIVATE KEY-----")) return agent_signer(parse_public_key(text));
  if (!contains(text, "ENCRYPTED")) return signer_from_pem(text, "");
  return signer_from_pem(text, ask_passphrase(file).view());
}

}  // namespace

Secret ask_passphrase(const Path& file) {
  if (const char* given = std::getenv("KLEDGER_PASSPHRASE")) return Secret(given);
  std::string typed(1024, '\0');
  const std::string prompt = fmt::format("Passphrase for {}: ", printable(file.string()));
  if (::isatty(STDIN_FILENO) == 0 ||
      EVP_read_pw_string(typed.data(), static_cast<int>(typed.size() - 1), prompt.c_str(), 0) !=
          0) {
    throw bad_usage("a passphrase is needed; run on a terminal, or set KLEDGER_PASSPHRASE");
  }
  typed.resize(typed.find('\0'));
  return Secret(std::move(typed));
}

SignerPtr load_signer(const Path& file) {
  const Secret text(read_file(file, key_file_bytes));
  try {
    return signer_from_text(text.view(), file);
  } catch (const Error& error) {
    throw error.at(file);
  }
}

bool is_der(std::string_view bytes) {
  constexpr char sequence = 0x30;
  constexpr char object_identifier = 0x06;
  return bytes.size() > 2 && bytes.front() == sequence &&
         bytes.find(object_identifier) != std::string_view::npos;
}

PublicKey parse_public_key(std::string_view text) {
  consume(text, "\ufeff");
  refuse_foreign_form(text);
  if (contains(text, "PRIVATE KEY-----") || is_private_der(text))
    throw refused(code::bad_key, "this is a private key; give its .pub file");
  if (is_der(text)) return public_key_from_der(text);
  if (contains(text, "-----BEGIN"))
    return public_key_from_pem(replace_all(tidy_lines(text), "\n\n", "\n"));
  // In authorized_keys and allowed_signers, options or names come before the key.
  for (const std::string_view word : words(text)) {
    if (const auto blob = word.starts_with("AAAA") ? from_base64(word) : std::nullopt)
      return PublicKey::from_ssh_blob(*blob);
  }
  throw refused(code::bad_key,
                "expected a whole Ed25519 or P-256 key, as PEM or from OpenSSH; make one with "
                "`kledger keygen FILE`");
}

SignerPtr create_key_files(const Path& file, Algorithm algorithm, std::string_view passphrase) {
  const Path public_file = file.string() + ".pub";
  for (const Path& path : {file, public_file}) {
    if (is_present(path))
      throw refused(code::already_exists, "{} already exists, and is never overwritten",
                    path.string());
  }
  const Secret pem = generate_pem(algorithm, passphrase);
  SignerPtr signer = signer_from_pem(pem.view(), passphrase);
  create_durably(file, pem.view(), 0600);
  create_durably(public_file, to_pem(signer->public_key()));
  return signer;
}

}  // namespace kledger
