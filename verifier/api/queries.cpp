#include "verifier/api/queries.hpp"

#include <ranges>

#include "ledger/base/text.hpp"

namespace kledger {
namespace {

constexpr std::size_t default_page = 100;
constexpr std::size_t largest_page = 1000;
constexpr std::size_t most_candidates = 10;

bool has_words(const std::string& text, const std::string& wanted) {
  const std::string lower = to_lower(text);
  return std::ranges::all_of(
      words(wanted), [&](std::string_view word) { return contains(lower, to_lower(word)); });
}

// "B200" finds "NVIDIA B200", but not "NVIDIA GB200".
bool is_hardware(const std::string& product, const std::string& wanted) {
  return contains(' ' + to_lower(product) + ' ', ' ' + to_lower(trim(wanted)) + ' ');
}

class Filter {
 public:
  Filter(const Request& request, bool runs_only) : request_(request), runs_only_(runs_only) {
    for (const auto& [name, description, shape] : record_filters()) {
      if (!shape.node().options.empty() && !request.text(name).empty())
        shape.require(request.text(name), code::bad_filter, name);
    }
    kind_ = parse_name<Kind>(request.text("kind"));
  }

  [[nodiscard]] bool may_pass(const Facts& facts) const {
    if (kind_ ? facts.kind != kind_ : facts.kind == Kind::statement) return false;
    return (!runs_only_ || is_run(facts.kind)) && is(facts.status, "status") &&
           (!needs_rerun_ || (facts.kind == Kind::benchmark_run && facts.passed()));
  }

  [[nodiscard]] bool finds(const Snapshot& log, const StoredRecord& record) const {
    if (!search_.empty()) {
      const Description listed = Description::of(listing_of(log, record));
      if (!has_words(fmt::format("{} {} {}", listed.title(), listed.metadata["name"].text(),
                                 listed.project),
                     search_))
        return false;
    }
    if (request_.text("operation").empty()) return true;
    const auto workload = is_run(record.kind()) ? find_record(log, record.facts.workload) : record;
    return workload && is(workload->facts.operation.str(), "operation");
  }

  [[nodiscard]] bool passes(const Summary& row) const {
    if (!is(name_of(row.lifecycle.state()), "lifecycle") ||
        !has_words(row.description.source, request_.text("source")))
      return false;
    if (!row.run) return is("", "evidence") && !needs_rerun_ && !has_source_ && hardware_.empty();
    const RunSummary& run = *row.run;
    const bool unverified = run.level < Level::verified && row.lifecycle.active() && !run.rerun_of;
    return is(name_of(run.level), "evidence") && (!needs_rerun_ || unverified) &&
           (!has_source_ || run.evidence.has_source) &&
           (hardware_.empty() || is_hardware(run.hardware, hardware_));
  }

 private:
  [[nodiscard]] bool is(std::string_view value, std::string_view parameter) const {
    const std::string wanted = request_.text(parameter);
    return wanted.empty() || wanted == value;
  }

  const Request& request_;
  bool runs_only_;
  std::optional<Kind> kind_;
  bool needs_rerun_ = request_.flag("needsRerun");
  bool has_source_ = request_.flag("hasSource");
  std::string hardware_ = request_.text("hardware");
  std::string search_ = request_.text("search");
};

}  // namespace

std::variant<Ref, Unresolved> complete(const ProvableLog& log, const Ref& ref) {
  if (ref.form() != Ref::Form::prefix) return ref;
  const std::vector<Digest> found = log.digests_starting_with(ref.text(), most_candidates);
  if (found.size() == 1) return Ref(found.front());
  if (found.empty())
    return Unresolved{
        refused(code::not_found, "no digest in this ledger starts with {}", ref.str()), true};
  return Unresolved{{Failure::usage, code::ambiguous_ref,
                     fmt::format("{} could be any of {}; give more digits", ref.str(),
                                 join(Json(found).texts(), ", "))}};
}

Ref require_complete(const ProvableLog& log, const Ref& ref) {
  return require_resolved(complete(log, ref));
}

Answer ask(const ProvableLog& log, const Ref& ref, Extras extras) {
  return match(
      complete(log, ref),
      [&](const Ref& whole) -> Answer { return verdict_on(log, whole, extras); },
      [](const Unresolved& unresolved) -> Answer { return unresolved; });
}

RecordVerdict require_record(const ProvableLog& log, const Ref& ref, Extras extras,
                             const std::string& at) {
  const Ref whole = require_complete(log, ref);
  RecordVerdict verdict = at.empty()
                              ? verdict_on(log, whole, extras)
                              : verdict_on(EarlierView(log, size_at(log, at)), whole, extras);
  std::ignore = verdict.require_present();
  return verdict;
}

RecordVerdict require_ranked(const Snapshot& log, const Ref& ref, const std::string& at) {
  RecordVerdict verdict = require_record(log, ref, {}, at);
  verdict.extras.rank = true;
  auto& record = std::get<Present>(verdict.record);
  const std::uint64_t size = verdict.as_of.size;
  if (record.run)
    record.placing = placing_of(record, [&] { return log.group(record.facts, size); });
  if (record.statement && record.statement->statement->note() != nullptr)
    record.statement = LoggedStatement::in(log, fate_of(log, record.first, size));
  return verdict;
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
  const auto entries = std::views::iota(Position{0}, log.size());
  if (const auto size = parse_decimal(at)) {
    if (*size < 1 || *size > log.size())
      throw bad_usage("the ledger has had sizes from 1 to {}, not {}", log.size(), at);
    // A rerun cannot be judged without its result, which is the entry after it.
    const bool cuts_rerun = *size < log.size() && log.entry(*size - 1).kind == Kind::statement &&
                            log.statement(*size - 1)->as<ControlledRerun>() != nullptr;
    return *size - (cuts_rerun ? 1 : 0);
  }
  const auto date = parse_date(at);
  const auto time = date ? *date + std::chrono::days(1) - Milliseconds(1) : parse_time(at);
  if (!time)
    throw bad_usage("{} is not a size, a date such as 2026-08-24, or a time in UTC", excerpt(at));
  const auto size =
      std::ranges::partition_point(
          entries, [&](Position position) { return log.entry(position).at <= *time; }) -
      entries.begin();
  if (size == 0)
    throw refused(code::not_found, "the ledger began at {}, after {}", format_time(log.entry(0).at),
                  at);
  return static_cast<std::uint64_t>(size);
}

std::size_t page_size(const Request& request) {
  const std::uint64_t limit = request.number("limit").value_or(default_page);
  if (limit < 1 || limit > largest_page)
    throw bad_usage("`limit` must be from 1 to {}", largest_page);
  return limit;
}

std::vector<Parameter> paging_parameters() {
  return {{"cursor", "The `next` of the page before", schema::integer(0)},
          {"limit", "Rows in a page", schema::integer(1, largest_page)}};
}

std::vector<Parameter> record_filters() {
  std::vector<Parameter> filters{
      {"kind", "A manifest kind, or Artifact",
       schema::one_of({kind_names.begin(), kind_names.begin() + manifest_kinds + 1})},
      {"evidence", "An evidence level", schema::one_of(all_names<Level>())},
      {"lifecycle", "Whether it is still good", schema::one_of(all_names<Lifecycle::State>())},
      {"status", "A run's status, such as passed", schema::text()},
      {"hardware", "A hardware product, or whole words of one", schema::text()},
      {"source", "Words of the source's name", schema::text()},
      {"operation", "An operation's digest", schema::text()},
      {"search", "Words of the title, name or project", schema::text()},
      {"needsRerun", "Passed, active benchmark runs for which no rerun counts yet",
       schema::boolean()},
      {"hasSource", "Runs whose implementation has source", schema::boolean()},
  };
  std::ranges::move(paging_parameters(), std::back_inserter(filters));
  return filters;
}

Page<Summary> list_records(const Snapshot& log, const Request& request, bool runs_only) {
  const Filter filter(request, runs_only);
  const std::size_t limit = page_size(request);
  std::vector<Summary> rows;
  std::optional<Position> next;
  std::size_t scanned = 0;
  log.scan_records(request.number("cursor").value_or(0), [&](Position first, const Digest& digest,
                                                             const Facts& facts) {
    const bool may_pass = filter.may_pass(facts);
    if ((may_pass && rows.size() == limit) || ++scanned > most_scanned_for_a_page) {
      next = first;
      return false;
    }
    if (const auto record = may_pass ? find_standing(log, digest) : std::nullopt;
        record && filter.finds(log, *record)) {
      if (Summary row = summarise(log, *record); filter.passes(row)) rows.push_back(std::move(row));
    }
    return true;
  });
  return {std::move(rows), next};
}

FoundGroup require_group(const Snapshot& log, const std::string& key,
                         std::optional<std::uint64_t> size) {
  const Ref ref = Ref::parse(key);
  const EarlierView then(log, size ? size_at(log, std::to_string(*size)) : log.size());
  const auto run =
      ref.form() == Ref::Form::digest ? log.find_run_in_group(ref.digest()) : std::nullopt;
  const auto group = run && find_standing(then, log.facts(*run).workload)
                         ? log.group(log.facts(*run), then.size())
                         : nullptr;
  if (!group || (group->places.empty() && group->voided.empty()))
    throw refused(code::not_found, "no run has the comparison key {}", ref.str());
  return {ref.digest(), then.size(), group};
}

}  // namespace kledger
