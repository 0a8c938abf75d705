// The page of one record.

#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"
#include "verifier/citation/cite.hpp"
#include "verifier/verdict/explain.hpp"
#include "verifier/verdict/sections.hpp"
#include "verifier/verdict/to_json.hpp"
#include "verifier/web/models.hpp"

namespace kledger {
namespace {

constexpr std::size_t notes_on_a_page = 20;

std::string label_of(const std::string& path) {
  return replace_all(path, ".", " · ");
}

std::string words_of(std::string_view name) {
  return replace_all(name, "_", " ");
}

// Links are made only from digests, so a record's own text never becomes an address.
std::string link_of(const View& log, const Present& record, const Field& row) {
  if (row.record) return page_of(*row.record);
  if (row.shows == Field::Shows::comparison_key) return "/groups/" + row.value;
  const auto digest = Digest::parse(row.value);
  return digest && digest != record.digest && find_standing(log, *digest) ? page_of(*digest) : "";
}

PlainJson sections_model(const View& log, const Present& record) {
  PlainJson model;
  const Holds holds = [&log](const Digest& artifact) {
    return find_standing(log, artifact).has_value();
  };
  for (const Section& section : sections_of(record, holds)) {
    PlainJson rows;
    for (const Field& row : section.rows) {
      rows.push_back({{"label", label_of(row.label)},
                      {"value", row.value},
                      {"href", link_of(log, record, row)},
                      {"digest", Digest::parse(row.value).has_value()},
                      {"absent", row.shows == Field::Shows::what_is_missing}});
    }
    model.push_back(
        {{"name", section.title}, {"remark", section.remark}, {"facts", holding("rows", rows)}});
  }
  return model;
}

// The notes that a run's page shows. Their words are read once the cache has been let go.
struct NotesOnPage {
  struct List {
    std::vector<NoteFate> rows;
    PlainJson pager;
  };

  List attestations;
  List reports;
  Positions upheld;
  std::size_t withdrawn = 0;
  std::size_t hidden = 0;
};

// Newest first, so that a note is on the page that its author comes back to.
NotesOnPage notes_for(const Visit& visit, const Digest& run) {
  NotesOnPage shown;
  visit.log.read_notes(run, visit.log.size(), [&](const NoteFates& notes) {
    const auto page = [&](const Positions& all, const std::string& name) {
      const Slice slice(visit.request, name, all.size(), notes_on_a_page);
      NotesOnPage::List list{{}, slice.pager};
      for (std::size_t i = slice.begin; i < slice.end; ++i)
        list.rows.push_back(*notes.find(all[all.size() - 1 - i]));
      return list;
    };
    shown = {page(notes.attestations(), "attestations"), page(notes.reports(), "reports"),
             notes.upheld(), notes.withdrawn(), notes.hidden()};
  });
  return shown;
}

PlainJson banners(const View& log, const Present& record, const Positions& upheld) {
  PlainJson list;
  const auto add = [&](const char* tone, const std::string& lead, const std::string& text,
                       const std::string& href = "", const char* link = "") {
    list.push_back(
        {{"tone", tone}, {"lead", lead}, {"text", text}, {"href", href}, {"link", link}});
  };
  const auto& [retraction, supersession] = record.lifecycle;
  if (retraction) add("bad", "Retracted on " + minute_of(retraction->at), retraction->reason);
  if (supersession) {
    add("caution", "Superseded on " + minute_of(supersession->at), supersession->reason,
        page_of(supersession->successor), "Go to its successor");
  }
  for (const Warning& warning : record.warnings)
    add("caution", fmt::format("Warning: {}", warning.code.name), warning.message);
  if (!record.run) return list;
  for (const Position position : upheld) {
    const auto statement = log.statement(position);
    const Report& report = *statement->as<Report>();
    add("caution", "A maintainer upheld a report: " + words_of(name_of(report.reason)), report.text,
        page_of(statement->digest), "See the report");
  }
  if (const auto& original = record.run->rerun_of) {
    add("plain", "The result of a controlled rerun",
        "It is evidence for its original, and is not ranked.", page_of(*original),
        "Go to the original");
  }
  return list;
}

PlainJson headline(const Present& run) {
  const Measurement primary = run.facts.primary.value_or(Measurement());
  const Placing& placing = run.placing.value();
  std::string_view comparison;
  if (placing.rank) comparison = placing.group->source_native ? "source-native" : "strict";
  return {{"value", run.facts.result()},
          {"statistic", primary.statistic},
          {"metric", words_of(primary.metric)},
          {"status", run.facts.primary && !run.facts.passed() ? run.facts.status : ""},
          {"rank", placing.rank ? "Rank " + rank_text(placing)
                                : "Not ranked: " + explain(placing.unranked)},
          {"comparison", comparison},
          {"observed", observed_date(run)},
          {"sol", sol_line(run)},
          {"group", run.run->comparison_key},
          {"leader", placing.group && placing.rank != 1U ? placing.group->leader : std::nullopt}};
}

PlainJson ladder(const Present& run) {
  constexpr std::array<std::string_view, names<Level>.size()> meanings{
      "The run is in the ledger.", "Its manifests, source and raw evidence are published.",
      "One controlled rerun agrees.", "Two independent runners agree."};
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
         {"needs", i == current + 1 ? join(lacks_for_next_level(run), "; ") : ""}});
  }
  return holding("steps", steps);
}

PlainJson reruns(const RunSummary& run) {
  PlainJson list;
  for (const Rerun& rerun : run.reruns) {
    PlainJson reasons;
    for (const RerunFlaw flaw : rerun.flaws)
      reasons.push_back({{"code", flaw}, {"meaning", explain(flaw)}});
    list.emplace_back(rerun).update({{"value", rerun.result_facts.result()},
                                     {"href", page_of(rerun.result)},
                                     {"when", minute_of(rerun.at)},
                                     {"reasons", reasons}});
  }
  return list;
}

PlainJson note_list(const View& log, const NotesOnPage::List& shown) {
  PlainJson list;
  for (const NoteFate& fate : shown.rows)
    list.push_back(note_model(LoggedStatement::in(log, fate)));
  return {{"notes", list}, {"pager", shown.pager}};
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
  return holding("events", events);
}

PlainJson operation_link(const View& log, const Present& record) {
  Digest named = record.kind() == Kind::operation ? record.digest : record.facts.operation;
  if (record.run && record.run->workload) named = record.run->workload->operation;
  const auto operation = find_standing(log, named);
  if (!operation || operation->kind() != Kind::operation) return {};
  return {{"name", summarise(log, *operation).heading()}, {"href", "/operations/" + named.str()}};
}

PlainJson citation(const Visit& visit, const Present& record) {
  const CitationWriter writer(record, visit.url, now());
  return {
      {"text", writer.text()}, {"bibtex", writer.bibtex()}, {"csl", dump(writer.csl(), 2) + '\n'}};
}

}  // namespace

PlainJson note_model(const LoggedStatement& logged) {
  const Statement& statement = *logged.statement;
  const auto* attestation = statement.as<Attestation>();
  PlainJson details;
  for (const Field& row : attestation != nullptr ? attestation_rows(*attestation) : Rows())
    details.push_back({{"label", row.label}, {"value", row.value}});
  return {{"type", attestation != nullptr
                       ? words_of(name_of(attestation->type))
                       : "report: " + words_of(name_of(statement.as<Report>()->reason))},
          {"text", statement.note()->text},
          {"name", attestation != nullptr ? attestation->name : ""},
          {"signer", statement.signer().fingerprint()},
          {"ruling", logged.ruling},
          {"statement", statement.digest},
          {"when", minute_of(logged.at)},
          {"evidenceUrl", statement.note()->evidence_url},
          {"details", details}};
}

PlainJson record_model(const Visit& visit, const Present& record) {
  const Description& listed = record.description;
  const auto [attestations, reports, upheld, withdrawn, hidden] =
      record.run ? notes_for(visit, record.digest) : NotesOnPage();
  PlainJson model{{"digest", record.digest},
                  {"kind", record.kind()},
                  {"index", record.first},
                  {"published", listed.published},
                  {"source", listed.source},
                  {"attribution", listed.attribution},
                  {"license", listed.license},
                  {"title", record.heading()},
                  {"banners", banners(visit.log, record, upheld)},
                  {"sections", sections_model(visit.log, record)},
                  {"timeline", timeline(record)},
                  {"cite", citation(visit, record)},
                  {"operation", operation_link(visit.log, record)},
                  {"manifest", is_manifest(record.kind()) ? pretty(record.manifest()) : ""}};
  if (record.statement) return model;
  model["lifecycle"] = record.lifecycle.state();
  model["file"] = '/' + record_path(record.first, record.digest, record.kind());
  if (!record.run) return model;
  model.update({{"evidence", record.run->level},
                {"tally", explain(Tally::of(record.run->reruns))},
                {"headline", headline(record)},
                {"reruns", reruns(*record.run)},
                {"attestations", note_list(visit.log, attestations)},
                {"reports", note_list(visit.log, reports)},
                {"hasReports", !reports.rows.empty()},
                {"withdrawnNotes", withdrawn > 0 ? counted(withdrawn, "note") : ""},
                {"hiddenNotes", hidden > 0 ? counted(hidden, "note") : ""}});
  if (record.kind() == Kind::benchmark_run) model["ladder"] = ladder(record);
  return model;
}

}  // namespace kledger
