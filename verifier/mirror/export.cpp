#include "verifier/mirror/export.hpp"

#include <algorithm>
#include <array>

#include <fcntl.h>
#include <unistd.h>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/index/content_list.hpp"
#include "ledger/index/log_reader.hpp"
#include "ledger/rules/authority.hpp"
#include "ledger/store/content_branch.hpp"
#include "ledger/store/repository.hpp"
#include "ledger/system/progress.hpp"
#include "verifier/audit/layout_check.hpp"
#include "verifier/mirror/export_proofs.hpp"

namespace kledger {
namespace {

namespace fs = std::filesystem;

// What a new repository or site has before anything is published to it.
bool is_scaffolding(const fs::directory_entry& file) {
  constexpr std::array usual{"CNAME", "README", "LICENSE", "404",
                             "index", "robots", "favicon", "kledger"};
  const std::string stem = file.path().stem();
  return stem.starts_with('.') ||
         (!file.is_directory() && (stem.starts_with('_') || std::ranges::count(usual, stem) > 0));
}

std::optional<Checkpoint> checkpoint_in(const Path& folder) try {
  const auto note = read_file_if_any(folder / checkpoint_path);
  return note ? std::optional(Checkpoint::parse(*note)) : std::nullopt;
} catch (const Error& error) {
  if (error.failure() != Failure::refused) throw;
  throw error.at(fmt::format("delete {}, and export again", (folder / checkpoint_path).string()));
}

// Returns the size of the export that is there.
std::uint64_t require_own_folder(const Path& folder, const Checkpoint& latest,
                                 const Snapshot& log) {
  if (const auto earlier = checkpoint_in(folder)) {
    if (earlier->origin() != latest.origin())
      throw refused(code::already_exists, "{} holds a static copy of another ledger, {}",
                    folder.string(), excerpt(earlier->origin()));
    if (earlier->size() > latest.size())
      throw refused(code::repository_behind,
                    "{} holds a static copy of {} entries, and this ledger has only {}",
                    folder.string(), earlier->size(), latest.size());
    if (tree_root(earlier->size(), log) == earlier->head().root) return earlier->size();
    throw refused(code::fork, "{} holds a static copy that this ledger does not extend",
                  folder.string());
  }
  if (std::ranges::all_of(fs::directory_iterator(folder), is_scaffolding) ||
      is_present(folder / attributes_path))
    return 0;
  throw refused(code::already_exists, "{} is neither empty nor a static copy", folder.string());
}

// Whether the checkpoint of `size` covers the file, which was then synced before it.
bool is_covered(const std::string& path, std::uint64_t size, const Snapshot& log) {
  if (const auto digest = digest_in_path(path))
    return log.lookup(LookupKey::record(*digest)).front() < size;
  const auto tile = Tile::parse(path);
  return tile && tile->width <= Tile::in_tree(size, tile->level, tile->n).width;
}

bool is_intact(const Path& folder, const std::string& path, const Snapshot& log) try {
  require_contents(path, read_file(folder / path, FileTree::most_bytes), log);
  return true;
} catch (const Error&) {
  return false;
}

// The copy offers the trust file that is given, or else the one that it has.
void require_fit_trust(const Path& folder, const std::optional<std::string>& given,
                       const Checkpoint& checkpoint, const Snapshot& log) try {
  if (const auto text = given ? given : read_file_if_any(folder / "trust"))
    require_trusted(checkpoint, log.policies(), Trust::parse(*text), Quorum::ignored);
} catch (const Error& error) {
  throw error.at("nothing was exported, as the copy would fail against its own trust file");
}

// Every checkpoint that was released has a commit.
FileTreePtr files_as_of(const Path& path, std::uint64_t size) {
  const Repository repository(path);
  for (auto at = repository.resolve(main_ref); at; at = repository.commit(*at).parent) {
    const TreeEntries top = repository.top_of(*at);
    const auto note = top.find(checkpoint_path);
    if (note != top.end() &&
        Checkpoint::parse(repository.blob(note->second, FileTree::most_bytes)).size() == size)
      return git_tree_at(path, top);
  }
  throw uncheckable(code::git_error, "{} has no commit for its witnessed checkpoint, of size {}",
                    path.string(), size);
}

// A stranger's note changes no verdict, and nor does a policy that revokes nothing more.
bool changes_a_verdict(const Snapshot& log, Position begin, Position end) {
  for (Position position = begin; position < end; ++position) {
    if (log.entry(position).kind != Kind::statement) continue;
    const auto statement = log.statement(position);
    if (const auto* change = statement->as<PolicyChange>()) {
      if (change->policy->revocations != log.policies().in_force_at(position).revocations)
        return true;
    } else if (statement->note() == nullptr && statement->as<Withdrawal>() == nullptr) {
      return true;
    }
  }
  return false;
}

// What has been erased goes at once, even if the erasure still awaits its witnesses.
void export_content(const Snapshot& log, const Path& folder, Exported& exported) {
  const ContentList list = ContentList::of(log);
  for (const Content& content : list.erased) remove(folder / content.path());
  const FileTreePtr copy = folder_tree(folder);
  for (const Content& content : list.to_hold) {
    if (content.owner >= exported.size || read_content(*copy, content)) continue;
    if (const auto bytes = log.content(content)) {
      write_in_place(folder / content.path(), *bytes);
      ++exported.written;
    } else if (!exported.withheld) {
      exported.withheld = content;
    }
  }
}

void remove_replaced_tiles(const Path& folder, std::uint64_t old_size, std::uint64_t size) {
  for (const Tile& tile : new_tiles(old_size, size)) {
    if (tile.is_partial()) continue;
    remove_all(folder / (tile.path() + ".p"));
    if (tile.level == 0) remove_all(folder / (tile.bundle().path() + ".p"));
  }
}

}  // namespace

Exported export_files(const Ledger& ledger, const Path& folder, const ExportOptions& options) {
  if (ledger.location().is_remote())
    throw bad_usage("export needs a ledger on this machine; `kledger mirror` makes one");
  // The ledger is read under the lock, so the export that writes last has the newest entries.
  make_folders(folder);
  const auto lock = try_lock(folder, std::chrono::hours(1));
  if (!lock)
    throw uncheckable(code::ledger_busy, "another export is writing to {}", folder.string());
  remove_unfinished_files(folder);
  FileTreePtr files = ledger.location().files();
  Checkpoint checkpoint = read_checkpoint(*files);
  ledger.refresh();
  const Snapshot log(ledger.index());
  const std::uint64_t old_size = require_own_folder(folder, checkpoint, log);
  const std::uint64_t latest_size = checkpoint.size();
  // A static copy has one checkpoint, so it gets the newest with its quorum, but never goes back.
  if (const std::string note = log.usable_as_witnessed(files->witnessed_checkpoint());
      !note.empty() && Checkpoint::parse(note).size() >= old_size) {
    checkpoint = Checkpoint::parse(note);
    files = files_as_of(ledger.location().repository().value(), checkpoint.size());
  }
  const bool has_proofs = options.proofs || ProofExport::is_kept_in(folder);
  if (has_proofs) require_fit_trust(folder, options.trust, checkpoint, log);

  // No reader asks for a file before a checkpoint names it, so files are written in place and
  // synced together. After an interruption, all that no checkpoint covers is written again.
  Exported exported{.size = checkpoint.size(),
                    .awaiting = latest_size - checkpoint.size(),
                    .is_outdated = changes_a_verdict(log, checkpoint.size(), latest_size)};
  if (!is_present(folder / attributes_path))
    write_durably(folder / attributes_path, attributes_content);
  // GitHub Pages otherwise runs Jekyll, which rewrites an artifact that starts with `---`.
  if (!is_present(folder / ".nojekyll")) write_durably(folder / ".nojekyll", "");
  ProgressBar progress("Exporting records");
  std::uint64_t records = 0;
  files->list([&](const std::string& path) {
    if (digest_in_path(path)) progress.show(records++, log.record_count());
    require_expected(path, log);
    const Path target = folder / path;
    if (path == checkpoint_path || path == attributes_path) return;
    if (is_covered(path, old_size, log)) {
      if (is_intact(folder, path, log)) return;
      if (is_present(target)) ++exported.repaired;
    }
    const std::string bytes = files->require(path);
    require_contents(path, bytes, log);
    write_in_place(target, bytes);
    ++exported.written;
  });
  export_content(log, folder, exported);
  std::optional<ProofExport> proofs;
  if (has_proofs)
    exported.written += proofs.emplace(log, folder).write(checkpoint.size(), options.trust);
  if (::syncfs(Descriptor::open(folder, O_RDONLY).number()) != 0)
    throw io_error("sync", folder, errno);
  write_durably(folder / checkpoint_path, checkpoint.str());
  remove_replaced_tiles(folder, old_size, checkpoint.size());
  if (proofs) proofs->remove_older_than(old_size);
  return exported;
}

}  // namespace kledger
