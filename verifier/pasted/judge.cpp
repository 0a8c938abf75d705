#include "verifier/pasted/judge.hpp"

#include "ledger/base/text.hpp"
#include "verifier/verdict/doubts.hpp"

namespace kledger {
namespace {

// KernelIndex's ids start with the time at which it made them, which orders the runs of one day.
bool was_published_before(const Description& a, const Description& b) {
  if (a.published.empty() || b.published.empty() || a.ids.empty() || b.ids.empty()) return false;
  return a.published <= b.published && std::ranges::max(a.ids) < std::ranges::min(b.ids);
}

bool may_tie(const Facts& a, const Facts& b) {
  return a.confidence95 && b.confidence95 && a.confidence95->high >= b.confidence95->low &&
         b.confidence95->high >= a.confidence95->low;
}

// Whether a rerun fails only by what happened after it, and so may have counted once.
bool has_lapsed(const Rerun& rerun) {
  return !rerun.counts() && std::ranges::all_of(rerun.flaws, [](RerunFlaw flaw) {
    using enum RerunFlaw;
    return flaw == runner_revoked || flaw == result_retracted || flaw == evidence_retracted ||
           flaw == lab_abstained;
  });
}

std::vector<std::string> sorted_parts(std::string_view text) {
  std::vector<std::string> parts = dotted_parts(squeezed(text));
  std::ranges::sort(parts);
  return parts;
}

std::string yes_or_no(bool value) {
  return value ? "yes" : "no";
}

}  // namespace

bool RunJudge::was_never_first() const {
  const Answer answer = ask_(Ref(*run.placing->group->leader), {});
  const auto* verdict = std::get_if<RecordVerdict>(&answer);
  const Present* leader = verdict != nullptr ? verdict->present() : nullptr;
  return leader != nullptr && !may_tie(leader->facts, run.facts) &&
         was_published_before(leader->description, run.description);
}

void RunJudge::rank(std::string_view shown) const {
  const std::uint64_t claimed = parse_decimal(shown).value_or(0);
  if (!run.facts.passed()) {
    findings.differ("rank", shown, "none", Mismatch::contradicted,
                    "the run's status is " + run.facts.status);
  } else if (!run.placing) {
    findings.doubt("rank",
                   fmt::format("rank is {} here, but the proof at hand has no rank", shown));
  } else if (!run.placing->rank) {
    findings.doubt("rank", fmt::format("rank is {} here, but the ledger gives none ({})", shown,
                                       name_of(run.placing->unranked.front())));
  } else if (claimed == *run.placing->rank) {
    findings.agree("rank");
  } else {
    const std::string recorded =
        fmt::format("{} among {}", *run.placing->rank, counted(run.placing->group->ranked, "run"));
    if (claimed == 1 && was_never_first()) {
      findings.differ("rank", shown, recorded, Mismatch::contradicted,
                      run.placing->group->leader->str() + " is faster, and was published first");
    } else {
      findings.differ("rank", shown, recorded, Mismatch::doubtful,
                      claimed > *run.placing->rank
                          ? "KernelIndex may hold runs that the ledger lacks"
                          : "the faster runs may have come later");
    }
  }
}

void RunJudge::evidence(std::string_view shown) const {
  const std::string name = to_lower(shown);
  const auto claimed = parse_name<Level>(name);
  const Level level = run.run->level;
  const auto differ = [&](Mismatch mismatch, std::string_view why) {
    findings.differ("evidence", name, name_of(level), mismatch, why);
  };
  const std::vector<Doubt> doubts = doubts_about(run);
  if (claimed == level && level >= Level::verified && !doubts.empty()) {
    differ(Mismatch::doubtful, doubts.front().finding);
  } else if (claimed == level) {
    findings.agree("evidence");
  } else if (claimed == Level::reproducible && run.facts.raw_evidence.empty()) {
    differ(Mismatch::contradicted, "the run's manifest names no raw evidence");
  } else if (claimed < level || claimed == Level::reproducible) {
    differ(Mismatch::doubtful, "");
  } else if (claimed && run.run->level_in_export >= claimed) {
    differ(Mismatch::doubtful, "the export says so too, but holds no signed rerun");
  } else if (std::ranges::any_of(run.run->reruns, has_lapsed)) {
    differ(Mismatch::doubtful, "a rerun has ceased to count");
  } else if (level < Level::verified && run.run->tally().agreed > 0) {
    differ(Mismatch::doubtful, "as many labs disagree as agree");
  } else {
    differ(Mismatch::contradicted,
           level == Level::verified ? "no two independent reruns count" : "no rerun counts");
  }
}

void RunJudge::eligibility(const std::vector<std::string>& reasons) const {
  std::vector<std::string> shown;
  for (const std::string& reason : reasons) {
    if (reason.starts_with("STATUS_") || reason == "MISSING_PRIMARY_METRIC") {
      shown.push_back(to_lower(reason));
    } else if (reason != "RETRACTED" && reason != "SUPERSEDED") {
      findings.doubt(reason, fmt::format("{} is no reason to give no rank in the ledger", reason));
    }
  }
  std::vector<std::string> derived;
  if (!run.facts.passed()) derived.push_back("status_" + run.facts.status);
  if (!run.facts.primary) derived.emplace_back("missing_primary_metric");
  findings.compare("the reason for no rank", join(shown, ", "), join(derived, ", "));
  retracted(std::ranges::count(reasons, "RETRACTED") > 0);
  superseded(std::ranges::count(reasons, "SUPERSEDED") > 0);
}

void RunJudge::retracted(bool shown) const {
  findings.compare("retracted", yes_or_no(shown), yes_or_no(run.lifecycle.retraction.has_value()),
                   Mismatch::doubtful);
}

void RunJudge::superseded(bool shown) const {
  findings.compare("superseded", yes_or_no(shown),
                   yes_or_no(run.lifecycle.supersession.has_value()), Mismatch::doubtful);
}

void RunJudge::id(std::string_view shown) const {
  const std::vector<std::string>& ids = run.description.ids;
  if (ids.empty()) {
    findings.skip("the id");
  } else if (std::ranges::any_of(ids,
                                 [&](const auto& id) { return matches_declared(shown, id); })) {
    findings.agree("the id");
  } else {
    findings.differ("the id", shown, ids.front());
  }
}

void RunJudge::external_id(std::string_view shown) const {
  const std::string& id = run.spec["sourceNative"]["externalId"].text();
  const std::string& source = run.spec["sourceNative"]["source"].text();
  if (id.empty()) {
    findings.skip("external id");
  } else if (shown == id || shown == "submission/" + id || shown == id + "/leaderboard" ||
             (shown.starts_with(id + "/benchmark/") &&
              all_digits(shown.substr(shown.rfind('/') + 1)))) {
    findings.agree("external id");
  } else {
    const bool is_known = source == "sol-execbench" || source == "gpumode-kernelbot";
    findings.differ("external id", shown, id,
                    is_known ? Mismatch::contradicted : Mismatch::doubtful);
  }
}

void RunJudge::artifact(std::string_view role, std::string_view digest) const {
  const std::string field = fmt::format("the artifact {}", role);
  const std::string& logs = run.spec["evidence"]["logs"]["digest"].text();
  const auto is_shown = [&](const Digest& named) { return matches_declared(digest, named.str()); };
  if (std::ranges::any_of(run.facts.raw_evidence, is_shown)) {
    findings.agree(field);
  } else if (role == "logs" && !logs.empty()) {
    findings.differ(field, digest, logs);
  } else {
    // KernelIndex can attach to a run what its manifest does not name.
    findings.differ(field, digest, "", Mismatch::doubtful, "the run's manifest does not name it");
  }
}

void RunJudge::workload_label(std::string_view shown) const {
  const Json& label = model["workload"]["label"];
  if (label.is_null()) {
    findings.skip("workload");
  } else if (sorted_parts(shown) == sorted_parts(label.text())) {
    findings.agree("workload");
  } else {
    findings.differ("workload", shown, label.text());
  }
}

void RunJudge::model_name(std::string_view shown) const {
  const Json& name = model["model"]["name"];
  if (name.is_null()) {
    findings.skip("model");
  } else {
    findings.compare(
        "model", shown, name.text(),
        name == run.spec_of(Part::model)["model"] ? Mismatch::contradicted : Mismatch::doubtful);
  }
}

void RunJudge::serving_group(std::string_view shown) const {
  const std::string bound =
      fmt::format(" · {} · {} · {}", model["cohort"]["scenario"].text(),
                  topology_text(model["topology"]), model["cohort"]["qualityPolicy"].text());
  const std::string whole = fmt::format("{} · {}{}", model["model"]["name"].text_or("…"),
                                        model["workload"]["name"].text_or("…"), bound);
  if (!squeezed(shown).ends_with(squeezed(bound))) {
    findings.differ("the group's description", shown, whole);
  } else if (model["model"].has("name") && model["workload"].has("name")) {
    findings.compare("the group's description", shown, whole, Mismatch::doubtful);
  } else {
    findings.skip("the names in the group's description");
  }
}

void RunJudge::attribution(std::string_view shown) const {
  const Json& native = run.spec["sourceNative"];
  const std::string bound =
      native.is_null() ? ""
                       : fmt::format(" · {}/{} · entry {}", native["division"].text(),
                                     native["category"].text(), native["externalId"].text());
  const std::string& source = run.description.source;
  if (!squeezed(shown).ends_with(squeezed(bound))) {
    findings.differ("attribution", shown, source + bound);
  } else if (source.empty()) {
    findings.skip("source");
  } else {
    findings.compare("attribution", shown, source + bound, Mismatch::doubtful);
  }
}

// KernelIndex shows the parts of the title that do not repeat the operation, or else the name.
void RunJudge::implementation_name(std::string_view shown) const {
  const Description listed = description_of(run, Part::implementation);
  if (listed.title().empty()) {
    findings.skip("implementation");
  } else if (shown == listed.metadata["name"].text() ||
             std::ranges::includes(sorted_parts(listed.title()), sorted_parts(shown))) {
    findings.agree("implementation");
  } else {
    findings.differ("implementation", shown, listed.title(), Mismatch::doubtful);
  }
}

void RunJudge::published(std::string_view shown) const {
  findings.compare_if_listed("published", shown.substr(0, 10), run.description.published,
                             Mismatch::doubtful);
}

}  // namespace kledger
