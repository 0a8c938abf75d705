#include "ledger/store/repository.hpp"

#include <thread>

#include <git2.h>
#include <unistd.h>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/system/logins.hpp"

// libgit2 never reaches a remote here: git does. So when it is linked statically, the linker puts
// these in place of its set-up for TLS and SSH, which would read every certificate on the system
// at each start, and of its Kerberos login, which would load six more libraries.
extern "C" {
int __wrap_git_mbedtls_stream_global_init() {
  return 0;
}
int __wrap_libssh2_init(int /*flags*/) {
  return 0;
}
int __wrap_git_http_auth_negotiate(void** /*context*/, const void* /*url*/) {
  return GIT_ERROR;
}
}

namespace kledger {
namespace {

// Automatic gc is off because kledger consolidates packs itself. Records are never tried as
// deltas: that is slow, and would slow every audit.
constexpr std::string_view config = R"([core]
	repositoryformatversion = 0
	bare = true
	fsync = all
[gc]
	auto = 0
[maintenance]
	auto = false
[transfer]
	unpackLimit = 1
	hideRefs = refs/kledger
[receive]
	denyNonFastForwards = true
	denyDeletes = true
)";
// The last star is for `git pack-objects`, which takes a line's end as part of the name.
constexpr std::string_view attributes = "*.json* -delta\n*.bin* -delta\n";

void start_libgit2() {
  [[maybe_unused]] static const bool started = [] {
    git_libgit2_init();
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
    // Both checks cost much and add nothing: every byte read is checked against SHA-256.
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_OBJECT_CREATION, 0);
    git_libgit2_opts(GIT_OPT_ENABLE_CACHING, 0);
    // libgit2 runs no hook, so another user's repository is safe to read.
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    return true;
  }();
}

std::string last_error() {
  const git_error* error = git_error_last();
  return error != nullptr ? error->message : "unknown error";
}

git_oid to_oid(const ObjectId& id) {
  git_oid oid{};
  git_oid_fromraw(&oid, id.data());
  return oid;
}

ObjectId from_oid(const git_oid* oid) {
  return std::to_array(oid->id);
}

template <class Object, auto lookup, auto release>
Owned<Object, release> look_up(git_repository* repository, const ObjectId& id) {
  const git_oid oid = to_oid(id);
  Object* object = nullptr;
  if (lookup(&object, repository, &oid) != 0)
    throw refused(code::file_damaged, "git cannot read it: {}", last_error());
  return Owned<Object, release>(object);
}

}  // namespace

std::string Commit::bytes(Time at) const {
  const std::string author =
      fmt::format("kledger <kledger@localhost> {} +0000", at.time_since_epoch().count() / 1000);
  return fmt::format("tree {}\n{}author {}\ncommitter {}\n\n{}", to_hex(tree),
                     parent ? "parent " + to_hex(*parent) + '\n' : "", author, author, message);
}

Repository::Repository(const Path& path) : path_(path) {
  start_libgit2();
  git_repository* opened = nullptr;
  if (git_repository_open_bare(&opened, path.c_str()) != 0) {
    throw uncheckable(code::git_error, "cannot open {}: {}", path.string(), last_error());
  }
  handle_.reset(opened, git_repository_free);
}

// By hand, because git_repository_init() syncs nothing.
void Repository::create(const Path& path) {
  for (const char* folder : {"objects/pack", "objects/info", "refs/heads", "refs/tags", "info"})
    make_folders(path / folder);
  write_durably(path / "info" / "attributes", attributes);
  replace_file(path / "config", config);
  replace_file(path / "HEAD", fmt::format("ref: {}\n", main_ref));
  for (const char* folder : {"objects", "refs", ".", ".."}) sync_folder(path / folder);
}

std::optional<ObjectId> Repository::resolve(const char* ref) const {
  git_oid oid{};
  const int result = git_reference_name_to_id(&oid, handle_.get(), ref);
  if (result == GIT_ENOTFOUND) return std::nullopt;
  if (result != 0)
    throw uncheckable(code::git_error, "cannot read {} in {}: {}", ref, path_.string(),
                      last_error());
  return from_oid(&oid);
}

void Repository::move_ref(const char* ref, const std::optional<ObjectId>& from,
                          const ObjectId& to) const {
  constexpr int patience = 100;
  const git_oid expected = to_oid(from.value_or(ObjectId()));
  const git_oid target = to_oid(to);
  int result = GIT_ELOCKED;
  for (int attempt = 0; result == GIT_ELOCKED && attempt <= patience; ++attempt) {
    if (attempt > 0) std::this_thread::sleep_for(Milliseconds(10));
    if (attempt == patience) ::unlink((path_ / ref).concat(".lock").c_str());
    git_reference* moved = nullptr;
    result = git_reference_create_matching(&moved, handle_.get(), ref, &target, from ? 1 : 0,
                                           from ? &expected : nullptr, nullptr);
    git_reference_free(moved);
  }
  if (result == GIT_EMODIFIED || result == GIT_EEXISTS) {
    throw uncheckable(code::ref_moved, "something else has moved {} in {}", ref, path_.string());
  }
  if (result != 0) {
    const std::string why = last_error();
    throw uncheckable(contains(why, "No space") ? code::disk_full : code::io_error,
                      "cannot move {} in {}: {}", ref, path_.string(), why);
  }
}

bool Repository::has(const ObjectId& id) const {
  const git_oid oid = to_oid(id);
  git_object* object = nullptr;
  const bool found = git_object_lookup(&object, handle_.get(), &oid, GIT_OBJECT_ANY) == 0;
  git_object_free(object);
  return found;
}

std::string Repository::blob(const ObjectId& id, std::size_t most) const {
  const auto found = look_up<git_blob, git_blob_lookup, git_blob_free>(handle_.get(), id);
  const std::size_t size = git_blob_rawsize(found.get());
  if (size > most) throw refused(code::too_large, "it is larger than {} bytes", most);
  return {static_cast<const char*>(git_blob_rawcontent(found.get())), size};
}

Commit Repository::commit(const ObjectId& id) const {
  const auto found = look_up<git_commit, git_commit_lookup, git_commit_free>(handle_.get(), id);
  const bool linear = git_commit_parentcount(found.get()) == 1;
  const git_oid* parent = linear ? git_commit_parent_id(found.get(), 0) : nullptr;
  return {from_oid(git_commit_tree_id(found.get())),
          parent != nullptr ? std::optional(from_oid(parent)) : std::nullopt,
          git_commit_message_raw(found.get())};
}

TreeEntries Repository::tree(const ObjectId& id) const {
  const auto found = look_up<git_tree, git_tree_lookup, git_tree_free>(handle_.get(), id);
  TreeEntries entries;
  for (std::size_t i = 0; i < git_tree_entrycount(found.get()); ++i) {
    const git_tree_entry* entry = git_tree_entry_byindex(found.get(), i);
    const git_filemode_t mode = git_tree_entry_filemode(entry);
    std::string name = git_tree_entry_name(entry);
    const bool plain =
        !contains(name, "/") && (mode == GIT_FILEMODE_TREE || mode == GIT_FILEMODE_BLOB ||
                                 mode == GIT_FILEMODE_BLOB_EXECUTABLE);
    if (mode == GIT_FILEMODE_TREE) name += '/';
    if (!plain || entries.contains(name)) name += " (not a plain file)";
    entries.emplace_hint(entries.end(), std::move(name), from_oid(git_tree_entry_id(entry)));
  }
  return entries;
}

Error sha256_repository(std::string_view name) {
  return uncheckable(code::git_error,
                     "{} is a git repository with SHA-256 ids, and a ledger's has SHA-1 ids; if it "
                     "keeps a static copy, check that out with `git clone` and name the work tree",
                     name);
}

Command git_command(const Path& repository, const std::vector<std::string>& arguments) {
  Command command{
      .arguments = {"git", "--git-dir=" + repository.string()},
      .environment = {"GIT_TERMINAL_PROMPT=0", "LC_ALL=C", "GIT_NO_REPLACE_OBJECTS=1", "GIT_DIR",
                      "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"}};
  // Git does not read the variable that names the authorities for the rest of kledger.
  if (const std::string authorities = environment_variable("SSL_CERT_FILE");
      !authorities.empty() && environment_variable("GIT_SSL_CAINFO").empty())
    command.environment.push_back("GIT_SSL_CAINFO=" + authorities);
  // Other users can read a command's words, but not its environment.
  for (std::size_t n = 0; const auto& [origin, login] : logins()) {
    const std::string helper = fmt::format("credential.{}.helper=", origin);
    command.environment.push_back(
        fmt::format("KLEDGER_LOGIN_{}=username={}\npassword={}", ++n, login.user, login.password));
    command.arguments.insert(
        command.arguments.end(),
        {"-c", helper, "-c", fmt::format("{}!printenv KLEDGER_LOGIN_{} #", helper, n)});
  }
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return command;
}

std::string run_git(const Command& command) {
  Outcome outcome = run(command);
  if (outcome.succeeded()) return std::move(outcome.output);
  if (contains(outcome.errors, "could not read Username"))
    throw uncheckable(code::git_error,
                      "the remote wants a login, and git has none for it; see `git help "
                      "credentials`");
  if (contains(outcome.errors, "mismatched algorithms")) throw sha256_repository("the remote");
  throw uncheckable(code::git_error, "git failed: {}",
                    outcome.timed_out
                        ? "it took too long"
                        : replace_all(first_characters(trim(outcome.errors), 600), "\n", " "));
}

}  // namespace kledger
