#include "verifier/worker/preflight.hpp"

#include <algorithm>
#include <tuple>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "verifier/worker/hardware.hpp"
#include "verifier/worker/reading.hpp"

namespace kledger {

void require_ready_to_run(const Job& job, const Policy& policy, const PublicKey& key,
                          const Assertions& asserted) {
  constexpr std::string_view so = "so the command was not started";
  if (!policy.grants(key, Role::runner))
    throw refused(code::not_a_runner, "the key {} is not a runner, {}", key.fingerprint(), so);
  std::ignore = asserted.protocol_followed(job);

  const Json& hardware = job.spec("environment")["hardware"];
  if (hardware.is_null()) return;
  const std::string& product = hardware["product"].text();
  const Member& runner = *policy.find(key);
  if (std::ranges::count(runner.hardware, product) == 0) {
    throw refused(code::not_a_runner, "the run is on {}, and the runner {} is approved for {}, {}",
                  excerpt(product), excerpt(runner.name),
                  runner.hardware.empty() ? "nothing" : join(runner.hardware, " and "), so);
  }
  if (asserted.hardware.empty() && leaderboard_of(job) == Leaderboard::kernelbot) {
    throw bad_usage("KernelBot does not name its hardware, {}; say --hardware {} if this is one",
                    so, excerpt(product));
  }
  for (const auto& [flag, given, wanted] :
       {std::tuple("--hardware", asserted.hardware, product),
        std::tuple("--architecture", asserted.architecture, hardware["architecture"].text())}) {
    if (given.empty() || wanted == "unknown" || is_name_for(given, wanted)) continue;
    throw bad_usage("{} says {}, and the run's is {}, {}", flag, excerpt(given), excerpt(wanted),
                    so);
  }
}

void require_card(const Machine& machine, const std::string& product) {
  if (!is_name_for(product, machine.card) && !is_drivers_name_for(machine.card, product))
    throw bad_usage("this machine has {}, and not {}", excerpt(machine.card), excerpt(product));
}

Assertions require_right_card(const Job& job, const Machine& machine, Assertions asserted) {
  const Json& wanted = job.spec("environment")["hardware"];
  if (machine.card.empty() || wanted.is_null()) return asserted;
  asserted = asserted.on_card(machine.card, job);
  if (!asserted.hardware.empty()) require_card(machine, asserted.hardware);
  require_same_memory(job, machine.card);
  const Json used = hardware_for(job, Json::object({{"product", machine.card}}), asserted, true);
  const CardForm form = form_in(used["formFactor"].text());
  const CardForm runs_form = form_in(wanted["formFactor"].text());
  if (used["product"] != wanted["product"] || forms_differ(form, runs_form))
    throw refused(
        code::bad_job, "this machine has {}, and the run is on {}", excerpt(machine.card),
        excerpt(trim(fmt::format("{} {}", wanted["product"].text(), name_of(runs_form)))));
  return asserted;
}

}  // namespace kledger
