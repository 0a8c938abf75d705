#include "verifier/verdict/to_json.hpp"

#include "verifier/verdict/doubts.hpp"
#include "verifier/verdict/explain.hpp"

namespace kledger {
namespace {

template <class Body>
PlainJson decision_json(const std::optional<Lifecycle::Decision<Body>>& decision) {
  if (!decision) return {};
  return {{"index", decision->position}, {"at", decision->at}, {"reason", decision->reason}};
}

PlainJson event_json(const Event& event) {
  return match(
      event.what, [](const LoggedStatement& logged) { return PlainJson(logged); },
      [&](const RecordEntry& listed) {
        PlainJson out{{"event", "listing"},
                      {"index", event.position},
                      {"at", event.at},
                      {"by", listed.entry.by},
                      {"stands", listed.stands}};
        if (listed.entry.listing) out["listing"] = listed.entry.listing->json();
        return out;
      });
}

void add_placing(PlainJson& out, const Placing& placing) {
  out["rank"] = placing.rank;
  out["unranked"] = placing.unranked;
  if (!placing.group) return;
  out["rankOf"] = placing.group->ranked;
  out["sourceNative"] = placing.group->source_native;
  set_if_given(out, "leader", placing.group->leader);
}

void add_run(PlainJson& out, const Present& run) {
  out["reruns"] = run.run->reruns;
  if (const Votes& votes = run.run->evidence.votes; votes.are_of_labs) {
    out["labs"] = PlainJson::array();
    for (const Vote& vote : votes.all) {
      out["labs"].push_back({{"organization", run.run->deciding(vote).runner.organization},
                             {"stance", vote.stance},
                             {"rerun", vote.rerun}});
    }
  }
  out["evidenceReason"] = why_this_level(*run.run);
  out["nextLevelLacks"] = lacks_for_next_level(run);
  for (const auto& [part, digest, found] : run.references) {
    PlainJson& named = out["references"][name_of(part)] = {{"digest", digest}};
    if (found)
      named.update({{"kind", found->kind},
                    {"metadata", found->description.metadata},
                    {"spec", found->spec}});
  }
  if (run.kind() == Kind::serving_run) out["cohortKey"] = run.cohort_key;
  if (run.placing) add_placing(out, *run.placing);
  if (!run.notes) return;
  out["attestations"] = run.notes->attestations;
  out["reports"] = run.notes->reports;
  out["withdrawnNotes"] = run.notes->withdrawn;
  out["hiddenNotes"] = run.notes->hidden;
}

PlainJson present_json(const Present& record) {
  PlainJson out = static_cast<const Summary&>(record);
  out["at"] = record.at;
  if (record.statement) {
    out["statement"] = *record.statement;
    return out;
  }
  set_if_given(out, "attribution", record.description.attribution);
  set_if_given(out, "license", record.description.license);
  set_if_given(out, "published", record.description.published);
  for (const Event& event : record.history) out["history"].push_back(event_json(event));
  const auto& [retraction, supersession, erasure] = record.lifecycle;
  if (erasure) out["erasure"] = decision_json(erasure);
  if (record.content) out.update({{"sizeBytes", record.content->size}, {"path", record.path()}});
  out["retraction"] = decision_json(retraction);
  out["supersession"] = decision_json(supersession);
  out["supersededBy"] = supersession ? PlainJson(supersession->successor) : PlainJson();
  out["warnings"] = record.warnings;
  if (is_manifest(record.kind())) out["manifest"] = record.manifest();
  if (record.run) add_run(out, record);
  return out;
}

}  // namespace

void add_doubts_json(PlainJson& out, const Summary& run) {
  out["doubts"] = PlainJson::array();
  for (const Doubt& doubt : doubts_about(run)) {
    PlainJson& json = out["doubts"].emplace_back(
        PlainJson{{"ground", doubt.ground}, {"label", doubt.label}, {"finding", doubt.finding}});
    set_if_given(json, "reason", doubt.reason);
    set_if_given(json, "about", doubt.about);
    set_if_given(json, "at", doubt.at);
  }
  if (const auto unchecked = unchecked_doubts(run); !unchecked.empty())
    out["doubtsUnchecked"] = unchecked;
}

void to_json(PlainJson& out, const RecordVerdict& verdict) {
  out = match(
      verdict.record, [](const Present& record) { return present_json(record); },
      [&](const Absent& absent) {
        return PlainJson{{"ref", verdict.ref.str()}, {"reason", absent.reason()}};
      });
  out["present"] = verdict.present() != nullptr;
  out["asOf"] = verdict.as_of;
}

void to_json(PlainJson& out, const Summary& summary) {
  out = {{"digest", summary.digest},
         {"kind", summary.kind()},
         {"index", summary.first},
         {"metadata", summary.description.metadata},
         {"ids", summary.description.ids}};
  set_if_given(out, "source", summary.description.source);
  set_if_given(out, "project", summary.description.project);
  if (summary.kind() != Kind::statement) out["lifecycle"] = summary.lifecycle.state();
  if (!summary.run) return;
  const RunSummary& run = *summary.run;
  out["status"] = summary.facts.status;
  out["primary"] = summary.facts.primary;
  out["evidence"] = run.level;
  out["tally"] = run.tally();
  set_if_given(out, "publisher", summary.publisher);
  out["unresolved"] = run.unresolved;
  out["hardware"] = run.hardware.empty() ? PlainJson() : PlainJson(run.hardware);
  out["hasSource"] = run.evidence.has_source;
  out["comparisonKey"] = run.comparison_key;
  out["rerunOf"] = run.rerun_of;
  add_doubts_json(out, summary);
}

void to_json(PlainJson& out, const GroupSummary& group) {
  out = {{"comparisonKey", group.key},
         {"ranked", group.ranked},
         {"sourceNative", group.source_native},
         {"runs", PlainJson::array()}};
  for (const GroupSummary::Row& run : group.runs) {
    PlainJson& row = out["runs"].emplace_back(static_cast<const Summary&>(run));
    row["rank"] = run.placing.rank;
    row["unranked"] = run.placing.unranked;
  }
}

void to_json(PlainJson& out, const LoggedStatement& logged) {
  const Statement& statement = *logged.statement;
  out = logged.hidden ? PlainJson{{"hidden", true}} : PlainJson(logged.fields());
  if (logged.erased) out["erased"] = true;
  for (std::size_t n = 0;
       const Content& attachment : logged.hidden ? std::vector<Content>() : logged.attachments())
    out["attachments"][n++]["path"] = attachment.path();
  out["event"] = statement.type().name;
  out["index"] = logged.position;
  out["at"] = logged.at;
  out["digest"] = statement.digest;
  out["signer"] = statement.signer().fingerprint();
  for (const PublicKey& key : statement.signed_by) out["signers"].push_back(key.fingerprint());
  for (const Subject& subject : statement.subjects) out["subjects"].push_back(subject.digest);
  set_if_given(out, "ruling", logged.ruling);
  set_if_given(out, "rulingReason", logged.ruling_reason);
}

void to_json(PlainJson& out, const Rerun& rerun) {
  const Member& runner = rerun.runner;
  out = {{"index", rerun.position},
         {"at", rerun.at},
         {"digest", rerun.statement},
         {"result", rerun.result},
         {"status", rerun.result_facts.status},
         {"primary", rerun.result_facts.primary},
         {"counts", rerun.counts()},
         {"stance", rerun.stance},
         {"reasons", rerun.flaws},
         {"runner",
          {{"name", runner.name},
           {"key", runner.key.fingerprint()},
           {"organization", runner.organization},
           {"host", runner.host}}}};
  set_if_given(out, "sourceChecked", rerun.is_source_checked);
}

void to_json(PlainJson& out, const Tally& tally) {
  out = {{"of", fmt::format("{}s", tally.voter())},
         {"agreed", tally.agreed},
         {"undecided", tally.undecided},
         {"disagreed", tally.disagreed},
         {"other", tally.other_experiment + tally.uncounted},
         {"otherExperiment", tally.other_experiment}};
}

Tally tally_in(const Json& json) {
  const std::uint64_t elsewhere = std::min(json["otherExperiment"].count(), json["other"].count());
  return {json["of"] == "labs",
          json["agreed"].count(),
          json["undecided"].count(),
          json["disagreed"].count(),
          elsewhere,
          json["other"].count() - elsewhere};
}

void to_json(PlainJson& out, const Publisher& publisher) {
  out = {{"name", publisher.name}, {"key", publisher.fingerprint}, {"role", publisher.role}};
}

void to_json(PlainJson& out, const AsOf& as_of) {
  out = {{"origin", as_of.origin}, {"size", as_of.size}, {"time", as_of.time}};
  for (const auto& [witness, time] : as_of.cosignatures)
    out["cosignatures"].push_back({{"witness", witness}, {"time", time}});
}

void to_json(PlainJson& out, const Measurement& measurement) {
  out = {{"metric", measurement.metric},
         {"statistic", measurement.statistic},
         {"unit", measurement.unit},
         {"value", Json(measurement.value)},
         {"display", measurement.display()}};
}

void to_json(PlainJson& out, const Warning& warning) {
  out = {{"code", warning.code.name}, {"message", warning.message}};
}

void to_json(PlainJson& out, const PolicyHistory& history) {
  const auto& [position, statement, policy] = history.enacted.back();
  out = {{"origin", history.origin},
         {"index", position},
         {"digest", statement},
         {"policy", policy->json}};
}

}  // namespace kledger
