#include "verifier/author/own_run.hpp"

#include "ledger/base/text.hpp"
#include "verifier/author/problem_file.hpp"
#include "verifier/worker/controlled_result.hpp"
#include "verifier/worker/hardware.hpp"

namespace kledger {
namespace {

std::string language_of(const Path& source) {
  const std::string ending = source.extension();
  if (ending == ".py") return "python";
  if (ending == ".cu" || ending == ".cuh") return "cuda";
  if (ending == ".hip") return "hip";
  return ending == ".cpp" || ending == ".cc" ? "cpp" : "unknown";
}

Digest digest_of_listed(const Json& manifest) {
  return listed_from(manifest).record.digest;
}

// People abridge a product, or give the driver's name for it. The fullest known name is recorded.
Json own_hardware(const Job& like, Json reported, Assertions asserted) {
  const std::string given = asserted.hardware;
  const std::string& known = like.spec("environment")["hardware"]["product"].text();
  if (!reported.has("product")) reported.set("product", given);
  if (form_in(given) != CardForm::unstated) {
    require_as_asserted("--form-factor", name_of(asserted.form), name_of(form_in(given)));
    asserted.form = form_in(given);
  }
  if (likeness_of(given, known) != Likeness::other || is_drivers_name_for(given, known)) {
    asserted.hardware = known;
  } else if (likeness_of(given, reported["product"].text()) == Likeness::abridged) {
    asserted.hardware = reported["product"].text();
  }
  for (const char* vendor : {"nvidia", "amd", "intel"}) {
    if (to_lower(asserted.hardware).starts_with(vendor)) reported.set("vendor", vendor);
  }
  return hardware_for(like, std::move(reported), asserted, true);
}

// The readers would otherwise look for the other run's solution.
Job without_implementation(const Job& like) {
  Json json = like.json();
  json.take("implementation");
  return Job(std::move(json));
}

}  // namespace

OwnRun::OwnRun(const Parts& parts, const Job& like)
    : source_(make_artifact(parts.source)),
      operation_(like.json()["operation"]),
      workload_(like.json()["workload"]),
      project_(manifest_of(Kind::project, parts.title, Json::object({{"name", parts.title}}))),
      protocol_(parts.protocol) {
  if (operation_.is_null() || workload_.is_null())
    throw refused(
        code::not_found,
        "the ledger lacks that run's operation or workload; describe them with --workload FILE");
  if (parts.source.empty()) throw refused(code::bad_result, "{} is empty", parts.source_name);
  const Job job = without_implementation(like);
  const Benchmark benchmark = read_benchmark(parts.result, job);
  const Reading& reading = benchmark.reading;
  evidence_ = make_artifact(reading.is_trace && !reading.excerpt.empty() ? reading.excerpt
                                                                         : parts.result.bytes);

  const Json hardware = own_hardware(job, reading.hardware, parts.asserted);
  environment_ =
      manifest_of(Kind::environment, hardware["product"].text(),
                  Json::object({{"hardware", hardware}, {"software", reading.software}}));
  const Path source_name = Path(parts.source_name).filename();
  implementation_ = manifest_of(
      Kind::implementation, parts.title,
      Json::object(
          {{"projectRevision", Json::object({{"version", name_for(parts.title)}})},
           {"operation", Json::object({{"specDigest", workload_["spec"]["operationSpecDigest"]}})},
           {"callable", Json::object({{"language", language_of(source_name)}})},
           {"support",
            Json::object({{"hardwareArchitectures", Json::array()}, {"dtypes", Json::array()}})},
           {"source", Json::object({{"contentDigest", source_.digest},
                                    {"fileName", printable(source_name.string())},
                                    {"sizeBytes", source_.bytes.size()}})},
           {"licensing", Json::object()}}));

  Json run = figure_of(job, reading);
  // KernelIndex calls this figure a mean, and an author's citation should not.
  if (leaderboard_of(job) == Leaderboard::sol_execbench && !reading.value && run.has("timing"))
    run.find("timing")->set("primaryStatistic", "geomean");
  const std::string statistic = primary_measurement(run).value().statistic;
  if (const std::string asked =
          protocol_["spec"]["measurement"]["primaryStatistic"].text_or(statistic);
      asked != statistic && asked != "unspecified")
    throw refused(code::bad_result, "the protocol asks for a {}, and the result's statistic is {}",
                  asked, statistic);
  if (protocol_.is_null()) {
    const Json method = Json::object({{"timer", benchmark.timer}, {"primaryStatistic", statistic}});
    protocol_ =
        manifest_of(Kind::protocol, benchmark.harness,
                    Json::object({{"harness", Json::object({{"name", benchmark.harness}})
                                                  .set_if_given("version", benchmark.version)},
                                  {"measurement", method}}));
  }
  run.set("status", "passed")
      .set("observedAt", format_time(reading.observed_at.value_or(parts.asserted.measured_at)))
      .set("implementationDigest", digest_of_listed(implementation_))
      .set("workloadDigest", like.facts().workload)
      .set("protocolDigest", digest_of_listed(protocol_))
      .set("environmentDigest", digest_of_listed(environment_))
      .set("evidence", Json::object({{"rawSamples", reference_to(evidence_)}}));
  run_ = manifest_of(Kind::benchmark_run, parts.title, std::move(run));
  digest_ = digest_of_listed(run_);
}

Json OwnRun::bundle() const {
  const auto one = [](const Json& item) { return Json::Array(1, item); };
  return Json::object(
      {{"projects", one(project_)},
       {"operations", one(operation_)},
       {"workloads", one(workload_)},
       {"implementations", one(Json::object({{"projectSlug", project_["metadata"]["name"]},
                                             {"manifest", implementation_}}))},
       {"runs", one(Json::object(
                    {{"run", run_}, {"protocol", protocol_}, {"environment", environment_}}))}});
}

// A result is for ever, so one that could never count is not sent.
void OwnRun::require_countable(Client& client, const Member& runner, bool is_new) const {
  const std::string& product = environment_["spec"]["hardware"]["product"].text();
  if (std::ranges::count(runner.hardware, product) == 0)
    throw refused(code::not_a_runner,
                  "the runner is approved for {}, and not for {}; spell --hardware so",
                  join(runner.hardware, " and "), excerpt(product));
  if (is_new && client.prove(Ref(evidence_.digest)).present() != nullptr)
    throw refused(code::bad_result,
                  "this file is in the ledger already, and no two controlled results may share "
                  "evidence; give each its own file");
}

std::optional<Submission> OwnRun::sign(Client& client, const Signer& signer) const {
  const Policy policy(client.ledger().get_json("/v1/policy")["policy"]);
  const PublicKey& key = signer.public_key();
  const bool publishes = policy.grants(key, Role::author) || policy.grants(key, Role::publisher);
  if (!publishes && !policy.grants(key, Role::runner))
    throw refused(code::not_a_publisher,
                  "the key {} is no author; a maintainer can enrol it with `kledger policy add-key "
                  "--role author`",
                  key.fingerprint());
  const bool is_controlled =
      policy.grants(key, Role::runner) &&
      (!publishes || policy.approved_protocols.contains(digest_of_listed(protocol_)));

  const RecordVerdict earlier = client.prove(Ref(digest()));
  if (const Present* run = earlier.present()) {
    const auto is_own = [&](const Rerun& each) {
      return each.runner.key == key && each.result == run->digest;
    };
    if (!is_controlled || std::ranges::any_of(run->run.value().reruns, is_own)) return std::nullopt;
  }
  if (is_controlled) require_countable(client, *policy.find(key), earlier.present() == nullptr);
  std::vector<Listed> records{{evidence_}};
  // Each artifact of a controlled result is its evidence, so the source cannot go with one.
  if (!is_controlled && source_.digest != evidence_.digest) records.push_back({source_});
  for (const Json* manifest :
       {&operation_, &workload_, &implementation_, &protocol_, &environment_, &run_})
    records.push_back(listed_from(*manifest));
  std::erase_if(records, [&](const Listed& each) {
    return client.prove(Ref(each.record.digest)).present() != nullptr;
  });
  if (is_controlled)
    return sign_result(client, listed_from(run_).record, std::move(records), signer);

  Draft draft{statement_type<Publication>, {}};
  for (const Listed& each : records) draft.subjects.push_back(each.subject());
  return Submission{draft.sign(client.origin(), signer), std::move(records)};
}

}  // namespace kledger
