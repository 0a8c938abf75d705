#pragma once

#include <map>
#include <string>

#include "ledger/system/files.hpp"
#include "verifier/paper/read/project.hpp"

namespace kledger {

struct LatexFile {
  Path path;         ///< From the main file's folder.
  std::string name;  ///< What places call it: `path`, joined to the folder in the main file's name.
  std::string text;
  std::size_t first_line = 1;
};

/// The files of a project: those in its folder, and those that `filecontents` writes.
class LatexFiles {
 public:
  LatexFiles(const std::string& main_file, PaperFolder folder)
      : main_(main_file), folder_(std::move(folder)) {}

  [[nodiscard]] std::string job_name() const { return main_.stem().string(); }

  /// Adds a file of `filecontents`, which is named after the place where its text stands.
  void add(LatexFile file);

  /// Returns null if there is no such file. The file lives as long as this does.
  /// Throws `UNREADABLE` or `OUTSIDE_PROJECT`.
  const LatexFile* find(const Path& path);

 private:
  Path main_;
  PaperFolder folder_;
  std::map<Path, LatexFile> files_;
};

/// Whether a file that a project lacks comes with TeX, and so holds nothing of the paper.
bool comes_with_tex(std::string_view name);

}  // namespace kledger
