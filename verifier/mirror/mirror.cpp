#include "verifier/mirror/mirror.hpp"

#include "ledger/base/errors.hpp"
#include "ledger/index/tile_hashes.hpp"
#include "ledger/json/print.hpp"
#include "ledger/rules/authority.hpp"
#include "ledger/store/consolidate.hpp"
#include "ledger/store/repository.hpp"
#include "ledger/system/text_file.hpp"
#include "verifier/audit/layout_check.hpp"
#include "verifier/mirror/fetch.hpp"
#include "verifier/mirror/follow_state.hpp"
#include "verifier/mirror/mirrored_content.hpp"
#include "verifier/mirror/plain_copy.hpp"
#include "verifier/proof/fork.hpp"

namespace kledger {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t packs_tolerated = 16;

// This file marks a quarantine that was filled from plain files, and then a mirror that has taken
// such a commit. No upstream's history contains it, so that mirror never fetches by git again.
constexpr const char* plain_copy_mark = "from-plain-files";

LedgerFolder prepared(const LedgerFolder& folder, const Path& trust_file) {
  if (folder.has_secrets())
    throw bad_usage("{} is a ledger that signs, and cannot also be a mirror", folder.root.string());
  const bool has_trust = is_present(folder.trust());
  if (!has_trust && !is_vacant(folder.root)) {
    throw refused(code::already_exists, "{} is neither empty nor a mirror", folder.root.string());
  }
  if (!has_trust && trust_file.empty()) throw bad_usage("a new mirror needs --trust FILE");
  if (!trust_file.empty()) {
    const std::string text = read_text(trust_file);
    const Digest genesis = Trust::parse(text, trust_file).genesis();
    const bool holds_entries = has_trust && is_present(folder.repository() / "HEAD") &&
                               Repository(folder.repository()).resolve(main_ref);
    if (holds_entries &&
        Trust::parse(read_file(folder.trust()), folder.trust()).genesis() != genesis) {
      throw refused(code::wrong_genesis, "{} mirrors another ledger than the trust file describes",
                    folder.root.string());
    }
    make_folders(folder.root);
    write_durably(folder.trust(), text);
  }
  if (!is_present(folder.repository() / "HEAD")) Repository::create(folder.repository());
  return folder;
}

bool descends_from(const Repository& repository, const ObjectId& commit, const ObjectId& ancestor) {
  std::optional<ObjectId> at = commit;
  while (at && at != ancestor) at = repository.commit(*at).parent;
  return at.has_value();
}

// The size of the newest checkpoint with its quorum, as of the last commit to `log`.
std::uint64_t witnessed_size(const Snapshot& log) {
  const std::string_view earlier = log.witnessed_checkpoint();
  return Checkpoint::parse(earlier.empty() ? log.checkpoint() : earlier).size();
}

// The index last, since it is what makes a pack visible.
void link_packs(const Path& from, const Path& to) {
  for (const char* extension : {".pack", ".idx"}) {
    for (const auto& file : fs::directory_iterator(pack_folder(from))) {
      const Path target = pack_folder(to) / file.path().filename();
      if (file.path().extension() == extension && !is_present(target))
        create_hard_link(file.path(), target);
    }
  }
  sync_folder(pack_folder(to));
}

}  // namespace

ProvenFault::ProvenFault(const std::string& code, const std::string& summary, const Path& evidence)
    : Error(Failure::refused, code,
            fmt::format(fmt::runtime(code == code::history_rewritten
                                         ? "{}; they are kept in {}"
                                         : "{}; `kledger verify {}` checks the evidence"),
                        summary, evidence.string())),
      summary_(summary),
      evidence_(evidence) {}

Mirror::Mirror(const LedgerFolder& folder, const std::string& upstream, const Path& trust_file,
               Quorum quorum)
    : folder_(prepared(folder, trust_file)),
      lock_(folder, {}),
      upstream_(upstream),
      trust_(Trust::parse(read_file(folder.trust()), folder.trust())),
      quorum_(quorum),
      ledger_(Location(folder.root)) {
  write_durably(folder.settings(), Settings::text_for_mirror(upstream));
}

Mirror::Progress Mirror::update() {
  const auto held = Repository(folder_.repository()).resolve(main_ref);
  if (held) ledger_.refresh();
  const ObjectId commit = fetch(held);
  Progress progress;
  {
    Appender log(ledger_.index());
    progress.old_size = held ? log.size() : 0;
    if (commit != held) {
      const FileTreePtr files = git_tree_at(quarantine(), commit);
      const Checkpoint offered = read_checkpoint(*files);
      const std::string witnessed = files->witnessed_checkpoint();
      require_own_log(offered, progress.old_size);
      upstream_size_ = offered.size();
      if (held) check_history(offered, *files, log);
      if (!held) log.start_afresh(offered.origin());
      audit_new(offered, commit, held, log);
      progress.withheld = update_content(folder_, log, progress.old_size, {upstream_, git_remote_});
      if (progress.withheld && git_remote_ && files->read(progress.withheld->path()))
        throw uncheckable(code::git_error,
                          "{} keeps a static copy, and is no ledger's repository; mirror a "
                          "checkout of it, or the site that serves it",
                          upstream_);
      accept(commit, held);
      log.commit(offered, witnessed);
    } else {
      progress.withheld = update_content(folder_, log, progress.old_size, {upstream_, git_remote_});
    }
    upstream_size_ = progress.size = log.size();
    progress.as_of = log.latest_time();
  }
  remove_all(quarantine());
  remove_all(downloads());
  consolidate(folder_.repository(), packs_tolerated);
  return progress;
}

// The quarantine borrows the mirror's objects, so git asks only for what is new. One that is left
// from an interrupted run keeps what it had fetched.
ObjectId Mirror::fetch(const std::optional<ObjectId>& held) {
  const auto& remote = git_remote_ =
      is_present(folder_.root / plain_copy_mark) ? std::nullopt : git_remote_of(upstream_);
  if (!remote || is_present(quarantine() / plain_copy_mark)) remove_all(quarantine());
  if (!is_present(quarantine() / "HEAD")) Repository::create(quarantine());
  replace_file(quarantine() / "objects/info/alternates",
               absolute(folder_.repository() / "objects").string() + '\n');
  for (const char* lock : {"refs/heads/main.lock", "HEAD.lock", "shallow.lock"})
    remove(quarantine() / lock);
  if (!remote) return copy_plain_files(held);
  return held ? fetch_news(quarantine(), *remote, *held) : fetch_main(quarantine(), *remote);
}

// A fork is looked for first, since another history's files do not fit on top of this one's.
ObjectId Mirror::copy_plain_files(const std::optional<ObjectId>& held) try {
  replace_file(quarantine() / plain_copy_mark, "");
  const Location upstream(upstream_);
  const FileTreePtr files =
      upstream.is_remote() ? resuming_tree(upstream.files(), downloads()) : upstream.files();
  const Checkpoint offered = read_checkpoint(*files);
  const Snapshot log(ledger_.index());
  require_own_log(offered, held ? log.size() : 0);
  if (!held) return commit_plain_copy(quarantine(), std::nullopt, *files, offered);
  if (offered.str() == log.checkpoint()) return *held;
  check_history(offered, *files, log);
  return commit_plain_copy(quarantine(), HeldLog{*held, log}, *files, offered);
} catch (const Error& error) {
  if (error.code() != code::file_missing || error.failure() != Failure::refused) throw;
  throw uncheckable(code::file_missing, "{}: {}; an upload may be under way", upstream_,
                    error.what());
}

// A longer log of the same name may have a new key, which only its audit can tell.
void Mirror::require_own_log(const Checkpoint& offered, std::uint64_t held_size) {
  const bool may_have_new_key =
      offered.origin() == trust_.logs().front().name() && offered.size() > held_size;
  if (may_have_new_key || !trust_.log_signers(offered).empty()) return;
  remove_all(quarantine());
  throw refused(code::untrusted_checkpoint,
                "the upstream is another ledger: its checkpoint, of {}, is not signed by a log key "
                "in the trust file",
                excerpt(offered.origin()));
}

void Mirror::check_history(const Checkpoint& offered, const FileTree& files, const Snapshot& log) {
  const Checkpoint held = Checkpoint::parse(log.checkpoint());
  const bool grew = offered.size() >= held.size();
  const Fork fork = grew ? Fork::between(held, offered, TileHashes(files, offered.size()))
                         : Fork::between(offered, held, log);
  const bool is_signed = !trust_.log_signers(offered).empty();
  if (fork.prefix_root == fork.smaller.head().root) {
    if (!grew)
      throw uncheckable(code::upstream_behind,
                        "the upstream is behind: it has {} entries, and this mirror {}",
                        offered.size(), held.size());
  } else if (is_signed && verify_consistency({fork.smaller.size(), fork.prefix_root},
                                             fork.larger.head(), fork.proof)) {
    const Path evidence = new_evidence_path(offered, ".json");
    write_durably(evidence, pretty(fork.json()));
    remove_all(quarantine());
    throw ProvenFault(code::fork, fork.summary(), evidence);
  } else if (!grew) {
    require_signed(offered, trust_);
  }
}

void Mirror::audit_new(const Checkpoint& offered, const ObjectId& commit,
                       const std::optional<ObjectId>& held, Appender& log) {
  const FileTreePtr files = git_tree_at(quarantine(), commit);
  std::optional<StrayCheck> strays;
  if (!held) strays.emplace(*files, offered.size());
  Findings findings = replay_for(trust_, *files, offered, log);
  if (findings.ok() && strays) std::move(*strays).finish(log, findings);
  if (findings.ok() && held) {
    list_changes(quarantine(), *held, commit, [&](const std::string& path) {
      findings.check([&] { check_path(*files, path, log); });
    });
  }
  if (findings.ok()) {
    findings.check([&] {
      // Entries that await their witnesses are taken only along with news from the witnesses.
      const std::uint64_t size = require_witnessed(offered, *files, log, trust_, quorum_);
      if (held && size < offered.size() && size <= witnessed_size(log))
        require_signed(offered, trust_);
    });
  }
  try {
    findings.require_ok();
  } catch (const Error& error) {
    throw ProvenFault(error.code(), error.what(), keep_quarantine(offered));
  }
  if (held && !descends_from(Repository(quarantine()), commit, *held)) {
    throw ProvenFault(
        code::history_rewritten,
        "the upstream's branch was force-pushed or merged: its log is sound, but its git history "
        "does not extend this mirror's",
        keep_quarantine(offered));
  }
}

// The quarantine becomes a repository of its own, in which anyone finds the same fault.
Path Mirror::keep_quarantine(const Checkpoint& offered) {
  Path evidence = new_evidence_path(offered, ".git");
  link_packs(folder_.repository(), quarantine());
  remove(quarantine() / "objects/info/alternates");
  remove_all(evidence);
  rename(quarantine(), evidence);
  return evidence;
}

void Mirror::accept(const ObjectId& commit, const std::optional<ObjectId>& held) {
  // A fetch makes one pack, except by git's dumb protocol, which may leave objects loose.
  if (!run_git(git_command(quarantine(), {"count-objects"})).starts_with("0 ")) {
    run_git(git_command(quarantine(), {"repack", "-q", "-l", "-n"}));
  }
  if (is_present(quarantine() / plain_copy_mark)) write_durably(folder_.root / plain_copy_mark, "");
  link_packs(quarantine(), folder_.repository());
  Repository(folder_.repository()).move_ref(main_ref, held, commit);
}

Path Mirror::new_evidence_path(const Checkpoint& offered, std::string_view extension) const {
  make_folders(folder_.evidence());
  return folder_.evidence() / fmt::format("{}-{}{}", offered.size(),
                                          Digest::of(offered.str()).hex().substr(0, 8), extension);
}

}  // namespace kledger
