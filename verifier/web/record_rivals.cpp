// What a run's page says of the runs that it is not ranked with, or only just apart from.

#include <algorithm>

#include "ledger/base/text.hpp"
#include "verifier/api/groups.hpp"
#include "verifier/search/row_details.hpp"
#include "verifier/verdict/readable.hpp"
#include "verifier/verdict/values.hpp"
#include "verifier/web/differences.hpp"
#include "verifier/web/record_parts.hpp"
#include "verifier/web/rows.hpp"

namespace kledger {
namespace {

constexpr std::size_t most_faster_groups = 3;

struct FasterGroup {
  double nanoseconds;
  std::shared_ptr<const Group> group;
};

// Returns the groups on the GPU and workload of `run` whose leaders beat it, the fastest first.
std::vector<FasterGroup> groups_faster_than(const Snapshot& log, const Facts& run) {
  const Facts gpu = hardware_of(log, run);
  const double own = run.primary.value().in_base_unit().value;
  WorkloadGroups groups(log, run.workload);
  std::vector<FasterGroup> faster;
  for (std::size_t number = 0; number < groups.size(); ++number) {
    const Facts& other = groups.run_of(number);
    if (!other.primary || in_one_group(run, other)) continue;
    const Facts its = hardware_of(log, other);
    if (!is_one_gpu(gpu.product, its.product) || forms_differ(gpu.form, its.form)) continue;
    const auto group = groups.group(number);
    if (group->ranked == 0) continue;
    const Measurement best{"", "", other.primary->unit, group->places.front().value};
    if (const double time = best.in_base_unit().value; time < own) faster.push_back({time, group});
  }
  std::ranges::stable_sort(faster, {}, &FasterGroup::nanoseconds);
  return faster;
}

PlainJson faster_row(const Snapshot& log, const Present& run, const FasterGroup& faster) {
  const Summary leader = summarise(log, find_standing(log, faster.group->places[0].run).value());
  const Measurement own = run.facts.primary.value().in_base_unit();
  std::vector<std::string> settings;
  for (const Difference& difference : differences_between(log, run, leader))
    settings.push_back(fmt::format("{}: {}", difference.what, difference.b));
  PlainJson row = row_of(leader);
  row.update(
      {{"value", readable_apart(leader.facts.primary.value().in_base_unit(), {&own.value, 1})},
       {"group", leader.run->comparison_key},
       {"settings", join(settings, "; ")},
       {"compare", fmt::format("/compare?a={}&b={}", run.digest.str(), leader.digest.str())}});
  return row;
}

}  // namespace

PlainJson rivals_model(const Snapshot& log, const Present& run) {
  const auto rank = run.placing.value().rank;
  if (!rank) return {};
  const std::string exact = result_in_group(run.facts, *log.group(run.facts, log.size()), *rank);
  PlainJson model{{"exact", exact == readable_result(run.facts) ? "" : exact}};
  if (rank != 1U) return model;
  const std::vector<FasterGroup> faster = groups_faster_than(log, run.facts);
  const std::size_t shown = std::min(faster.size(), most_faster_groups);
  PlainJson rows;
  for (const FasterGroup& group : std::span(faster).first(shown))
    rows.push_back(faster_row(log, run, group));
  model["faster"] = holding("groups", rows);
  if (shown > 0) {
    model["faster"]["count"] = faster.size() > 1 ? std::to_string(faster.size()) : "";
    model["faster"]["shown"] = faster.size() > shown ? std::to_string(shown) : "";
  }
  return model;
}

}  // namespace kledger
