#include "kledger/verify.hpp"
#include "ledger/manifest/comparison.hpp"
#include "tests/support/sample.hpp"
#include "tests/support/test.hpp"

namespace kledger::test {

TEST_CASE("Authoring forms and metadata do not change a digest", "[unit]") {
  CHECK(manifest_digest(canonical(with(run(8000), "spec.timing.latencyNs.median", "0.008 ms"))) ==
        digest(run(8000)));
  CHECK(manifest_digest(canonical(with(run(8000), "metadata.title", "Another"))) ==
        digest(run(8000)));
  const auto with_dtypes = [](const Json::Array& dtypes) {
    return with(implementation(), "spec.support.dtypes", dtypes);
  };
  CHECK(manifest_digest(canonical(with_dtypes({"fp8", "bf16", "fp8"}))) ==
        digest(with_dtypes({"bf16", "fp8"})));
}

TEST_CASE("Durations are exact", "[unit]") {
  CHECK(parse_duration("1.001 us") == 1001);
  CHECK(parse_duration("0.000000007s") == 7);
  CHECK(parse_duration("135.200 µs") == 135'200);
  for (const char* bad :
       {"0.0000005 ms", "1,5 ms", "1e3 ns", "5", ".5 ms", "-1 ns", "99999999999 s"}) {
    CHECK(code_of([&] { parse_duration(bad); }) == "BAD_DURATION");
  }
}

TEST_CASE("Values are shown as KernelIndex shows them", "[unit]") {
  const std::vector<std::pair<double, std::string>> cases{
      {999, "999 ns"},        {1125, "1.13 µs"},      {257'950, "257.9 µs"}, {10'250, "10.3 µs"},
      {3'576'834, "3.58 ms"}, {999'999, "1000.0 µs"}, {2.5e9, "2.50 s"}};
  for (const auto& [ns, shown] : cases) CHECK(Measurement{"", "", "ns", ns}.display() == shown);
  CHECK(Measurement{"", "", "s", 1.0048e-5}.display() == "10.0 µs");
}

TEST_CASE("The rules beyond the JSON Schemas hold", "[unit]") {
  const auto error_in = [](const Json& authored) {
    const Manifest read = read_manifest(authored);
    return read.error() != nullptr ? read.error()->str() : "";
  };
  for (const Json& valid : with_references({run(1)})) CHECK(error_in(valid).empty());
  CHECK(error_in(with(run(1), "spec.timing.latencyNs.median", nullptr)) ==
        "$.spec.timing.latencyNs: latencyNs needs median or mean");
  CHECK(error_in(with(run(1), "spec.timing", nullptr)) ==
        "$.spec: a passed run needs timing or a measurement");
  CHECK(error_in(with(operation(), "spec.axes.n.role", "constant")) ==
        "$.spec.axes.n: a constant axis needs a value");
  CHECK(error_in(with(operation(), "spec.axes.n.role", "derived")) ==
        "$.spec.axes.n: a derived axis needs an expression");
  CHECK(error_in(with(operation(), "spec.inputs", parse_json(R"([{"name": "x"}])")))
            .starts_with("$.spec.inputs[0]: an argument is exactly one"));
  CHECK(contains(error_in(with(run(1), "spec.observedAt", "2026-08-01T12:00:00+02:00")),
                 "no offset"));
  CHECK(contains(error_in(with(run(1), "spec.observedAt", "2026-02-30T12:00:00Z")),
                 "$.spec.observedAt"));
}

TEST_CASE("The primary measurement falls back between mean and median", "[unit]") {
  const Facts facts = listed(with(run(7), "spec.timing.primaryStatistic", "mean")).record.facts;
  CHECK(facts.metric() == "latency:mean:ns");
  CHECK(facts.primary->value == 7);
  const Facts its_workload = listed(workload()).record.facts;
  CHECK(comparison_key(facts, its_workload) !=
        comparison_key(listed(run(7)).record.facts, its_workload));
  CHECK(listed(with(run(7), "spec.timing", nullptr)).record.facts.metric() == "none");
}

TEST_CASE("An artifact cannot take a manifest's digest", "[unit]") {
  CHECK(code_of([] { make_artifact(listed(run(1)).record.bytes); }) == "KIND_MISMATCH");
  CHECK(make_artifact(canonical(run(1))).kind() == Kind::artifact);
}

}  // namespace kledger::test
