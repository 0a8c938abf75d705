#pragma once

#include <optional>
#include <string>

#include "ledger/log/checkpoint.hpp"
#include "ledger/store/file_tree.hpp"

namespace kledger {

/// The parts of a ledger folder, or of a mirror's, which has no private part.
struct LedgerFolder {
  Path root;

  [[nodiscard]] Path repository() const { return root / "ledger.git"; }
  [[nodiscard]] Path trust() const { return root / "trust"; }
  [[nodiscard]] Path index() const { return root / "index"; }
  [[nodiscard]] Path settings() const { return root / "settings.json"; }
  [[nodiscard]] Path writer_lock() const { return root / "writer.lock"; }
  [[nodiscard]] Path daemon_address() const { return root / "daemon.url"; }

  [[nodiscard]] Path witness_objections() const { return root / "witness-objections.json"; }

  /// A mirror keeps the repositories that it refused, and what it last fetched of `content`.
  [[nodiscard]] Path evidence() const { return root / "evidence"; }
  [[nodiscard]] Path fetched_content() const { return root / "upstream-content.git"; }

  /// May be a link to a folder elsewhere.
  [[nodiscard]] Path secrets() const { return root / "private"; }
  [[nodiscard]] bool has_secrets() const { return is_present(secrets()); }
  [[nodiscard]] Path maintainer_key() const { return secrets() / "maintainer.key"; }
  [[nodiscard]] Path signer_state() const { return secrets() / "signer-state.json"; }
};

/// Where a ledger is: a ledger folder, a clone, a plain copy of its files, or a URL.
class Location {
 public:
  /// Throws `NOT_A_LEDGER`.
  explicit Location(const std::string& name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_remote() const;
  [[nodiscard]] const std::optional<LedgerFolder>& folder() const { return folder_; }

  /// Set unless the ledger is a URL or plain files. A clone's work tree counts as plain files,
  /// unless it is sparse.
  [[nodiscard]] const std::optional<Path>& repository() const { return repository_; }

  /// The files as they are now.
  [[nodiscard]] FileTreePtr files() const;

 private:
  std::string name_;
  std::optional<LedgerFolder> folder_;
  std::optional<Path> repository_;
};

/// Whether `folder` has a ledger's own files at its top, and not just something of the same name.
bool is_plain_copy(const Path& folder);

/// Whether a Location can be made of `folder`.
bool holds_ledger(const Path& folder);

/// Throws `FILE_MISSING` or `BAD_CHECKPOINT`.
Checkpoint read_checkpoint(const FileTree& files);

}  // namespace kledger
