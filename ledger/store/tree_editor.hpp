#pragma once

#include <map>
#include <memory>
#include <string>

#include "ledger/store/pack.hpp"

namespace kledger {

/// A git tree under edit. Folders are read when first touched and then stay in memory, so a commit
/// on the right edge of the log reads nothing from the repository.
class TreeEditor {
 public:
  TreeEditor(Path repository, TreeEntries root);

  void put(std::string_view path, const ObjectId& blob);
  void remove(std::string_view path);
  void remove_folder(std::string_view path);

  /// Adds the changed folders to `pack`, all but the root, whose entries it returns.
  const TreeEntries& write(Pack& pack);

  /// Does the part of write() that is under the top folder `name`, which ends with a slash.
  void write_folder(std::string_view name, Pack& pack);

  /// Frees the memory of a folder that has been written and will not change again.
  void forget(std::string_view path);

 private:
  struct Folder {
    TreeEntries entries;
    std::map<std::string, std::unique_ptr<Folder>, std::less<>> open;
    bool changed = false;
  };

  Folder& change_parent_of(std::string_view& path);
  static void write_below(Folder& folder, Pack& pack);
  static void write_child(Folder& parent, const std::string& name, Folder& child, Pack& pack);

  Path repository_;
  Folder root_;
};

}  // namespace kledger
