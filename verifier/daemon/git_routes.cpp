#include "verifier/daemon/git_routes.hpp"

#include <algorithm>
#include <atomic>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/store/repository.hpp"
#include "ledger/system/compression.hpp"

namespace kledger {
namespace {

constexpr const char* advertisement_type = "application/x-git-upload-pack-advertisement";
constexpr const char* result_type = "application/x-git-upload-pack-result";
constexpr std::size_t bundles_at_once = 4;
constexpr std::size_t negotiation_bytes = 10 * limits::mib;

Error read_only() {
  return refused(code::read_only,
                 "this repository takes no push; send signed statements to /v1/entries");
}

// The header goes into git's environment, so only its version is passed on.
int protocol_version(const Request& request) {
  const std::string wanted = request.header("git-protocol");
  return std::ranges::count(split(wanted, ':'), "version=2") > 0 ? 2 : 0;
}

// Limits how many gits run at once. Copies share one count.
class GitSlots {
 public:
  explicit GitSlots(std::size_t count) : count_(count) {}

  [[nodiscard]] std::shared_ptr<Process> start(const Command& command) const {
    const std::shared_ptr<void> slot(nullptr, [running = running_](void*) { --*running; });
    if (++*running_ > count_)
      throw uncheckable(code::overloaded, "too many clones at once; try again shortly");
    auto holder = std::make_shared<std::pair<std::shared_ptr<void>, Process>>(slot, command);
    return {holder, &holder->second};
  }

 private:
  std::size_t count_;
  std::shared_ptr<std::atomic<std::size_t>> running_ =
      std::make_shared<std::atomic<std::size_t>>(0);
};

// The name is compared with those in the folder, so that a request can name nothing else.
Response download_evidence(const Request& request, const Path& folder, const GitSlots& slots) {
  std::error_code no_folder;
  for (const Path& kept : std::filesystem::directory_iterator(folder, no_folder)) {
    if (evidence_route(kept) != request.path) continue;
    Response response{200, json_type, "", {{"Content-Disposition", "attachment"}}};
    if (kept.extension() == ".git") {
      response.type = binary_type;
      response.stream = slots.start(git_command(
          kept, {"-c", "pack.window=0", "bundle", "create", "--quiet", "-", "HEAD", main_ref}));
    } else {
      response.body = read_file(kept);
    }
    return response;
  }
  throw refused(code::not_found, "there is no evidence named {}", excerpt(request.text("name")));
}

class UploadPack {
 public:
  UploadPack(Path repository, std::size_t most_at_once)
      : repository_(std::move(repository)), slots_(most_at_once) {}

  [[nodiscard]] Response advertise(const Request& request) const {
    if (request.text("service") != "git-upload-pack") throw read_only();
    const char* preamble =
        protocol_version(request) == 2 ? "" : "001e# service=git-upload-pack\n0000";
    return {200, advertisement_type, preamble, {}, start(request, "--advertise-refs", "")};
  }

  [[nodiscard]] Response upload(const Request& request) const {
    return {200,
            result_type,
            "",
            {},
            start(request, "--timeout=600", unpack(request.body, negotiation_bytes))};
  }

 private:
  [[nodiscard]] std::shared_ptr<Process> start(const Request& request, const char* option,
                                               std::string input) const {
    // Packs hold what deltas there are to find, so git only has to copy them.
    Command command = git_command(
        repository_, {"-c", "pack.window=0", "-c", "transfer.hideRefs=refs/kledger", "upload-pack",
                      "--strict", "--stateless-rpc", option, repository_});
    command.environment.push_back(
        fmt::format("GIT_PROTOCOL=version={}", protocol_version(request)));
    command.input = std::move(input);
    return slots_.start(command);
  }

  Path repository_;
  GitSlots slots_;
};

}  // namespace

void add_git_routes(Router& router, const Path& repository, std::size_t most_at_once) {
  const UploadPack git(repository, most_at_once);
  router.add({"GET",
              "/ledger.git/info/refs",
              "Git's smart HTTP: the refs",
              [git](const Request& request) { return git.advertise(request); },
              {{"service", "git-upload-pack", schema::text()}},
              advertisement_type},
             Lane::page);
  router.add({"POST",
              "/ledger.git/git-upload-pack",
              "Git's smart HTTP: a fetch",
              [git](const Request& request) { return git.upload(request); },
              {},
              result_type},
             Lane::page);
  router.add({"POST", "/ledger.git/git-receive-pack", "Always refused",
              [](const Request&) -> Response { throw read_only(); }});
}

std::string evidence_route(const Path& evidence) {
  Path name = evidence.filename();
  if (name.extension() == ".git") name.replace_extension(".bundle");
  return "/v1/evidence/" + name.string();
}

void add_evidence_route(Router& router, const Path& folder) {
  router.add({"GET",
              "/v1/evidence/{name}",
              "A mirror's evidence: the proof of a fork, or a git bundle of what it refused",
              [folder, slots = GitSlots(bundles_at_once)](const Request& request) {
                return download_evidence(request, folder, slots);
              },
              {},
              "*/*"},
             Lane::page);
}

}  // namespace kledger
