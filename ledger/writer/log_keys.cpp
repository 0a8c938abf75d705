#include "ledger/writer/log_keys.hpp"

#include <algorithm>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/keyring/key_file.hpp"
#include "ledger/log/trust.hpp"

namespace kledger {
namespace {

bool is_among(const PublicKey& key, const std::vector<NoteKey>& named) {
  return std::ranges::count(named, key.raw(), &NoteKey::raw) > 0;
}

// Those whose .pub file is of a wanted key come first, so that no other's passphrase is asked for.
std::vector<Path> log_key_files(const LedgerFolder& folder, const std::vector<NoteKey>& wanted) {
  std::vector<Path> files;
  for (const auto& file : std::filesystem::directory_iterator(folder.secrets())) {
    if (file.path().filename().string().starts_with("log") && file.path().extension() == ".key")
      files.push_back(file.path());
  }
  std::ranges::partition(files, [&](const Path& file) {
    try {
      return is_among(parse_public_key(read_file(file.string() + ".pub")), wanted);
    } catch (const Error&) {
      return false;
    }
  });
  return files;
}

// A key that ssh-agent signs for loads even when there is no agent.
void require_able_to_sign(const Signer& key, const Path& file) try {
  std::ignore = key.sign("kledger is trying this key");
} catch (const Error& error) {
  throw error.at(file);
}

}  // namespace

std::vector<SignerPtr> load_log_keys(const LedgerFolder& folder, const Policy& policy) {
  std::vector<SignerPtr> held;
  std::vector<std::string> troubles;
  std::vector<NoteKey> wanted = policy.log_keys;
  for (const Path& file : log_key_files(folder, wanted)) {
    if (wanted.empty()) break;
    try {
      SignerPtr key = load_signer(file);
      if (!is_among(key->public_key(), wanted)) continue;
      require_able_to_sign(*key, file);
      std::erase_if(wanted,
                    [&](const NoteKey& named) { return named.raw() == key->public_key().raw(); });
      held.push_back(std::move(key));
    } catch (const Error& error) {
      troubles.emplace_back(error.what());
    }
  }
  if (!held.empty()) return held;
  if (!troubles.empty())
    throw refused(code::log_key_not_held,
                  "this writer can sign with none of the policy's log keys, which should have no "
                  "passphrase: {}",
                  join(troubles, ". "));
  throw refused(code::log_key_not_held,
                "this writer holds none of the policy's log keys as private/log*.key; see "
                "`kledger policy rotate-log-key`");
}

NoteKey create_log_key(const LedgerFolder& folder, const std::string& origin) {
  Path file = folder.secrets() / "log.key";
  for (int n = 2; is_present(file) || is_present(file.string() + ".pub"); ++n)
    file.replace_filename(fmt::format("log-{}.key", n));
  return {origin, NoteKey::Type::log, create_key_files(file)->public_key()};
}

void trust_log_keys(const LedgerFolder& folder, const std::string& origin,
                    const std::vector<SignerPtr>& keys) {
  const std::string text = read_file(folder.trust());
  const Trust trust = Trust::parse(text, folder.trust());
  std::string lines;
  for (const SignerPtr& key : keys) {
    if (std::ranges::count(trust.logs(), key->public_key().raw(), &NoteKey::raw) == 0)
      lines +=
          fmt::format("log {}\n", NoteKey(origin, NoteKey::Type::log, key->public_key()).str());
  }
  if (!lines.empty())
    write_durably(folder.trust(), text + (text.ends_with('\n') ? "" : "\n") + lines);
}

}  // namespace kledger
