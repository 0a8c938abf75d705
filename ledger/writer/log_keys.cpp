#include "ledger/writer/log_keys.hpp"

#include <algorithm>

#include "ledger/base/errors.hpp"
#include "ledger/keyring/key_file.hpp"
#include "ledger/log/trust.hpp"

namespace kledger {

std::vector<SignerPtr> load_log_keys(const LedgerFolder& folder, const Policy& policy) {
  std::vector<SignerPtr> held;
  std::vector<NoteKey> wanted = policy.log_keys;
  for (const auto& file : std::filesystem::directory_iterator(folder.secrets())) {
    if (!file.path().filename().string().starts_with("log") || file.path().extension() != ".key")
      continue;
    SignerPtr key = load_signer(file.path());
    if (std::erase_if(wanted, [&](const NoteKey& named) {
          return named.raw() == key->public_key().raw();
        }) > 0) {
      held.push_back(std::move(key));
    }
  }
  if (held.empty())
    throw refused(code::log_key_not_held,
                  "this writer holds none of the policy's log keys as private/log*.key; see "
                  "`kledger policy rotate-log-key`");
  return held;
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
