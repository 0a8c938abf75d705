#include "ledger/store/file_tree.hpp"

#include <fcntl.h>

#include "ledger/base/errors.hpp"
#include "ledger/log/layout.hpp"

namespace kledger {
namespace {

class FolderTree final : public FileTree {
 public:
  explicit FolderTree(Path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] std::optional<std::string> read(const std::string& path) const override {
    return read_file_if_any(folder_ / path, most_bytes);
  }

  void list(const Visitor& visit) const override { list_under("", visit); }

 private:
  void list_under(const std::string& prefix, const Visitor& visit) const {
    for (const auto& file : std::filesystem::directory_iterator(folder_ / prefix)) {
      const std::string path = prefix + file.path().filename().string();
      if (is_hosts_file(path)) continue;
      if (file.is_directory() && !file.is_symlink()) {
        list_under(path + '/', visit);
      } else {
        visit(path);
      }
    }
  }

  Path folder_;
};

class ResumingTree final : public FileTree {
 public:
  ResumingTree(FileTreePtr source, Path folder)
      : source_(std::move(source)), folder_(std::move(folder)) {}

  [[nodiscard]] std::optional<std::string> read(const std::string& path) const override {
    if (auto bytes = kept(path)) return bytes;
    auto bytes = source_->read(path);
    if (bytes) keep(path, *bytes);
    return bytes;
  }

  [[nodiscard]] std::string require(const std::string& path) const override {
    if (auto bytes = kept(path)) return std::move(*bytes);
    std::string bytes = source_->require(path);
    keep(path, bytes);
    return bytes;
  }

  void list(const Visitor& visit) const override { source_->list(visit); }

 private:
  [[nodiscard]] std::optional<std::string> kept(const std::string& path) const {
    const auto digest = digest_in_path(path);
    auto bytes = digest ? read_file_if_any(folder_ / path, most_bytes) : std::nullopt;
    return bytes && Digest::of(*bytes) == digest ? bytes : std::nullopt;
  }

  // Nothing is synced, since kept() hashes what it finds.
  void keep(const std::string& path, std::string_view bytes) const {
    if (!digest_in_path(path)) return;
    const Path file = folder_ / path;
    make_folders(file.parent_path());
    Descriptor::open(file, O_WRONLY | O_CREAT | O_TRUNC).write_all(bytes, file);
  }

  FileTreePtr source_;
  Path folder_;
};

}  // namespace

std::string FileTree::require(const std::string& path) const {
  auto bytes = read_naming_path(*this, path);
  if (!bytes) throw refused(code::file_missing, "{} is missing", path);
  return std::move(*bytes);
}

std::optional<std::string> read_naming_path(const FileTree& files, const std::string& path) try {
  return files.read(path);
} catch (const Error& error) {
  throw error.at(path);
}

bool is_hosts_file(std::string_view path) {
  if (path.ends_with(" (not a plain file)")) path = path.substr(0, path.rfind(" ("));
  const std::string_view top = path.substr(0, path.find('/'));
  if (top != "tile" && top != "records") return top != checkpoint_path && top != attributes_path;
  // File managers, uploaders and makers of listings leave these in any folder.
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with('.') || name.ends_with(".partial") || name == "index.html" ||
         name == "Thumbs.db" || name == "desktop.ini";
}

FileTreePtr folder_tree(const Path& folder) {
  return std::make_shared<FolderTree>(folder);
}

FileTreePtr resuming_tree(FileTreePtr source, const Path& folder) {
  return std::make_shared<ResumingTree>(std::move(source), folder);
}

}  // namespace kledger
