#include "ledger/manifest/comparison.hpp"

#include "ledger/base/hash.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"

namespace kledger {
namespace {

std::string metric_set_key(const Json& measurements) {
  std::vector<std::string> names;
  for (const Json& measurement : measurements.items()) {
    names.push_back(measurement["metric"].text() + "·" + measurement["statistic"].text());
  }
  std::ranges::sort(names, utf16_less);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return join(names, ",");
}

}  // namespace

// The members are written in canonical order. Only the metric could need an escape.
Digest comparison_key(const Facts& run, const Facts& workload) {
  return Digest(sha256({R"({"correctness":")", workload.correctness.str(),  //
                        R"(","environment":")", run.environment.str(),      //
                        R"(","metric":)", canonical(run.metric()),          //
                        R"(,"operation":")", workload.operation.str(),      //
                        R"(","protocol":")", run.protocol.str(),            //
                        R"(","v":1,"workload":")", run.workload.str(), R"("})"}));
}

std::uint64_t accelerators_in(const Json& run) {
  const Json& topology = run["topology"];
  return topology["acceleratorsPerNode"].count() * topology["nodeCount"].count();
}

Json serving_cohort(const Json& run, const Json& model, const Json& workload) {
  const Json& topology = run["topology"];
  const std::vector<std::string> protocol_key{
      run["harness"]["name"].text(),
      run["harness"]["version"].text(),
      run["placement"].text_or("unspecified"),
      workload["streaming"].is_true() ? "streaming" : "non_streaming",
      workload["loadGeneration"].text(),
  };
  const std::vector<std::string> topology_key{
      topology["acceleratorVendor"].text_or("unknown"),
      topology["acceleratorModel"].text(),
      canonical(topology["acceleratorsPerNode"]) + "x" + canonical(topology["nodeCount"]),
      topology["interconnect"].text_or("unspecified"),
  };
  return Json::object({
      {"metricSetKey", metric_set_key(run["measurements"])},
      {"modelDigest", run["modelDigest"]},
      {"protocolKey", join(protocol_key, "/")},
      {"qualityPolicy", run["qualityPolicy"]},
      {"tokenizer", model["tokenizer"]["name"]},
      {"topologyKey", join(topology_key, "/")},
      {"workloadDigest", run["workloadDigest"]},
  });
}

}  // namespace kledger
