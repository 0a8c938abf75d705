#include "verifier/worker/worker_ledger.hpp"

#include <thread>

#include "ledger/base/text.hpp"
#include "ledger/manifest/hardware.hpp"
#include "ledger/system/log.hpp"
#include "verifier/worker/ledger_queries.hpp"
#include "verifier/worker/work_list.hpp"

namespace kledger {
namespace {

std::string approved_product(const Member& runner, const std::string& wanted) {
  if (std::ranges::count(runner.hardware, wanted) > 0) return wanted;
  std::vector<std::string> named;
  for (const std::string& product : runner.hardware) {
    if (likeness_of(wanted, product) != Likeness::other) named.push_back(product);
  }
  if (named.size() == 1) return named.front();
  if (!named.empty())
    throw bad_usage("--hardware {} could be {}", excerpt(wanted), join(named, " or "));
  throw refused(code::not_a_runner, "the runner {} is approved for {}, and not for {}",
                excerpt(runner.name), join(runner.hardware, " and "), excerpt(wanted));
}

}  // namespace

template <class Step>
auto WorkerLedger::patiently(const Step& step) const {
  for (Milliseconds pause(250);; pause *= 2) {
    pause = std::min(pause, longest_pause_);
    try {
      Client client(place_);
      return step(client);
    } catch (const Error& error) {
      const bool may_pass =
          error.failure() == Failure::uncheckable || error.code() == code::ledger_busy;
      if (!may_pass || error.code() == code::upgrade_needed || pause == Milliseconds(0)) throw;
      log_line("waiting for the ledger: {} [{}]", error.what(), error.code());
    }
    std::this_thread::sleep_for(pause);
  }
}

Enrolment WorkerLedger::enrolment(const PublicKey& key, const std::string& hardware) const {
  return patiently([&](Client& client) -> Enrolment {
    const Policy policy(client.ledger().get_json("/v1/policy")["policy"]);
    if (!policy.grants(key, Role::runner))
      throw refused(code::not_a_runner, "the key {} is not a runner", key.fingerprint());
    const Member& runner = *policy.find(key);
    return {client.origin(), policy, runner, approved_product(runner, hardware)};
  });
}

std::vector<Json> WorkerLedger::runs_on(const std::string& product,
                                        const Parameters& filters) const {
  return patiently([&](Client& client) {
    Parameters query{{"kind", std::string(name_of(Kind::benchmark_run))},
                     {"status", "passed"},
                     {"lifecycle", "active"},
                     {"hardware", product},
                     {"limit", "1000"}};
    query.insert(filters.begin(), filters.end());
    std::vector<Json> rows;
    client.ledger().read_pages("/v1/runs", query, [&](const Json& page) {
      std::ranges::copy(page["runs"].items(), std::back_inserter(rows));
      return true;
    });
    return rows;
  });
}

std::optional<WorkerLedger::Wanted> WorkerLedger::job_if_wanted(const Digest& run,
                                                                const Enrolment& as) const {
  return patiently([&](Client& client) -> std::optional<Wanted> {
    const RecordVerdict verdict = client.prove(Ref(run));
    const Present* proven = verdict.present();
    if (proven == nullptr || !is_worth_rerunning(*proven, as.runner, as.product))
      return std::nullopt;
    Wanted wanted{prepare_job(client, verdict), NamedSource::of(*proven)};
    require_code_unretracted(client, wanted.job);
    if (auto code = wanted.source ? held_artifact(client, wanted.source->digest) : std::nullopt)
      wanted.job.attach_source(std::move(*code));
    return wanted;
  });
}

Rerun WorkerLedger::judge(const Submission& submission) const {
  return patiently([&](Client& client) { return forecast_of(client, submission).rerun; });
}

std::vector<Receipt> WorkerLedger::send(std::span<const Submission> submissions) const {
  return patiently([&](Client& client) {
    std::vector<Receipt> receipts = client.send(submissions);
    client.ledger().finish_writing();
    return receipts;
  });
}

}  // namespace kledger
