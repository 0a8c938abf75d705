#include "verifier/verdict/board_entry.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "ledger/base/text.hpp"

namespace kledger {
namespace {

std::string alphanumerics(std::string_view text) {
  std::string kept = to_lower(text);
  std::erase_if(kept, [](char c) { return !is_alnum(c); });
  return kept;
}

// Turns `…/inference_results_v5.1/tree/main/closed/AMD/results/SYSTEM/MODEL/SCENARIO` into its id,
// and then the parts that follow.
std::vector<std::string> parts_of_results_link(std::string_view url) {
  constexpr std::string_view repository = "github.com/mlcommons/inference_results_";
  url = url.substr(0, url.find_first_of("?#"));
  const std::size_t at = url.find(repository);
  if (at == std::string_view::npos) return {};
  while (url.ends_with('/')) url.remove_suffix(1);
  const auto path = split(url.substr(at + repository.size()), '/');
  if (path.size() < 7 || path[5] != "results") return {};
  std::vector<std::string> parts{fmt::format("{}/{}/{}/{}", path[0], path[3], path[4], path[6])};
  parts.insert(parts.end(), path.begin() + 7, path.begin() + std::min<std::size_t>(path.size(), 9));
  return parts;
}

}  // namespace

std::optional<BoardEntry> BoardEntry::read(std::string_view text) {
  std::string lower = replace_all(
      replace_all(to_lower(trim(text.substr(0, 1000))), "gpu mode", "gpumode"), "://", "/");
  std::ranges::replace_if(lower, [](char c) { return c == ':' || c == ','; }, ' ');
  std::optional<Board> board;
  std::vector<std::string> parts;
  for (std::string_view word : words(lower)) {
    consume(word, "#");
    if (word.size() == 9) consume(word, "v");
    if (auto linked = parts_of_results_link(word); !linked.empty()) {
      board = Board::mlperf;
      parts.insert(parts.end(), linked.begin(), linked.end());
    } else if (const auto named = word == "gpumode" ? Board::kernelbot : parse_name<Board>(word)) {
      board = named;
    } else if (word != "submission" && word != "case" && word != "result" && word != "inference") {
      parts.emplace_back(word);
    }
  }
  const std::size_t most = board == Board::mlperf ? 3 : board == Board::kernelbot ? 2 : 1;
  if (!board || parts.empty() || parts.size() > most) return std::nullopt;
  if (board == Board::mlperf
          ? !contains(parts[0], "/") && (parts[0].size() != 8 || !all_digits(parts[0].substr(4)))
          : !std::ranges::all_of(parts, all_digits))
    return std::nullopt;
  if (parts.size() == 2 && contains(" offline server interactive ", ' ' + parts[1] + ' '))
    parts.emplace(parts.begin() + 1);
  parts.resize(3);
  return BoardEntry{*board, parts[0], parts[1], parts[2]};
}

std::string BoardEntry::str() const {
  std::vector<std::string> parts{std::string(name_of(board)), id, subject, scenario};
  std::erase(parts, "");
  return join(parts, ":");
}

BoardEntry::Match BoardEntry::match(const Description& listed, const Json& spec) const {
  const Json& native = spec["sourceNative"];
  const std::string& external = native["externalId"].text();
  const std::string& benchmark = native["benchmark"].text();
  if (!contains(native["source"].text(), name_of(board))) return Match::none;
  if (board != Board::mlperf) {
    if (external != id && external != "submission/" + id) return Match::none;
    const std::string own_case =
        contains(benchmark, "/") ? std::string(split(benchmark, '/').back()) : "";
    return own_case == subject ? Match::exact : subject.empty() ? Match::far : Match::none;
  }
  const bool is_linked =
      std::ranges::any_of(listed.metadata["sourceRefs"].items(), [&](const Json& ref) {
        const auto parts = parts_of_results_link(to_lower(ref["url"].text()));
        return !parts.empty() && parts.front() == id;
      });
  if ((!is_linked && !external.ends_with('/' + id)) ||
      (!scenario.empty() && native["scenario"].text() != scenario))
    return Match::none;
  const std::string model = alphanumerics(benchmark);
  const std::string said = alphanumerics(subject);
  if (said.empty() || model == said) return Match::exact;
  return model == said + "99" ? Match::near : model == said + "999" ? Match::far : Match::none;
}

bool BoardEntry::is(const Present& run) const {
  return run.run && !run.run->rerun_of && !run.is_self_published() &&
         match(run.description, run.spec) > (board == Board::mlperf ? Match::none : Match::far);
}

}  // namespace kledger
