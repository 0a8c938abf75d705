// The page of two runs side by side.

#include <array>
#include <map>

#include "ledger/base/text.hpp"
#include "verifier/api/record_lists.hpp"
#include "verifier/verdict/explain.hpp"
#include "verifier/verdict/readable.hpp"
#include "verifier/verdict/sections.hpp"
#include "verifier/web/models.hpp"

namespace kledger {
namespace {

// Every row that either side has, in the order of the first side to have it.
PlainJson side_by_side(const Section& a, const Section& b) {
  std::vector<std::array<std::string, 3>> merged;
  std::map<std::string, std::size_t> places;
  for (const std::size_t side : {1U, 2U}) {
    const Section& section = side == 1 ? a : b;
    Rows rows = section.rows;
    if (!section.remark.empty()) rows.push_back({"remark", section.remark});
    for (const Field& row : rows) {
      const auto [place, is_new] = places.emplace(row.label, merged.size());
      if (is_new) merged.push_back({row.label, "", ""});
      std::string& cell = merged[place->second][side];
      cell += (cell.empty() ? "" : "; ") + row.value;
    }
  }
  PlainJson rows;
  for (const auto& [label, left, right] : merged) {
    rows.push_back({{"label", label_for_people(label)},
                    {"a", left},
                    {"b", right},
                    {"differs", left != right}});
  }
  return {{"name", a.title}, {"rows", rows}};
}

// Throws an error that names the form's field.
Present compared_run(const Visit& visit, const char* parameter, const char* side) try {
  const std::string text = visit.request.text(parameter);
  const auto ref = ref_searched_for(text);
  Present run = require_ranked(visit.log, ref ? *ref : Ref::parse(text), "", 0).require_present();
  if (!run.run) throw bad_usage("{} is not a run", excerpt(run.heading()));
  return run;
} catch (const Error& error) {
  throw error.at(fmt::format("Run {}", side));
}

PlainJson compared_side(const Present& run, const char* side) {
  PlainJson model = standing_model(run);
  model.update({{"side", side},
                {"name", run.heading()},
                {"href", page_of(run.digest)},
                {"value", readable_result(run.facts)},
                {"metric", run.facts.primary ? readable_metric(*run.facts.primary) : ""},
                {"status", readable_failure(run.facts)},
                {"rank", rank_line(run.placing.value())},
                {"sol", sol_line(run)},
                {"ended", ending_of(run.lifecycle)}});
  return model;
}

}  // namespace

PlainJson compare_form(const Request& request) {
  return {{"title", "Compare two runs"}, {"refA", request.text("a")}, {"refB", request.text("b")}};
}

PlainJson compare_model(const Visit& visit) {
  PlainJson model = compare_form(visit.request);
  if (visit.request.text("a").empty() || visit.request.text("b").empty()) return model;
  const Present a = compared_run(visit, "a", "A");
  const Present b = compared_run(visit, "b", "B");
  PlainJson& result = model["result"];
  result["sides"] = PlainJson::array({compared_side(a, "A"), compared_side(b, "B")});
  const auto is_sound = [](const Present& run) {
    return run.lifecycle.active() && doubts_about(run).empty();
  };
  if (!is_sound(a)) result["unsound"] = is_sound(b) ? "run A" : "both runs";
  if (is_sound(a) && !is_sound(b)) result["unsound"] = "run B";
  const double first = a.facts.primary.value_or(Measurement()).value;
  const double second = b.facts.primary.value_or(Measurement()).value;
  if (const auto why = why_not_comparable(a, b)) {
    result["incomparable"] = "They " + *why + '.';
  } else if (first > 0 && second > 0) {
    result["ratio"] = to_fixed(first / second, 2);
  }
  if (a.kind() != b.kind()) return model;
  const std::vector<Section> right = sections_of(b);
  for (const Section& section : sections_of(a)) {
    const auto other = std::ranges::find(right, section.title, &Section::title);
    result["sections"].push_back(side_by_side(section, other != right.end() ? *other : Section()));
  }
  return model;
}

}  // namespace kledger
