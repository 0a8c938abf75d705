#include "verifier/mirror/fetch.hpp"

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/plain.hpp"
#include "ledger/log/layout.hpp"
#include "ledger/store/location.hpp"
#include "ledger/store/pack.hpp"
#include "ledger/system/progress.hpp"
#include "ledger/system/text_file.hpp"

namespace kledger {
namespace {

// The programs that `git fetch` runs (gitremote-helpers). With fsckObjects they refuse a pack that
// links to an object which is neither in it nor held.
Command transfer_command(const Path& repository, const std::string& url, const ObjectId& commit) {
  std::vector<std::string> words{"-c", "fetch.fsckObjects=true", "-c", "protocol.version=0"};
  if (is_url(url)) {
    words.insert(words.end(), {"remote-http", url, url});
  } else {
    words.insert(words.end(), {"fetch-pack", "--quiet", "--no-progress", "--thin", "--lock-pack",
                               url, main_ref});
  }
  Command command = git_command(repository, words);
  command.input = fmt::format("list\nfetch {} {}\n\n\n", to_hex(commit), main_ref);
  return command;
}

// Git writes what it receives into the folder of packs, so that folder's size is its progress.
Command showing_progress(Command fetch, const Path& repository) {
  const auto progress = std::make_shared<ProgressBar>("Fetching", ProgressBar::Unit::bytes);
  fetch.while_waiting = [progress, packs = pack_folder(repository)] {
    std::uint64_t bytes = 0;
    std::error_code gone;
    for (const auto& file : std::filesystem::directory_iterator(packs, gone)) {
      if (const std::uint64_t size = file.file_size(gone); !gone) bytes += size;
    }
    progress->show(bytes);
  };
  return fetch;
}

bool is_git_bundle(const Path& file) {
  std::string start;
  open_raw_input(file)(start);
  return starts_as_git_bundle(start);
}

std::optional<std::string> git_remote_at(const HttpClient& server) {
  const HttpClient::Reply status = server.get_patiently("/v1/status");
  if (is_daemons_status(status)) return server.base_url() + "/ledger.git";
  if (status.status == 429 || (status.status >= 500 && !fails_only_what_it_lacks(server)))
    throw uncheckable(code::server_error, "{}/v1/status answered {}", server.base_url(),
                      status.status);
  const HttpClient::Reply refs = server.get_patiently("/info/refs?service=git-upload-pack");
  // Git may have the credentials that a 401 asks for.
  if ((refs.status == 401 && server.get("/checkpoint").status != 200) ||
      (refs.status == 200 && contains(refs.body, main_ref)))
    return server.base_url();
  return std::nullopt;
}

}  // namespace

bool is_daemons_status(const HttpClient::Reply& reply) {
  const PlainJson json = PlainJson::parse(reply.body, nullptr, false);
  return reply.status == 200 && json.contains("origin") && json.contains("size");
}

bool fails_only_what_it_lacks(const HttpClient& server) {
  return server.get("/checkpoint").status == 200 && server.get("/no-such-file").status >= 500;
}

std::optional<std::string> git_remote_of(const std::string& upstream) {
  if (is_url(upstream))
    return upstream.ends_with(".git") ? upstream : git_remote_at(HttpClient(upstream));
  // This puts back any empty folders that a backup has dropped, which git would miss.
  if (holds_ledger(upstream)) std::ignore = Location(upstream);
  if (const LedgerFolder folder{upstream}; is_present(folder.repository()))
    return absolute(folder.repository());
  if (!is_present(upstream) && !contains(upstream, ":"))
    throw uncheckable(code::git_error, "there is no file or folder {} to mirror", upstream);
  if (upstream.ends_with(".git")) return upstream;
  const Path folder = upstream;
  if (std::error_code missing; is_regular_file(folder, missing) && !is_git_bundle(folder))
    throw uncheckable(
        code::git_error,
        "{} is a file, and not a git bundle; if it is an archive of a ledger, unpack it", upstream);
  if (!is_plain_copy(folder)) return upstream;
  // A repository that holds a static copy, or whose ids are SHA-256, only keeps the files.
  if (!is_present(folder / ".git") || is_present(folder / ".nojekyll")) return std::nullopt;
  const Outcome tip =
      run(git_command(folder / ".git", {"show-ref", "--verify", "--hash", main_ref}));
  const bool is_clone = tip.succeeded() && parse_object_id(trim(tip.output));
  return is_clone ? std::optional(upstream) : std::nullopt;
}

ObjectId fetch_main(const Path& repository, const std::string& remote) {
  run_git(showing_progress(
      git_command(repository,
                  {"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--update-head-ok",
                   "--", remote, fmt::format("+{0}:{0}", main_ref)}),
      repository));
  if (const auto commit = Repository(repository).resolve(main_ref)) return *commit;
  throw uncheckable(code::not_a_ledger,
                    "{} gave no whole branch main; a shallow clone cannot be mirrored", remote);
}

// `git fetch` ends by walking every folder of the tree that it had, which takes a second for each
// million records. It is left for what the direct way cannot do, and to explain what went wrong.
ObjectId fetch_news(const Path& repository, const std::string& remote, const ObjectId& held) {
  const std::string refs = run_git(git_command(repository, {"ls-remote", "--", remote, main_ref}));
  const auto commit = parse_object_id(refs.substr(0, refs.find(fmt::format("\t{}\n", main_ref))));
  if (!commit) return fetch_main(repository, remote);
  if (commit == held) return held;
  const std::string url =
      run_git(git_command(repository, {"ls-remote", "--get-url", "--", remote}));
  const bool sent =
      run(showing_progress(transfer_command(repository, std::string(trim(url)), *commit),
                           repository))
          .succeeded();
  if (!sent || !Repository(repository).has(*commit)) return fetch_main(repository, remote);
  run_git(git_command(repository, {"update-ref", main_ref, to_hex(*commit)}));
  return *commit;
}

}  // namespace kledger
