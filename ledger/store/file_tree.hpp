#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "ledger/store/object.hpp"
#include "ledger/system/files.hpp"

namespace kledger {

/// A ledger's files, wherever they are kept. Nothing in them is trusted. Thread-safe.
class FileTree {
 public:
  using Visitor = std::function<void(const std::string& path)>;

  /// No file is larger than a bundle of the largest entries.
  static constexpr std::size_t most_bytes = 17 * limits::mib;

  virtual ~FileTree() = default;

  /// A refusal means that the file is there and damaged.
  [[nodiscard]] virtual std::optional<std::string> read(const std::string& path) const = 0;

  /// Visits every file. A web server cannot list its files, and visits none.
  virtual void list(const Visitor& visit) const = 0;
};

using FileTreePtr = std::shared_ptr<const FileTree>;

/// Leaves out a `.git` at the top.
FileTreePtr folder_tree(const Path& folder);
FileTreePtr web_tree(const std::string& url);
FileTreePtr git_tree_at(const Path& repository, TreeEntries top);
FileTreePtr git_tree_at(const Path& repository, const ObjectId& commit);

/// Visits each path that is in only one of two commits, or that differs between them.
void list_changes(const Path& repository, const ObjectId& before, const ObjectId& after,
                  const FileTree::Visitor& visit);

}  // namespace kledger
