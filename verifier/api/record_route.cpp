#include "verifier/api/record_route.hpp"

#include <algorithm>

#include "verifier/api/groups.hpp"
#include "verifier/api/queries.hpp"
#include "verifier/verdict/to_json.hpp"

namespace kledger {
namespace {

// Returns up to `limit` of the notes that are shown, from entry `cursor` on.
Page<NoteFate> page_of_notes(const NoteFates& notes, Position cursor, std::size_t limit) {
  Positions positions;
  for (const Positions* list : {&notes.attestations(), &notes.reports()}) {
    const std::span<const Position> rest(std::ranges::lower_bound(*list, cursor), list->end());
    const auto taken = rest.size() > limit ? rest.first(limit + 1) : rest;
    positions.insert(positions.end(), taken.begin(), taken.end());
  }
  std::ranges::sort(positions);
  Page<NoteFate> page;
  if (positions.size() > limit) page.next = positions[limit];
  for (const Position position : std::span(positions).first(std::min(limit, positions.size())))
    page.rows.push_back(*notes.find(position));
  return page;
}

}  // namespace

Response get_record(const Snapshot& log, const Request& request) {
  const std::size_t limit = page_size(request, largest_page);
  const Position cursor = request.number("cursor").value_or(0);
  RecordVerdict verdict = require_ranked(log, Ref::parse(request.text("ref")), request.text("at"));
  auto& record = std::get<Present>(verdict.record);
  Page<NoteFate> page;
  PlainJson counts = PlainJson::object();
  if (record.run) {
    log.read_notes(record.digest, verdict.as_of.size, [&](const NoteFates& notes) {
      page = page_of_notes(notes, cursor, limit);
      record.notes = Notes{{}, {}, notes.withdrawn(), notes.hidden()};
      counts = {{"attestationCount", notes.attestations().size()},
                {"reportCount", notes.reports().size()}};
    });
  }
  for (const NoteFate& fate : page.rows)
    (fate.is_report ? record.notes->reports : record.notes->attestations)
        .push_back(note_with_words(log, fate));
  PlainJson out = verdict;
  out.update(counts);
  out["next"] = cursor_json(page.next);
  return json_response(out);
}

Response get_group(const Snapshot& log, const Request& request) {
  const FoundGroup found = require_group(log, request.text("key"), request.number("size"));
  const std::size_t total = found.group->places.size();
  const std::size_t begin = std::min<std::uint64_t>(request.number("cursor").value_or(0), total);
  const std::size_t end = std::min(begin + page_size(request, largest_page), total);
  const EarlierView then(log, found.size);
  GroupSummary group = summarise(then, found.key, *found.group, begin, end);

  PlainJson out = group;
  for (std::size_t i = 0; found.size < log.size() && i < group.runs.size(); ++i) {
    for (const Mishap& mishap : mishaps_since(group.runs[i], log))
      out["runs"][i]["since"].push_back({{"label", mishap.label}, {"reason", mishap.reason}});
  }
  out.update({{"asOf", AsOf::end_of(then)},
              {"runCount", total},
              {"next", cursor_json(end < total ? std::optional(end) : std::nullopt)}});
  return json_response(out);
}

}  // namespace kledger
