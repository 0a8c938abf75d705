#include "verifier/api/queries.hpp"

#include <ranges>

#include "ledger/base/text.hpp"
#include "ledger/json/plain.hpp"
#include "verifier/verdict/doubts.hpp"

namespace kledger {
namespace {

constexpr std::size_t most_candidates = 10;

Error ambiguity_of(const Ref& ref, const std::vector<Digest>& candidates) {
  return {Failure::usage, code::ambiguous_ref,
          fmt::format("{} could be any of {}; give more digits", ref.str(),
                      join(Json(candidates).texts(), ", "))};
}

}  // namespace

std::variant<Ref, Unresolved> complete(const ProvableLog& log, const Ref& ref) {
  if (ref.form() != Ref::Form::prefix) return ref;
  const std::vector<Digest> found = log.digests_starting_with(ref.text(), most_candidates);
  if (found.size() == 1) return Ref(found.front());
  if (found.empty())
    return Unresolved{
        refused(code::not_found, "no digest in this ledger starts with {}", ref.str()), true};
  return Unresolved{ambiguity_of(ref, found)};
}

Ref require_complete(const ProvableLog& log, const Ref& ref) {
  return require_resolved(complete(log, ref));
}

Answer ask(const ProvableLog& log, const Ref& ref, Extras extras, std::size_t most_events) {
  return match(
      complete(log, ref),
      [&](const Ref& whole) -> Answer {
        return verdict_on(log, whole, extras, AsOf::end_of(log), most_events);
      },
      [](const Unresolved& unresolved) -> Answer { return unresolved; });
}

RecordVerdict require_record(const ProvableLog& log, const Ref& ref, Extras extras,
                             const std::string& at, std::size_t most_events) {
  const Ref whole = require_complete(log, ref);
  const std::optional<EarlierView> earlier =
      at.empty() ? std::nullopt : std::make_optional<EarlierView>(log, size_at(log, at));
  const View& then = earlier ? static_cast<const View&>(*earlier) : log;
  RecordVerdict verdict = verdict_on(then, whole, extras, AsOf::end_of(then), most_events);
  std::ignore = verdict.require_present();
  return verdict;
}

RecordVerdict require_ranked(const Snapshot& log, const Ref& ref, const std::string& at,
                             std::size_t most_events) {
  RecordVerdict verdict = require_record(log, ref, {}, at, most_events);
  verdict.extras.rank = true;
  auto& record = std::get<Present>(verdict.record);
  const std::uint64_t size = verdict.as_of.size;
  if (record.run)
    record.placing = placing_of(record, [&] { return log.group(record.facts, size); });

  if (record.statement && record.statement->statement->note() != nullptr)
    record.statement = note_with_words(log, fate_of(log, record.first, size));
  return verdict;
}

LoggedStatement note_with_words(const Snapshot& log, const NoteFate& fate) {
  LoggedStatement note = LoggedStatement::in(log, fate);
  note.read_words([&log](const Content& body) { return log.content(body); });
  return note;
}

NoteFate fate_of(const Snapshot& log, Position position, std::uint64_t size) {
  std::optional<NoteFate> fate;
  log.read_notes(log.statement(position)->target(), size, [&](const NoteFates& notes) {
    if (const NoteFate* found = notes.find(position)) fate = *found;
  });
  if (!fate) throw refused(code::index_mismatch, "the note is missing from the notes on its run");
  return *fate;
}

std::uint64_t size_at(const ProvableLog& log, const std::string& at) {
  if (const auto size = parse_decimal(at)) {
    if (*size < 1 || *size > log.size())
      throw bad_usage("the ledger has had sizes from 1 to {}, not {}", log.size(), at);
    // A rerun cannot be judged without its result, which is the entry after it.
    const bool cuts_rerun = *size < log.size() && log.entry(*size - 1).kind == Kind::statement &&
                            log.statement(*size - 1)->measurement() != nullptr;
    return *size - (cuts_rerun ? 1 : 0);
  }
  const auto date = parse_date(at);
  const auto time = date ? *date + std::chrono::days(1) - Milliseconds(1) : parse_time(at);
  if (!time)
    throw bad_usage("{} is not a size, a date such as 2026-08-24, or a time in UTC", excerpt(at));
  // Times rise between two setbacks of the clock, and the last entry up to `time` decides.
  Positions starts = log.setbacks();
  starts.insert(starts.begin(), 0);
  for (Position end = log.size(); const Position begin : std::views::reverse(starts)) {
    const auto entries = std::views::iota(begin, std::exchange(end, begin));
    const auto count =
        std::ranges::partition_point(
            entries, [&](Position position) { return log.entry(position).at <= *time; }) -
        entries.begin();
    if (count > 0) return begin + static_cast<std::uint64_t>(count);
  }
  throw refused(code::not_found, "the ledger began at {}, after {}", format_time(log.entry(0).at),
                at);
}

std::size_t page_size(const Request& request, std::size_t fallback) {
  const std::uint64_t limit = request.number("limit").value_or(fallback);
  if (limit < 1 || limit > largest_page)
    throw bad_usage("`limit` must be from 1 to {}", largest_page);
  return limit;
}

std::vector<Parameter> with_paging(std::vector<Parameter> others) {
  others.push_back({"cursor", "The `next` of the page before", schema::integer(0)});
  others.push_back({"limit", "Rows in a page", schema::integer(1, largest_page)});
  return others;
}

PlainJson cursor_json(std::optional<std::uint64_t> next) {
  return next ? PlainJson(std::to_string(*next)) : PlainJson();
}

std::optional<Digest> find_comparison_key(const Snapshot& log, const Ref& ref) {
  if (ref.form() == Ref::Form::id) return std::nullopt;
  const std::vector<Digest> keys = log.comparison_keys_starting_with(ref.text(), most_candidates);
  if (keys.size() > 1) throw ambiguity_of(ref, keys);
  return keys.empty() ? std::nullopt : std::optional(keys.front());
}

FoundGroup require_group(const Snapshot& log, const std::string& key,
                         std::optional<std::uint64_t> size) {
  const Ref ref = Ref::parse(key);
  const EarlierView then(log, size ? size_at(log, std::to_string(*size)) : log.size());
  const auto whole = find_comparison_key(log, ref);
  const auto run = whole ? log.find_run_in_group(*whole) : std::nullopt;
  const auto group = run && find_standing(then, log.facts(*run).workload)
                         ? log.group(log.facts(*run), then.size())
                         : nullptr;
  if (!group || (group->places.empty() && group->voided.empty())) {
    throw refused(
        code::not_found, "no run has the comparison key {}{}", ref.str(),
        run && size ? fmt::format(" in the first {} entries; leave out `size` to see the group now",
                                  then.size())
                    : "");
  }
  return {*whole, then.size(), group};
}

}  // namespace kledger
