#include "ledger/system/sandbox.hpp"

#include <algorithm>
#include <map>

#include <glob.h>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"

namespace kledger {
namespace {

namespace fs = std::filesystem;

// /etc and /opt hold keys and passwords too, so only what programs need of them is shown.
constexpr const char* system_files =
    "/{usr,bin,sbin,lib,lib32,lib64,nix/store,opt/{rocm*,amdgpu*,cuda*,nvidia},"
    "etc/{alternatives,ld.so.*,passwd,group,nsswitch.conf,hosts,localtime,os-release,fonts,"
    "python3*,OpenCL}}";
constexpr const char* gpu_files = "/{sys,run/opengl-driver}";
constexpr const char* gpu_devices = "/dev/{nvidia*,kfd,dri,dxg}";

std::vector<Path> paths_matching(const char* pattern) {
  glob_t found{};
  ::glob(pattern, GLOB_BRACE, nullptr, &found);
  const Owned<glob_t, ::globfree> owned(&found);
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

// The folder that kledger's archive keeps its libraries in, without which it cannot run itself.
Path own_libraries() {
  std::error_code unknown;
  return fs::read_symlink("/proc/self/exe", unknown).parent_path().parent_path() / "lib/kledger";
}

// bubblewrap mounts in order, so a folder must come before what it holds, as it does in a map.
class MountTable {
 public:
  void show(const std::vector<Path>& paths, const char* option) {
    for (const Path& path : paths) {
      std::error_code missing;
      const Path real = fs::canonical(path, missing);
      if (missing) continue;
      const Path named = absolute(path).lexically_normal();
      if (named != real && named != real / "") mounts_[named] = {"--symlink", real};
      mounts_[real] = {option, real};
      // `a/../b` leads nowhere unless there is an `a`.
      for (Path walked; const Path& step : absolute(path)) {
        if (step == "..") mounts_.try_emplace(weakly_canonical(walked), Mount{"--dir", {}});
        walked /= step;
      }
    }
  }

  void hide(const std::vector<Path>& paths) {
    for (const Path& path : paths) {
      std::error_code missing;
      const Path real = fs::canonical(path, missing);
      if (!missing) mounts_[real] = {hiding, {}};
    }
  }

  void append_to(std::vector<std::string>& words) const {
    std::vector<std::pair<Path, std::string_view>> around;
    for (const auto& [path, mount] : mounts_) {
      while (!around.empty() && !is_within(path, around.back().first)) around.pop_back();
      const bool is_shown = !around.empty() && around.back().second != hiding;
      if (mount.option == "--dir") {
        if (!is_shown) words.insert(words.end(), {"--dir", path});
        continue;
      }
      if (mount.option == hiding) {
        if (!is_shown) continue;
        is_directory(path) ? words.insert(words.end(), {"--tmpfs", path})
                           : words.insert(words.end(), {"--ro-bind", "/dev/null", path});
      } else if (is_shown &&
                 (mount.option == "--symlink" || mount.option == around.back().second)) {
        continue;
      } else {
        words.insert(words.end(), {std::string(mount.option), mount.source, path});
      }
      around.emplace_back(path, mount.option);
    }
  }

 private:
  static constexpr std::string_view hiding = "hide";

  struct Mount {
    std::string_view option;
    Path source;
  };

  std::map<Path, Mount> mounts_;
};

}  // namespace

bool is_within(const Path& path, const Path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

Command Sandbox::enclose(Command command) const {
  std::vector<std::string> words{find_program("bwrap"),
                                 "--unshare-all",
                                 "--die-with-parent",
                                 "--new-session",
                                 "--cap-drop",
                                 "ALL",
                                 "--proc",
                                 "/proc",
                                 "--dev",
                                 "/dev"};
  if (has_tmp) words.insert(words.end(), {"--tmpfs", "/tmp"});
  MountTable mounts;
  mounts.show(paths_matching(system_files), "--ro-bind");
  mounts.show({own_libraries()}, "--ro-bind");
  mounts.show(readable, "--ro-bind");
  mounts.show(writable, "--bind");
  if (has_gpus) {
    mounts.show(paths_matching(gpu_files), "--ro-bind");
    mounts.show(paths_matching(gpu_devices), "--dev-bind");
  }
  mounts.hide(hidden);
  mounts.append_to(words);
  if (!has_tmp) words.insert(words.end(), {"--remount-ro", "/dev"});
  words.insert(words.end(), {"--remount-ro", "/", "--chdir", working_folder, "--"});
  command.arguments.insert(command.arguments.begin(), words.begin(), words.end());
  command.inherits_environment = false;
  return command;
}

void require_sandbox(std::string_view consequence, const std::vector<std::string>& launcher) {
  std::string why = "bubblewrap is not installed, or not on PATH";
  try {
    Command trial = Sandbox().enclose({.arguments = {"true"}});
    if (!launcher.empty()) why = launcher.front() + " is not installed";
    trial.arguments.insert(trial.arguments.begin(), launcher.begin(), launcher.end());
    const Outcome outcome = run(trial);
    if (outcome.succeeded()) return;
    why = first_characters(trim(outcome.errors), 300);
  } catch (const Error& error) {
    if (error.code() != code::cannot_start) throw;
  }
  throw uncheckable(code::no_sandbox,
                    "the sandbox cannot start ({}), so {}. Pass --no-sandbox only if you isolate "
                    "strangers' code by other means",
                    why, consequence);
}

}  // namespace kledger
