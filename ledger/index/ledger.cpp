#include "ledger/index/ledger.hpp"

#include <unistd.h>

#include "ledger/base/errors.hpp"
#include "ledger/index/crash.hpp"
#include "ledger/index/log_reader.hpp"
#include "ledger/index/replay.hpp"

namespace kledger {

Path index_folder(const Location& location) {
  const auto& folder = location.folder();
  if (folder &&
      ::access((is_present(folder->index()) ? folder->index() : folder->root).c_str(), W_OK) == 0)
    return folder->index();
  return cache_folder() / Digest::of(location.name()).hex().substr(0, 32);
}

Ledger::Ledger(Location location) : location_(std::move(location)) {
  const Path folder = index_folder(location_);
  leave_on_crash(Database::damage_mark(folder));
  index_ = std::make_unique<QueryIndex>(folder);
  index_->read_content_from([this] { return location_.files(); });
}

// A daemon's cosigned checkpoint may not be its latest. A static host ignores the query.
Checkpoint Ledger::latest_checkpoint(const FileTree& files) const {
  Checkpoint checkpoint = read_checkpoint(files);
  if (!location_.is_remote() || !checkpoint.has_cosignatures()) return checkpoint;
  const auto latest = location_.files()->read("checkpoint?latest=true");
  return latest ? Checkpoint::parse(*latest) : checkpoint;
}

bool Ledger::is_current() const {
  const FileTreePtr files = location_.files();
  const std::string note = latest_checkpoint(*files).str();
  const Snapshot log(*index_);
  return note == log.checkpoint() &&
         log.usable_as_witnessed(files->witnessed_checkpoint()) == log.witnessed_checkpoint();
}

void Ledger::refresh(Growth growth) const {
  if (is_current()) return;
  // A writer holds the index while it moves the branch, so the files are read again after the wait.
  Appender tail(*index_);
  const Path downloads = index_->folder() / "downloads";
  const FileTreePtr files =
      location_.is_remote() ? resuming_tree(location_.files(), downloads) : location_.files();
  const Checkpoint checkpoint = latest_checkpoint(*files);
  const bool may_extend = tail.size() > 0 && tail.size() <= checkpoint.size() &&
                          tail.policies().origin == checkpoint.origin();
  if (!may_extend || !replay(*files, checkpoint.head(), tail).ok()) {
    if (growth == Growth::only_forward)
      throw refused(code::fork, "the files no longer extend the log that is being served");
    tail.start_afresh(checkpoint.origin());
    replay(*files, checkpoint.head(), tail).require_ok();
  }
  if (location_.is_remote()) remove_all(downloads);
  tail.commit(checkpoint, files->witnessed_checkpoint());
}

std::string Ledger::read_record(Position first, const Digest& digest, Kind kind) const {
  return read_record_file(*location_.files(), first, digest, kind);
}

}  // namespace kledger
