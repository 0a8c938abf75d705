#include "verifier/api/groups.hpp"

#include <algorithm>

#include "verifier/verdict/readable.hpp"
#include "verifier/verdict/values.hpp"

namespace kledger {

WorkloadGroups::WorkloadGroups(const Snapshot& log, const Digest& workload) : log_(log) {
  const Positions runs = log.lookup(LookupKey::runs(workload));
  std::vector<bool> is_placed(runs.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (is_placed[i]) continue;
    const Facts run = log.facts(runs[i]);
    const auto [numbered, is_new] = numbers_.try_emplace(group_name(run), members_.size());
    Members& members = is_new ? members_.emplace_back(Members{run}) : members_[numbered->second];
    members.firsts.push_back(runs[i]);
    if (members.firsts.size() != RunCache::long_list) continue;
    members.group = log.group(run, log.size());
    for (const Group::Place& place : members.group->places) {
      const auto found = std::ranges::lower_bound(runs, place.first);
      if (found != runs.end()) is_placed[found - runs.begin()] = true;
    }
  }
}

std::shared_ptr<const Group> WorkloadGroups::group(std::size_t number) {
  Members& members = members_[number];
  if (!members.group) {
    const auto small = std::make_shared<Group>();
    small->place(log_, members.run, members.firsts);
    members.group = small;
  }
  return members.group;
}

// The cache goes through all of a workload's runs for each group that it does not keep, so it is
// asked for only one.
std::shared_ptr<const Group> RowRanks::group_of(const Facts& run) {
  Known& known = by_workload_[run.workload];
  if (!known.first) {
    known.first_name = group_name(run);
    known.first = log_.group(run, log_.size());
  }
  if (known.first_name == group_name(run)) return known.first;
  if (!known.all) known.all.emplace(log_, run.workload);
  return known.all->group_of(run);
}

RowRanks::Ranked RowRanks::of(const Summary& run) {
  std::shared_ptr<const Group> group;
  const Placing placing = placing_of(run, [&] { return group = group_of(run.facts); });
  return {placing, placing.rank ? result_in_group(run.facts, *group, *placing.rank)
                                : readable_result(run.facts)};
}

std::vector<Mishap> mishaps_since(const Summary& then, const View& log) {
  const auto record = find_standing(log, then.digest);
  if (!record) return {{"revoked", std::string(Absent{then.first}.reason()), true}};
  const Summary now = summarise(log, *record);
  std::vector<Mishap> mishaps;
  if (now.lifecycle.retraction && !then.lifecycle.retraction)
    mishaps.push_back({"retracted", now.lifecycle.retraction->reason, true});
  if (now.lifecycle.supersession && !then.lifecycle.supersession)
    mishaps.push_back({"superseded", now.lifecycle.supersession->reason, false});
  const std::vector<Doubt> earlier = doubts_about(then);
  for (const Doubt& doubt : doubts_about(now)) {
    const auto is_same = [&](const Doubt& old) {
      return old.label == doubt.label && old.about == doubt.about;
    };
    if (std::ranges::none_of(earlier, is_same))
      mishaps.push_back({doubt.label, doubt.reason, doubt.is_grave()});
  }
  return mishaps;
}

}  // namespace kledger
