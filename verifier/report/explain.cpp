#include "verifier/report/explain.hpp"

#include "ledger/base/text.hpp"

namespace kledger {

std::string why_this_level(const Assessment& run) {
  switch (run.level) {
    case Level::reported:
      return "the run is in the ledger, and no controlled rerun counts";
    case Level::reproducible:
      return "its references resolve, and it has source and raw evidence";
    case Level::verified:
      return counted(run.evidence.counted_runners.size(), "controlled rerun") + " agreed with it";
    case Level::replicated:
      break;
  }
  return "controlled reruns by two independent runners agreed with it";
}

std::vector<std::string> lacks_for_next_level(const Assessment& run) {
  if (run.level == Level::replicated) return {};
  if (run.level == Level::verified)
    return {"a rerun that counts, by a runner with another key, organization and host"};
  if (run.level == Level::reproducible) return {"a controlled rerun that counts"};
  std::vector<std::string> lacks;
  for (const std::string_view role : run.unresolved)
    lacks.push_back(fmt::format("its {} manifest", role));
  if (!run.evidence.has_source && std::ranges::count(run.unresolved, "implementation") == 0)
    lacks.emplace_back("the implementation's source");
  if (!run.evidence.has_raw_evidence) lacks.emplace_back("raw samples or logs");
  return lacks;
}

std::string_view explain_reason(std::string_view code) {
  static const std::map<std::string_view, std::string_view> meanings{
      {"RUNNER_REVOKED", "the runner's key was revoked as compromised"},
      {"ORIGINAL_NOT_PASSED", "the original run did not pass"},
      {"RESULT_NOT_PASSED", "the rerun did not pass"},
      {"RESULT_NOT_NEW", "its result was in the ledger already"},
      {"RESULT_RETRACTED", "its result is retracted"},
      {"IMPLEMENTATION_MISMATCH", "it ran another implementation"},
      {"WORKLOAD_MISMATCH", "it ran another workload"},
      {"PROTOCOL_MISMATCH", "it followed another protocol"},
      {"ENVIRONMENT_UNRESOLVED", "an environment manifest is not in the ledger"},
      {"HARDWARE_NOT_APPROVED", "the runner is not approved for this hardware"},
      {"HARDWARE_MISMATCH", "it does not name the original's hardware product"},
      {"ARCHITECTURE_MISMATCH", "it does not name the original's architecture"},
      {"EVIDENCE_MISSING", "its raw evidence is not in the ledger"},
      {"EVIDENCE_REUSED", "its raw evidence was used before"},
      {"METRIC_MISMATCH", "it measured another metric or statistic"},
      {"OUTSIDE_TOLERANCE", "its value is outside the tolerance"},
      {"NOT_PASSED", "it did not pass"},
      {"RETRACTED", "it is retracted"},
      {"SUPERSEDED", "it is superseded"},
      {"NO_TIME_MEASURED", "its primary measurement is not a time"},
      {"RERUN_RESULT", "it is a rerun's result, which is evidence for its original"},
      {"WORKLOAD_UNRESOLVED", "its workload is not in the ledger"},
      {"SERVING_RUN", "serving runs are not ranked"},
  };
  const auto found = meanings.find(code);
  return found == meanings.end() ? code : found->second;
}

}  // namespace kledger
