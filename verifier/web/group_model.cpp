// The page of a comparison group.

#include "ledger/base/text.hpp"
#include "verifier/api/groups.hpp"
#include "verifier/search/row_details.hpp"
#include "verifier/verdict/explain.hpp"
#include "verifier/verdict/values.hpp"
#include "verifier/web/distinctions.hpp"
#include "verifier/web/rows.hpp"

namespace kledger {
namespace {

constexpr std::size_t bars_in_a_chart = 12;

// Returns nothing unless `log` has grown since `then` was made, at `size`.
PlainJson mishaps_model(const Summary& then, std::uint64_t size, const View& log) {
  PlainJson list;
  if (size == log.size()) return list;
  for (const auto& [label, reason, is_grave] : mishaps_since(then, log))
    list.push_back({{"label", label}, {"reason", reason}, {"tone", is_grave ? "bad" : "caution"}});
  return list;
}

PlainJson ranked_row(const GroupSummary::Row& run, const Group& group) {
  const std::size_t rank = run.placing.rank.value_or(0);
  const Group::Place& leader = group.places.front();
  PlainJson row = row_of(run);
  row.update({{"rank", run.placing.rank},
              {"value", result_in_group(run.facts, group, rank)},
              {"unranked", explain(run.placing.unranked)},
              {"isInDoubt", standing_of(run) == Standing::doubted},
              {"leader", run.digest != leader.run && group.ranked > 0 ? leader.run.str() : ""}});
  if (rank == 0 || leader.value <= 0) return row;
  const double value = run.facts.primary.value().value;
  std::vector<double> ratios = values_around(group, rank);
  for (double& ratio : ratios) ratio /= leader.value;
  // The fastest is the measure of the others, so its own ratio needs no more digits.
  row["ratio"] = value == leader.value ? "1.00" : fixed_apart(value / leader.value, 2, ratios);
  row["width"] = to_fixed(100 * leader.value / value, 1);
  return row;
}

// The page's first ranked runs, as bars.
PlainJson chart_bars(const View& log, const PlainJson& rows, std::span<const Summary> runs) {
  PlainJson bars;
  for (const PlainJson& row : rows) {
    if (!row.contains("width") || bars.size() == bars_in_a_chart) break;
    bars.push_back(row);
    bars.back()["isMarked"] = row["isInDoubt"] == true || !row["since"].empty();
  }
  set_in_each(bars, "name", labels_in_group(log, runs.first(bars.size())));
  return bars;
}

}  // namespace

PlainJson group_model(const Visit& visit) {
  const auto [key, size, whole] =
      require_group(visit.log, visit.request.text("ref"), visit.request.number("size"));
  if (whole->places.empty())
    throw refused(code::not_found, "no run with this comparison key still stands");
  const EarlierView log(visit.log, size);
  const GroupSummary::Row leader = summarise(log, key, *whole, 0, 1).runs.front();
  // The other pages are as of this one's size, so that a new run moves no row between them.
  Request pinned = visit.request;
  pinned.parameters.insert_or_assign("size", std::to_string(size));
  const Slice slice(pinned, "from", whole->places.size(), rows_on_a_page);
  const GroupSummary group = summarise(log, key, *whole, slice.begin, slice.end);

  PlainJson rows;
  for (const GroupSummary::Row& run : group.runs) {
    RowDetails details = RowDetails::of(log, run);
    details.workload.clear();  // The whole group shares it.
    PlainJson& row = rows.emplace_back(ranked_row(run, *whole));
    row["since"] = mishaps_model(run, size, visit.log);
    row["detail"] = join_phrases({details.line(), short_form(run.digest)});
  }
  const std::vector<Summary> runs(group.runs.begin(), group.runs.end());
  PlainJson shared;
  for (const Reference& reference : references_of(leader.facts)) {
    if (reference.part == Part::implementation) continue;
    shared.push_back({{"role", reference.part},
                      {"name", title_of(log, reference.digest)},
                      {"href", page_of(reference.digest)}});
  }
  PlainJson fallen =
      holding("since", leader.placing.rank ? mishaps_model(leader, size, visit.log) : PlainJson());
  if (!fallen.is_null())
    fallen.update({{"name", leader.heading()}, {"href", page_of(leader.digest)}});
  const Digest operation = leader.run->workload.value_or(Facts()).operation;
  return {{"title", title_of(log, leader.facts.workload)},
          {"key", group.key},
          {"earlierSize", size < visit.log.size() ? std::to_string(size) : ""},
          {"fallenLeader", fallen},
          {"ranked", counted(group.ranked, "ranked run")},
          {"sourceNative", group.source_native},
          {"operation", operation},
          {"operationName", title_of(log, operation)},
          {"product", leader.run->hardware},
          {"shared", shared},
          {"rows", rows},
          {"chart", holding("bars", chart_bars(log, rows, runs))},
          {"pager", slice.pager}};
}

}  // namespace kledger
