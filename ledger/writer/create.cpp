#include "ledger/writer/create.hpp"

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/parse.hpp"
#include "ledger/json/print.hpp"
#include "ledger/keyring/key_file.hpp"
#include "ledger/store/repository.hpp"
#include "ledger/writer/log_keys.hpp"
#include "ledger/writer/writer.hpp"

namespace kledger {
namespace {

namespace fs = std::filesystem;

void require_vacant(const Path& path) {
  if (!is_vacant(path)) {
    throw refused(code::already_exists, "{} exists and is not an empty folder", path.string());
  }
}

Statement first_policy(const std::string& origin, Json policy, const NoteKey& log_key,
                       const Signer& maintainer) {
  Json::Array keys{Json::object({{"name", "first maintainer"},
                                 {"key", maintainer.public_key().str()},
                                 {"roles", Json::array({"maintainer", "publisher"})}})};
  keys.insert(keys.end(), policy["keys"].items().begin(), policy["keys"].items().end());
  policy.set("keys", keys)
      .set("sequence", 0)
      .set("logKeys", Json::array({log_key.str()}))
      .take("previous");
  return Draft{
      statement_type<PolicyChange>, {{digest_of(policy)}}, Json::object({{"policy", policy}})}
      .sign(origin, maintainer);
}

void fill(const LedgerFolder& folder, const std::string& origin, const Json& rules) {
  fs::permissions(folder.secrets(), fs::perms::owner_all);
  const NoteKey log_key = create_log_key(folder, origin);
  const Statement policy =
      first_policy(origin, rules, log_key, *create_key_files(folder.maintainer_key()));
  write_durably(folder.trust(), Trust::initial_text(log_key, policy.digest));
  Repository::create(folder.repository());
  Writer::write_genesis(Ledger(Location(folder.root)), WriterLock(folder, {}), policy);
}

}  // namespace

Json default_policy() {
  return parse_json(
#include "default_policy.inc"
  );
}

void create_ledger(const LedgerFolder& folder, const std::string& origin, const Json& rules,
                   const Path& secrets) {
  if (!is_note_name(origin) || contains(origin, "://"))
    throw bad_usage(
        "an origin is a name such as example.org/kernels, with no https://, no space and no plus");
  require_vacant(folder.root);
  if (!secrets.empty()) require_vacant(secrets);
  make_folders(folder.root);

  // The folder may be a mount point or the working directory, so its parts move in one by one.
  // The repository, which makes it a ledger, comes last.
  const TemporaryFolder staging(folder.root);
  const LedgerFolder staged{staging.path()};
  make_folders(secrets.empty() ? staged.secrets() : secrets);
  if (!secrets.empty()) create_directory_symlink(absolute(secrets), staged.secrets());
  Json policy = default_policy();
  for (const auto& [key, value] : rules.members()) policy.set(key, value);
  if (!rules.has("rules")) policy.set("rules", policy["format"]);
  fill(staged, origin, policy);
  for (const Path& part : {staged.secrets(), staged.trust(), staged.index(), staged.repository()}) {
    rename(part, folder.root / part.filename());
    sync_folder(folder.root);
  }
  sync_folder(folder.root / "..");
}

TreeHead adopt_repository(const LedgerFolder& folder) {
  const WriterLock lock(folder, {});
  const auto fence = local_fence(folder);
  std::optional<SignerState> copied;
  try {
    copied = fence->recall();
  } catch (const Error& error) {
    if (error.code() != code::no_signer_state) throw;
  }
  if (copied && !fence->is_copy()) {
    throw refused(code::already_exists,
                  "{} is this folder's own record of what was signed, and is never overwritten",
                  folder.signer_state().string());
  }
  const Repository repository(folder.repository());
  const TreeEntries tree = repository.top_of(repository.resolve(main_ref).value_or(ObjectId()));
  const TreeHead head = read_checkpoint(*git_tree_at(folder.repository(), tree)).head();
  // What a copied state knows still holds, so a repository that is behind it stays refused.
  fence->advance(copied.value_or(SignerState{head, tree}));
  return head;
}

}  // namespace kledger
