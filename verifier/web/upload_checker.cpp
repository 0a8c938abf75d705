#include "verifier/web/upload_checker.hpp"

#include <iostream>

#include "ledger/base/text.hpp"
#include "ledger/json/parse.hpp"
#include "ledger/json/print.hpp"
#include "verifier/check/documents.hpp"
#include "verifier/check/loose_files.hpp"
#include "verifier/verdict/doubts.hpp"
#include "verifier/web/models.hpp"

namespace kledger {
namespace {

constexpr std::size_t most_citations = 500;

Json next_line() {
  std::string line;
  std::getline(std::cin, line);
  return parse_json(line);
}

Archive read_uploaded(const Json& listed) {
  Archive files;
  for (const Json& file : listed.items()) {
    std::string bytes(file["bytes"].count(), '\0');
    std::cin.read(bytes.data(), std::ssize(bytes));
    std::string name = file["name"].text();
    if (name.empty()) name = files.empty() ? "text" : "pasted text";
    if (!files.emplace(name, unpack(bytes, limits::document_bytes)).second)
      throw bad_usage("a file is called {}; rename it", excerpt(name));
  }
  return files;
}

Json list_records_of_daemon(const Parameters& query) {
  std::cout << dump({{"list", query}}) << '\n' << std::flush;
  return next_line();
}

// The daemon is this process's parent, so its proofs need only hold together.
class DaemonOracle {
 public:
  Answer operator()(const Ref& ref, Extras wished) {
    const Json reply = ask(ref, wished);
    if (!reply.has("proof"))
      return Unresolved{error_in(canonical(reply)).value(), reply["isAbsent"].is_true()};
    RecordVerdict verdict = Proof::untrusted(reply["proof"], &policies_).verdict();
    if (auto* record = std::get_if<Present>(&verdict.record); record != nullptr && record->run) {
      add_ended_manifests(*record, std::bind_front(&DaemonOracle::lifecycle, this));
      if (reply["noneUpheld"].is_true()) record->run->upheld_reports.emplace();
    }
    return verdict;
  }

 private:
  static Json ask(const Ref& ref, Extras extras) {
    std::cout << dump({{"ref", ref.str()}, {"notes", extras.notes}, {"rank", extras.rank}}) << '\n'
              << std::flush;
    return next_line();
  }

  Lifecycle lifecycle(const Digest& manifest) {
    if (!lifecycles_.contains(manifest))
      lifecycles_[manifest] =
          lifecycle_of(Proof::untrusted(ask(Ref(manifest), {})["proof"], &policies_), manifest);
    return lifecycles_[manifest];
  }

  OpenedPolicies policies_;
  std::map<Digest, Lifecycle> lifecycles_;
};

}  // namespace

int check_upload_here() try {
  std::ios::sync_with_stdio(false);
  const Json asked = next_line();
  Archive files = read_uploaded(asked["files"]);
  std::vector<std::string> names;
  for (const auto& [name, bytes] : files) names.push_back(name);
  const auto [papers, passed_over] = LooseFiles::sort_out(std::move(files));
  if (papers.empty())
    throw uncheckable(code::unreadable, "none of these files is a paper: {}", join(names, ", "));
  std::erase_if(names, [&](const auto& name) { return std::ranges::count(passed_over, name) > 0; });
  DaemonOracle oracle;
  const CheckReport report =
      check_documents(papers, std::ref(oracle),
                      {.most_citations = most_citations,
                       .find_entry = std::bind_front(find_entry, list_records_of_daemon),
                       .list = list_records_of_daemon});
  PlainJson result = report.json;
  if (asked["asPage"].is_true()) {
    const bool is_pasted = asked["files"].item(0)["name"].text().empty();
    result = citations_model(report, is_pasted);
    result.update({{"read", is_pasted ? "pasted text" : join(names, ", ")},
                   {"passedOver", join(passed_over, ", ")}});
  } else if (!passed_over.empty()) {
    result["passedOver"] = passed_over;
  }
  std::cout << dump(result);
  return 0;
} catch (const Error& error) {
  std::cout << dump(problem_of(error));
  return 1;
} catch (const std::bad_alloc&) {
  return 1;
} catch (const std::system_error&) {
  return 1;  // The limit on memory leaves no room for a thread.
} catch (const std::exception& error) {
  std::cout << dump(
      problem_of(uncheckable(code::internal, "the checker failed: {}", error.what())));
  return 1;
}

}  // namespace kledger
