// The page of one record.

#include <array>
#include <ranges>
#include <vector>

#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"
#include "ledger/manifest/comparison.hpp"
#include "verifier/citation/cite.hpp"
#include "verifier/search/row_details.hpp"
#include "verifier/verdict/explain.hpp"
#include "verifier/verdict/readable.hpp"
#include "verifier/verdict/sections.hpp"
#include "verifier/web/record_parts.hpp"

namespace kledger {
namespace {

constexpr std::size_t most_disagreements_shown = 3;

// The newest few. The rest are under the run's reruns.
PlainJson disagreements(const Present& run) {
  PlainJson list;
  for (const Vote& vote : std::views::reverse(run.run->evidence.votes.all)) {
    if (vote.stance != Stance::disagrees || list.size() == most_disagreements_shown) continue;
    const Rerun& rerun = run.run->deciding(vote);
    list.push_back({{"runner", rerun.runner.name},
                    {"finding", readable_disagreement(rerun, run.facts)},
                    {"href", page_of(rerun.result)}});
  }
  return list;
}

// Gives "NVIDIA B200 · m=2379", or "8 × AMD Instinct MI300X · " and the workload's title.
std::string setting_of(const View& log, const Present& run) {
  std::vector<std::string> parts{run.run->hardware, workload_label(log, run.facts.workload)};
  if (run.kind() == Kind::serving_run) {
    parts = {fmt::format("{} × {}", accelerators_in(run.spec), run.facts.product)};
    for (const NamedManifest& named : run.references) {
      if (named.found && named.part == Part::workload)
        parts.push_back(named.found->description.title());
    }
  }
  return join_phrases(parts);
}

PlainJson headline(const View& log, const Present& run) {
  const auto& primary = run.facts.primary;
  const Placing& placing = run.placing.value();
  std::string_view comparison;
  if (placing.rank) comparison = placing.group->source_native ? "source-native" : "strict";
  return {{"value", readable_result(run.facts)},
          {"metric", primary ? readable_metric(*primary) : ""},
          {"status", readable_failure(run.facts)},
          {"rank", rank_line(placing)},
          {"setting", setting_of(log, run)},
          {"hasNoValue", !primary && has_failed(run.facts)},
          {"comparison", comparison},
          {"observed", observed_date(run)},
          {"sol", sol_line(run)},
          {"disagreements", disagreements(run)},
          {"group", run.run->comparison_key},
          {"leader", placing.group && placing.rank != 1U ? placing.group->leader : std::nullopt}};
}

PlainJson ladder(const Present& run) {
  const std::array<std::string_view, names<Level>.size()> meanings{
      "The run is in the ledger.", "Its manifests, source and raw evidence are published.",
      run.run->tally().is_of_labs ? "More labs agree with it than disagree."
                                  : "One controlled rerun agrees.",
      "Two independent runners agree."};
  const auto current = static_cast<std::size_t>(run.run->level);
  PlainJson steps;
  for (std::size_t i = 0; i < meanings.size(); ++i) {
    const auto level = static_cast<Level>(i);
    // A rerun can lift a run past `reproducible`, which must then not look earned.
    steps.push_back(
        {{"name", level},
         {"meaning", meanings[i]},
         {"current", i == current},
         {"met", i < current && (level != Level::reproducible || run.run->evidence.reproducible())},
         {"needs", i == current + 1 && !has_failed(run.facts)
                       ? join(lacks_for_next_level(run), "; ")
                       : ""}});
  }
  return holding("steps", steps);
}

PlainJson timeline(const Present& record) {
  PlainJson events;
  for (const Event& event : record.history) {
    const Digest statement = match(
        event.what, [](const RecordEntry& listed) { return listed.statement; },
        [](const LoggedStatement& logged) { return logged.statement->digest; });
    events.push_back({{"index", event.position},
                      {"when", minute_of(event.at)},
                      {"summary", event_summary(event)},
                      {"href", page_of(statement)}});
  }
  PlainJson model = holding("events", events);
  if (record.earlier_events > 0) model["earlier"] = counted(record.earlier_events, "earlier event");
  return model;
}

PlainJson operation_link(const View& log, const Present& record) {
  Digest named = record.kind() == Kind::operation ? record.digest : record.facts.operation;
  if (record.run && record.run->workload) named = record.run->workload->operation;
  const auto operation = find_standing(log, named);
  if (!operation || operation->kind() != Kind::operation) return {};
  return {{"name", title_of(log, named)}, {"href", "/operations/" + named.str()}};
}

PlainJson citation(const Visit& visit, const Present& record) {
  const CitationWriter writer(record, {visit.url}, now());
  const std::string page = visit.url + page_of(record.digest);
  return {{"text", writer.text()},
          {"bibtex", writer.bibtex()},
          {"csl", dump(writer.csl(), 2) + '\n'},
          {"ended", ending_of(record.lifecycle)},
          {"page", page},
          {"isWithdrawn", record.statement && record.statement->statement->note() != nullptr &&
                              fate_of(visit.log, record.first, visit.log.size()).withdrawn},
          {"isInDoubt", !doubts_about(record).empty()},
          {"badge",
           record.run ? fmt::format("[![This run in the ledger]({0}/badge.svg)]({0})", page) : ""}};
}

// What a note's own page says above its rows.
PlainJson note_and_its_run(const View& log, const LoggedStatement& logged) {
  const NoteOnRun* note = logged.statement->note();
  if (note == nullptr) return {};
  PlainJson shown = note_model(logged);
  shown["rulingReason"] = "";  // A banner has it.
  return {{"run", title_or_digest(log, note->run)},
          {"runHref", page_of(note->run)},
          {"whyHidden", logged.hidden ? note_text(logged) : ""},
          {"notes", logged.hidden ? PlainJson() : PlainJson::array({shown})}};
}

}  // namespace

PlainJson record_model(const Visit& visit, const Present& record, FeedIndex& decisions) {
  const Description& listed = record.description;
  PlainJson model{{"digest", record.digest},
                  {"kind", record.kind()},
                  {"index", record.first},
                  {"published", listed.published},
                  {"source", listed.source},
                  {"attribution", listed.attribution},
                  {"license", listed.license},
                  {"title", record.heading()},
                  {"banners", banners_model(visit.log, record, decisions)},
                  {"elsewhere", outward_links_model(record)},
                  {"sections", sections_model(visit.log, record)},
                  {"timeline", timeline(record)},
                  {"cite", citation(visit, record)},
                  {"operation", operation_link(visit.log, record)},
                  {"manifest", is_manifest(record.kind()) ? pretty(record.manifest()) : ""}};
  if (record.statement) {
    model["title"] = capitalised(std::string(record.statement->statement->type().name));
    model["ownNote"] = note_and_its_run(visit.log, *record.statement);
    return model;
  }
  model["feed"] = {{"href", feed_of({&record.digest, 1})}, {"subject", record.heading()}};
  model["lifecycle"] = record.lifecycle.state();
  if (!record.lifecycle.erasure) model["file"] = '/' + record.path();
  if (record.publisher) model["publisher"] = publisher_line(*record.publisher);
  if (!record.run) return model;
  model.update(standing_model(record));
  model.update({{"isDisputed", record.run->tally().disagreed > 0},
                {"headline", headline(visit.log, record)}});
  model.update(replications_model(visit, record));
  model["rivals"] = rivals_model(visit.log, record);
  if (record.kind() == Kind::benchmark_run) model["ladder"] = ladder(record);
  return model;
}

}  // namespace kledger
