// The pages that list the notes and the log.

#include <algorithm>

#include "verifier/api/statement_lists.hpp"
#include "verifier/search/row_details.hpp"
#include "verifier/web/rows.hpp"

namespace kledger {
namespace {

// Gives a run's workload, or the record that a decision or a note is about.
std::string entry_detail(const Snapshot& log, Position position, const Entry& entry) {
  if (is_run(entry.kind))
    return workload_label(log, find_record(log, entry.digest).value().facts.workload);
  if (entry.kind != Kind::statement || log.policies().enacted_at(position) != nullptr) return "";
  const auto statement = log.statement(position);
  const FiledUnder filed_under = statement->type().filed_under;
  if (filed_under != FiledUnder::decisions && filed_under != FiledUnder::notes) return "";
  return title_or_digest(log, statement->target());
}

PlainJson entry_row(const Snapshot& log, Position position) {
  const Entry entry = log.entry(position);
  std::string name = entry.listing ? Description::of(entry.listing->json()).title() : "";
  if (entry.kind == Kind::statement) name = type_at(log, position).name;
  if (entry.kind == Kind::index_entry) name = "Closes a batch";
  return {{"index", position},
          {"when", minute_of(entry.at)},
          {"kind", entry.kind},
          {"detail", entry_detail(log, position, entry)},
          {"name", name.empty() ? entry.digest.str() : name},
          {"href", entry.kind == Kind::index_entry ? "" : page_of(entry.digest)}};
}

// Gives the doubts about a note's run, less the ruling that the note's own row has.
PlainJson other_doubts(const Snapshot& log, const Statement& note) {
  const auto record = find_standing(log, note.target());
  if (!record) return {};
  std::vector<Doubt> doubts = doubts_about(summarise(log, *record));
  std::erase_if(doubts, [&](const Doubt& doubt) { return doubt.about == note.digest; });
  return holding("doubts", doubts_model(doubts));
}

// A note that is hidden or withdrawn keeps its place in the list, without its words.
PlainJson listed_note_row(const Snapshot& log, const ListedStatement& note) {
  const Digest& run = note.statement->note()->run;
  return {{"index", note.position},
          {"when", minute_of(note.at)},
          {"state", note.state()},
          {"isOpen", note.state() == NoteState::open},
          {"ruled", note.hidden ? std::nullopt : note.ruling},
          {"isUpheld", note.ruling == Ruling::upheld},
          {"rulingReason", note.ruling_reason},
          {"run", title_or_digest(log, run)},
          {"runHref", page_of(run)},
          {"ofRun", other_doubts(log, *note.statement)},
          {"href", page_of(note.statement->digest)},
          {"words", note.hidden || note.withdrawn ? PlainJson() : note_model(note)}};
}

}  // namespace

PlainJson notes_model(const Visit& visit) {
  Request query = visit.request;
  query.parameters.insert_or_assign("limit", std::to_string(rows_on_a_page));
  const Page<ListedStatement> found = list_notes(visit.log, query);
  PlainJson rows;
  for (const ListedStatement& note : found.rows) rows.push_back(listed_note_row(visit.log, note));
  return {{"title", query.flag("open") ? "Open reports" : "Notes and reports"},
          {"onlyOpen", query.flag("open")},
          {"list", holding("rows", rows)},
          {"pager", cursor_pager(visit.request, found.next)}};
}

PlainJson log_model(const Visit& visit, std::size_t rows) {
  const std::uint64_t size = visit.log.size();
  const std::uint64_t end =
      std::clamp<std::uint64_t>(visit.request.number("before").value_or(size), 1, size);
  const std::uint64_t begin = end - std::min<std::uint64_t>(end, rows);
  PlainJson entries;
  for (Position position = end; position-- > begin;)
    entries.push_back(entry_row(visit.log, position));
  return {{"title", "The log"},
          {"entries", entries},
          {"checkpoint", visit.log.checkpoint()},
          {"pager",
           {{"place", fmt::format("Entries {} down to {}", end - 1, begin)},
            {"previous", end < size ? link_with(visit.request, "before", end + rows) : ""},
            {"next", begin > 0 ? link_with(visit.request, "before", begin) : ""}}}};
}

}  // namespace kledger
