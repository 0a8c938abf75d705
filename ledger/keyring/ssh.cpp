#include "ledger/keyring/ssh.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include "ledger/base/bytes.hpp"
#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/system/files.hpp"

namespace kledger {
namespace {

using namespace std::string_view_literals;

// The agent protocol (draft-miller-ssh-agent).
constexpr char sign_request = 13;
constexpr char sign_response = 14;

Error no_agent(std::string_view why) {
  return uncheckable(
      code::no_agent,
      "{}; load the key with `ssh-add`, or pass a private key with no passphrase to --key", why);
}

std::string ask_agent(std::string_view request) {
  const std::string path = environment_variable("SSH_AUTH_SOCK");
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const Descriptor agent(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (path.empty() ||
      ::connect(agent.number(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    throw no_agent(
        "a public or locked key signs only through ssh-agent, and none answers at SSH_AUTH_SOCK");
  }
  agent.write_all(sized(request, 4), path);
  std::string reply;
  while (reply.size() < 4 || reply.size() - 4 < from_big_endian(reply.substr(0, 4))) {
    if (reply.size() > limits::mib || agent.read_some(reply, 4096, path) == 0)
      throw no_agent("ssh-agent gave no answer");
  }
  return reply.substr(4);
}

class AgentSigner final : public Signer {
 public:
  explicit AgentSigner(PublicKey key) : key_(std::move(key)) {}

  [[nodiscard]] const PublicKey& public_key() const override { return key_; }
  [[nodiscard]] std::string sign(std::string_view message) const override {
    const std::string reply =
        ask_agent(sign_request + sized(key_.ssh_blob(), 4) + sized(message, 4) + big_endian(0, 4));
    if (!reply.starts_with(sign_response))
      throw no_agent("ssh-agent does not hold the key " + key_.fingerprint());
    ByteReader signature(ByteReader(std::string_view(reply).substr(1)).sized(4));
    signature.sized(4);  // the algorithm's name
    ByteReader blob(signature.sized(4));
    if (key_.algorithm() == Algorithm::ed25519) return std::string(blob.rest());
    const std::string_view r = blob.sized(4);
    return ecdsa_der(r, blob.sized(4));
  }

 private:
  PublicKey key_;
};

}  // namespace

// The layout is OpenSSH's PROTOCOL.key.
SignerPtr signer_from_openssh(std::string_view text) {
  const Secret body = private_pem_body(text);
  std::string_view bytes = body.view();
  if (!consume(bytes, "openssh-key-v1\0"sv))
    throw refused(code::bad_key, "the OpenSSH key is damaged or cut off");
  ByteReader file(bytes);
  const bool encrypted = file.sized(4) != "none";
  file.sized(4);   // key derivation
  file.sized(4);   // its options
  file.number(4);  // the number of keys
  const PublicKey key = PublicKey::from_ssh_blob(file.sized(4));
  if (encrypted) return agent_signer(key);
  ByteReader secrets(file.sized(4));
  secrets.take(8 + key.ssh_blob().size());  // two check numbers, and the public key again
  const std::string_view secret = secrets.sized(4);
  return key.algorithm() == Algorithm::ed25519 ? ed25519_signer(secret.substr(0, 32))
                                               : p256_signer(secret, key);
}

SignerPtr agent_signer(const PublicKey& key) {
  return std::make_shared<AgentSigner>(key);
}

}  // namespace kledger
