#include "verifier/verdict/explain.hpp"

#include "ledger/base/text.hpp"
#include "ledger/manifest/comparison.hpp"

namespace kledger {

namespace {

std::string_view meaning_of(Unranked reason) {
  switch (reason) {
    case Unranked::not_passed:
      return "it did not pass";
    case Unranked::retracted:
      return "it is retracted";
    case Unranked::superseded:
      return "it is superseded";
    case Unranked::no_time_measured:
      return "its primary measurement is not a time";
    case Unranked::rerun_result:
      return "it is a rerun's result, which is evidence for its original";
    case Unranked::workload_unresolved:
      return "its workload is not in the ledger";
    case Unranked::not_verified:
      return "no publisher has listed it, and it is not verified";
    case Unranked::serving_run:
      return "serving runs are not ranked";
  }
  return name_of(reason);
}

std::string_view presence(const Present* record) {
  return record != nullptr ? "in the ledger" : "absent";
}

std::string lifecycle_text(const Lifecycle& lifecycle) {
  if (lifecycle.state() == Lifecycle::State::superseded)
    return "superseded by " + lifecycle.supersession->successor.str();
  return std::string(name_of(lifecycle.state()));
}

std::string rank_or_none(const Placing& placing) {
  return placing.rank ? std::to_string(*placing.rank) : "none";
}

// Names the members of two serving runs' cohorts that differ.
std::vector<std::string> cohort_differences(const Present& a, const Present& b) {
  constexpr std::pair<const char*, const char*> members[] = {
      {"modelDigest", "model"},
      {"tokenizer", "tokenizer"},
      {"workloadDigest", "workload"},
      {"topologyKey", "hardware or topology"},
      {"protocolKey", "protocol (harness, placement, streaming or load)"},
      {"qualityPolicy", "quality policy"},
      {"metricSetKey", "set of metrics"}};
  const auto cohort_of = [](const Present& run) {
    return serving_cohort(run.spec, run.spec_of(Part::model), run.spec_of(Part::workload));
  };
  const Json first = cohort_of(a);
  const Json second = cohort_of(b);
  std::vector<std::string> parts;
  for (const auto& [member, words] : members) {
    if (first[member] != second[member]) parts.emplace_back(words);
  }
  return parts;
}

}  // namespace

std::string why_this_level(const Assessment& run) {
  switch (run.level) {
    case Level::reported:
      return run.tally().agreed > 0
                 ? "the run is in the ledger, and no more labs agree than disagree"
             : run.reruns.empty() || !run.tally().is_of_labs
                 ? "the run is in the ledger, and no controlled rerun counts"
                 : "the run is in the ledger, and no lab agrees";
    case Level::reproducible:
      return "its references resolve, and it has source and raw evidence";
    case Level::verified:
      return explain(run.tally());
    case Level::replicated:
      break;
  }
  return "controlled reruns by two independent runners agreed with it";
}

std::string explain(const Tally& tally) {
  if (tally.total() == 0) return "";
  std::string text =
      fmt::format("{} of {} agreed", tally.agreed, counted(tally.total(), tally.voter()));
  if (tally.disagreed > 0) text += fmt::format(", {} disagreed", tally.disagreed);
  if (tally.undecided > 0) text += fmt::format(", {} undecided", tally.undecided);
  if (tally.other_experiment > 0)
    text += fmt::format(", {} ran another experiment", tally.other_experiment);
  if (tally.uncounted > 0) text += fmt::format(", {} did not count", tally.uncounted);
  return text;
}

std::string level_and_tally(const Assessment& run) {
  if (run.reruns.empty()) return std::string(name_of(run.level));
  return fmt::format("{} ({})", name_of(run.level), explain(run.tally()));
}

std::vector<std::string> lacks_for_next_level(const Summary& record) {
  if (record.kind() != Kind::benchmark_run) return {};
  const Assessment& run = *record.run;
  if (run.level == Level::replicated) return {};
  if (run.level == Level::verified)
    return {"a rerun that counts, by a runner with another key, organization and host"};
  if (run.tally().is_of_labs && run.tally().disagreed > 0)
    return {"more labs that agree than disagree"};
  if (run.level == Level::reproducible) return {"a controlled rerun that counts"};
  std::vector<std::string> lacks;
  for (const Part part : run.unresolved)
    lacks.push_back(fmt::format("its {} manifest", name_of(part)));
  if (!run.evidence.has_source && std::ranges::count(run.unresolved, Part::implementation) == 0)
    lacks.emplace_back("the implementation's source");
  if (!run.evidence.has_raw_evidence) lacks.emplace_back("raw samples or logs");
  return lacks;
}

std::string_view explain(RerunFlaw flaw) {
  switch (flaw) {
    case RerunFlaw::runner_revoked:
      return "the runner's key was revoked as compromised";
    case RerunFlaw::original_not_passed:
      return "the original run did not pass";
    case RerunFlaw::result_not_passed:
      return "the rerun did not pass";
    case RerunFlaw::result_not_new:
      return "its result was in the ledger already";
    case RerunFlaw::result_retracted:
      return "its result is retracted";
    case RerunFlaw::implementation_mismatch:
      return "it ran another implementation";
    case RerunFlaw::workload_mismatch:
      return "it ran another workload";
    case RerunFlaw::protocol_mismatch:
      return "it followed another protocol";
    case RerunFlaw::protocol_not_approved:
      return "the policy does not approve its protocol";
    case RerunFlaw::environment_unresolved:
      return "an environment manifest is not in the ledger";
    case RerunFlaw::hardware_not_approved:
      return "the runner is not approved for this hardware";
    case RerunFlaw::hardware_mismatch:
      return "it does not name the original's hardware product";
    case RerunFlaw::architecture_mismatch:
      return "it does not name the original's architecture";
    case RerunFlaw::form_factor_mismatch:
      return "its card has another form, of PCIe, NVL and SXM";
    case RerunFlaw::evidence_missing:
      return "its raw evidence is not in the ledger";
    case RerunFlaw::evidence_reused:
      return "its raw evidence was used before";
    case RerunFlaw::evidence_retracted:
      return "its raw evidence is retracted or erased";
    case RerunFlaw::lab_abstained:
      return "its lab has abstained on this run";
    case RerunFlaw::metric_mismatch:
      return "it measured another metric or statistic";
    case RerunFlaw::outside_tolerance:
      return "its value is outside the tolerance";
  }
  return name_of(flaw);
}

std::string_view explain(Stance stance) {
  constexpr std::array words{"agrees", "undecided", "disagrees", "another experiment",
                             "does not count"};
  return words[static_cast<std::size_t>(stance)];
}

std::string explain(const std::vector<Unranked>& reasons) {
  std::vector<std::string> meanings;
  for (const Unranked reason : reasons) meanings.emplace_back(meaning_of(reason));
  return join(meanings, "; ");
}

std::optional<std::string> why_not_comparable(const Present& a, const Present& b) {
  if (a.kind() != b.kind()) return "are a benchmark run and a serving run";
  const auto key_of = [](const Present& run) {
    return run.cohort_key ? run.cohort_key : run.run->comparison_key;
  };
  if (!key_of(a) || !key_of(b))
    return "cannot be told to be alike, since the ledger lacks a manifest that one of them names";
  if (key_of(a) == key_of(b)) return std::nullopt;
  if (a.cohort_key) return "differ in " + join(cohort_differences(a, b), ", ");
  std::vector<std::string> parts;
  if (a.facts.workload != b.facts.workload) parts.emplace_back("workload");
  if (a.facts.protocol != b.facts.protocol) parts.emplace_back("protocol");
  if (a.facts.environment != b.facts.environment) {
    const bool are_known = !a.run->hardware.empty() && !b.run->hardware.empty();
    parts.emplace_back(are_known && !is_one_gpu(a.run->hardware, b.run->hardware) ? "GPU"
                                                                                  : "environment");
  }
  if (a.facts.primary.has_value() != b.facts.primary.has_value()) {
    parts.emplace_back("whether they measured anything");
  } else if (a.facts.metric() != b.facts.metric()) {
    parts.emplace_back("metric");
  }
  return "differ in " + join(parts, ", ");
}

std::vector<std::string> changes_between(const RecordVerdict& then, const RecordVerdict& now) {
  std::vector<std::string> changes;
  const auto compare = [&](std::string_view what, const auto& before, const auto& after) {
    if (before != after)
      changes.push_back(fmt::format("{} was {}, and is now {}", what, before, after));
  };
  const Present* a = then.present();
  const Present* b = now.present();
  compare("it", presence(a), presence(b));
  if (a == nullptr || b == nullptr) return changes;
  compare("it", lifecycle_text(a->lifecycle), lifecycle_text(b->lifecycle));
  compare("its title", excerpt(a->heading()), excerpt(b->heading()));
  if (!a->run || !b->run) return changes;
  compare("its evidence level", name_of(a->run->level), name_of(b->run->level));
  compare("its count of reruns", a->run->reruns.size(), b->run->reruns.size());
  if (a->placing && b->placing)
    compare("its rank", rank_or_none(*a->placing), rank_or_none(*b->placing));
  if (a->notes && b->notes) {
    compare("its count of upheld reports", a->run->upheld_reports.value().size(),
            b->run->upheld_reports.value().size());
    compare("its count of attestations", a->notes->attestations.size(),
            b->notes->attestations.size());
    compare("its count of reports", a->notes->reports.size(), b->notes->reports.size());
  }
  return changes;
}

std::string_view explain_source_check(bool is_checked) {
  return is_checked ? "its code was checked against the run's source digest"
                    : "its code was not checked against the run's source digest";
}

}  // namespace kledger
