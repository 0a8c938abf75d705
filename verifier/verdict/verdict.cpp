#include "verifier/verdict/verdict.hpp"

#include <set>
#include <span>

#include "ledger/json/print.hpp"
#include "ledger/manifest/comparison.hpp"
#include "ledger/manifest/schemas.hpp"
#include "ledger/rules/content.hpp"
#include "verifier/verdict/doubts.hpp"

namespace kledger {
namespace {

// Adds the newest `most` of the record's listings, void ones too, and of the decisions about it.
void add_history(Present& record, const View& view, std::size_t most) {
  std::set<Position> positions;
  for (const LookupKey& key :
       {LookupKey::record(record.digest), LookupKey::decisions(record.digest)}) {
    for (const Position position : view.lookup(key)) positions.insert(position);
  }
  record.earlier_events = positions.size() - std::min(positions.size(), most);
  std::vector<Event>& history = record.history;
  while (positions.size() > most) positions.erase(positions.begin());
  for (const Position position : positions) {
    if (const Entry entry = view.entry(position); entry.is_admitted()) {
      history.push_back({position, entry.at,
                         RecordEntry{entry, view.entry(entry.by).digest,
                                     std::ranges::binary_search(record.standing, position)}});
    } else {
      history.push_back({position, entry.at, LoggedStatement::in(view, position)});
    }
  }
}

std::vector<NamedManifest> manifests_named_by(const View& view, const Facts& run) {
  std::vector<NamedManifest> named;
  for (const Reference& reference : references_of(run)) {
    named.push_back({reference.part, reference.digest, {}});
    if (const auto manifest = resolve(view, reference)) {
      named.back().found = {manifest->kind(), Description::of(listing_of(view, *manifest)),
                            spec_of(view, *manifest)};
    }
  }
  return named;
}

Placing placing_in(const Group& group, const Group::Place& place) {
  const auto leader = group.ranked > 0 ? std::optional(group.places.front().run) : std::nullopt;
  return {place.unranked, place.rank > 0 ? std::optional(place.rank) : std::nullopt,
          Placing::InGroup{group.ranked, group.source_native, leader}};
}

void add_notes(Present& run, const View& view) {
  Notes& notes = run.notes.emplace();
  if (!run.run->upheld_reports) run.run->upheld_reports = upheld_reports(view, run.digest);
  for (const Note& note : notes_on(view, run.digest)) {
    if (!note.is_shown()) {
      ++(note.hides_words() ? notes.hidden : notes.withdrawn);
    } else {
      (note.statement->as<Report>() != nullptr ? notes.reports : notes.attestations)
          .push_back(LoggedStatement::in(view, note));
    }
  }
}

LoggedStatement statement_at(const View& view, Position position, Extras extras) {
  LoggedStatement logged = LoggedStatement::in(view, position);
  if (const NoteOnRun* note = logged.statement->note(); note != nullptr && extras.notes) {
    for (const Note& each : notes_on(view, note->run)) {
      if (each.position == position) return LoggedStatement::in(view, each);
    }
  }
  return logged;
}

void add_run_details(Present& run, const View& view, Extras extras) {
  run.references = manifests_named_by(view, run.facts);
  if (run.kind() == Kind::serving_run && !run.spec_of(Part::model).is_null() &&
      !run.spec_of(Part::workload).is_null()) {
    run.cohort_key =
        digest_of(serving_cohort(run.spec, run.spec_of(Part::model), run.spec_of(Part::workload)));
  }
  if (extras.rank)
    run.placing =
        placing_of(run, [&] { return std::make_shared<Group>(group_of(view, run.facts)); });
  if (extras.notes) add_notes(run, view);
  run.warnings.insert(run.warnings.end(), run.run->warnings.begin(), run.run->warnings.end());
}

Present describe(const View& view, const StoredRecord& record, Extras extras,
                 std::size_t most_events) {
  Present present{summarise(view, record, SIZE_MAX), view.entry(record.first).at};
  if (record.kind() == Kind::statement) {
    present.statement = statement_at(view, record.first, extras);
    return present;
  }
  add_history(present, view, most_events);
  if (record.kind() == Kind::artifact) {
    for (const Content& content : content_of(view, record.first)) present.content = content;
    return present;
  }
  present.spec = spec_of(view, record);
  for (const Violation& violation : manifest_schema(record.kind()).check(present.manifest()))
    present.warnings.push_back(
        {violation.unknown_field ? code::unknown_field : code::schema_mismatch, violation.str()});
  if (present.run) add_run_details(present, view, extras);
  return present;
}

}  // namespace

AsOf AsOf::end_of(const View& view) {
  return {view.policies().origin, view.size(), view.entry(view.size() - 1).at};
}

Description Description::of(const Json& listing) {
  return {listing["metadata"],        listing["ids"].texts(),        listing["source"].text(),
          listing["project"].text(),  listing["attribution"].text(), listing["license"].text(),
          listing["published"].text()};
}

std::string Description::title() const {
  return metadata["title"].text_or(metadata["name"].text());
}

const Rerun& RunSummary::deciding(const Vote& vote) const {
  return *std::ranges::lower_bound(reruns, vote.rerun, {}, &Rerun::position);
}

bool Summary::needs_rerun(Level wanted) const {
  return kind() == Kind::benchmark_run && facts.passed() && lifecycle.active() && !run->rerun_of &&
         run->level < wanted;
}

std::string Summary::heading() const {
  const std::string title = description.title();
  return title.empty() ? std::string(name_of(kind())) : title;
}

LoggedStatement LoggedStatement::in(const View& view, Position position) {
  return {position, view.entry(position).at, view.statement(position)};
}

LoggedStatement LoggedStatement::in(const View& view, const Note& note) {
  return {note.position,  view.entry(note.position).at,
          note.statement, note.hides_words(),
          note.ruling,    note.ruling ? reason_for_ruling(view, note) : "",
          note.erased};
}

LoggedStatement LoggedStatement::in(const View& view, const NoteFate& fate) {
  return in(view, Note{fate, view.statement(fate.position)});
}

void LoggedStatement::read_words(const ContentReader& read) {
  const std::vector<Content> content = content_of(*statement, position);
  if (const auto body = hidden || content.empty() ? std::nullopt : read(content.front()))
    words = words_in(*body);
}

Json LoggedStatement::fields() const {
  Json all = statement->own_fields;
  for (const auto& [name, value] : words.members()) all.set(name, value);
  return all;
}

std::vector<Content> LoggedStatement::attachments() const {
  const std::vector<Content> content = content_of(*statement, position);
  return {content.begin() + (content.empty() ? 0 : 1), content.end()};
}

void Present::read_words(const ContentReader& read) {
  if (statement) statement->read_words(read);
  if (!notes) return;
  for (auto* list : {&notes->attestations, &notes->reports}) {
    for (LoggedStatement& note : *list) note.read_words(read);
  }
}

const Json& Present::spec_of(Part part) const {
  static const Json none;
  const auto named = std::ranges::find(references, part, &NamedManifest::part);
  return named != references.end() && named->found ? named->found->spec : none;
}

Json authored_manifest(Kind kind, const Description& description, const Json& spec) {
  return Json::object({{"apiVersion", manifest_api_version},
                       {"kind", name_of(kind)},
                       {"metadata", description.metadata},
                       {"spec", spec}});
}

std::string_view Absent::reason() const {
  return revoked_entry ? "the key that admitted it was revoked as compromised"
                       : "the ledger has no such record";
}

const Present& RecordVerdict::require_present() const {
  if (const Present* found = present()) return *found;
  if (const auto entry = std::get<Absent>(record).revoked_entry) {
    throw refused(code::record_revoked,
                  "{} no longer stands: the key that admitted it at {} was revoked as compromised",
                  ref.str(), *entry);
  }
  throw refused(code::not_found, "{} is not in this ledger as of size {}", ref.str(), as_of.size);
}

std::optional<Digest> find_digest(const View& view, const Ref& ref) {
  return ref.form() == Ref::Form::id ? find_id(view, ref.text()) : ref.digest();
}

RecordVerdict verdict_on(const View& view, const Ref& ref, Extras extras, AsOf as_of,
                         std::size_t most_events) {
  RecordVerdict verdict{ref, extras, std::move(as_of), Absent()};
  const auto digest = find_digest(view, ref);
  const auto record = digest ? find_record(view, *digest) : std::nullopt;
  if (record && record->stands()) {
    verdict.record = describe(view, *record, extras, most_events);
  } else if (record) {
    verdict.record = Absent{record->first};
  }
  return verdict;
}

Summary outline(const View& view, const StoredRecord& record) {
  const auto remembered = view.remembered(record.digest, view.size());
  Judgement judged = remembered ? *remembered : judge_record(view, record);
  Summary summary{record, Description::of(listing_of(view, record)), judged.lifecycle, {}};
  if (!judged.run) return summary;
  RunSummary& run = summary.run.emplace(RunSummary{std::move(*judged.run), {}, judged.rerun_of});
  if (record.kind() == Kind::benchmark_run && run.workload)
    run.comparison_key = comparison_key(record.facts, *run.workload);
  return summary;
}

Summary summarise(const View& view, const StoredRecord& record, std::size_t most_reports) {
  Summary summary = outline(view, record);
  if (summary.run) summary.publisher = publisher_of(view, record);
  if (summary.run && view.latest().is_whole()) {
    add_ended_manifests(summary,
                        [&](const Digest& manifest) { return lifecycle_of(view, manifest); });
    summary.run->upheld_reports = upheld_reports(view, record.digest, most_reports);
  }
  return summary;
}

GroupSummary summarise(const View& view, const Digest& key, const Group& group, std::size_t begin,
                       std::size_t end) {
  GroupSummary summary{key, {}, group.ranked, group.source_native};
  for (const Group::Place& place : std::span(group.places).subspan(begin, end - begin))
    summary.runs.push_back(
        {summarise(view, find_standing(view, place.run).value()), placing_in(group, place)});
  return summary;
}

Placing placing_of(const Summary& run,
                   const std::function<std::shared_ptr<const Group>()>& find_group) {
  if (run.kind() == Kind::serving_run) return {{Unranked::serving_run}};
  if (!run.run->comparison_key) return {{Unranked::workload_unresolved}};
  const auto group = find_group();
  const Group::Place* place = group->find(run.digest);
  if (place == nullptr)
    throw refused(code::index_mismatch, "the run is missing from the runs of its own workload");
  return placing_in(*group, *place);
}

}  // namespace kledger
