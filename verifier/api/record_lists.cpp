#include "verifier/api/record_lists.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <set>
#include <span>

#include "ledger/base/text.hpp"
#include "verifier/search/search_index.hpp"
#include "verifier/search/words.hpp"
#include "verifier/verdict/board_entry.hpp"
#include "verifier/verdict/values.hpp"

namespace kledger {
namespace {

constexpr std::size_t most_named_by_a_prefix = 10;
constexpr std::size_t most_ids_in_a_search = 8;

bool has_words(const std::string& text, const std::string& wanted) {
  const std::string lower = to_lower(text);
  return std::ranges::all_of(
      words(wanted), [&](std::string_view word) { return contains(lower, to_lower(word)); });
}

class Filter {
 public:
  Filter(const Request& request, bool runs_only) : request_(request), runs_only_(runs_only) {
    for (const auto& [name, description, shape] : record_filters()) {
      if (!shape.node().options.empty() && !request.text(name).empty())
        shape.require(request.text(name), code::bad_filter, name);
    }
    kind_ = parse_name<Kind>(request.text("kind"));
    if (order() == Order::value && kind_ && !is_run(*kind_))
      throw bad_usage("only runs have a value to sort by, and {} is no run", name_of(*kind_));
    if (kind_ == Kind::operation) operation_hardware_.swap(hardware_);
  }

  [[nodiscard]] Order order() const {
    return parse_name<Order>(request_.text("order")).value_or(Order::log);
  }

  // An operation has no hardware of its own, so a list of operations asks it of their runs.
  [[nodiscard]] const std::string& operation_hardware() const { return operation_hardware_; }

  // Rules out, from its facts alone, a record that is not worth reading.
  [[nodiscard]] bool may_pass(const Facts& facts) const {
    return is_listed(facts.kind) && is(facts.status, "status") &&
           (!needs_rerun_ || (facts.kind == Kind::benchmark_run && facts.passed()));
  }

  [[nodiscard]] bool is_of_operation(const View& log, const Facts& facts) const {
    return request_.text("operation").empty() || is(operation_of(log, facts).str(), "operation");
  }

  [[nodiscard]] bool passes(const Traits& record) const {
    const bool run = is_run(record.kind);
    return is_listed(record.kind) && is(record.status, "status") &&
           is(name_of(record.lifecycle), "lifecycle") &&
           is(run ? name_of(record.level) : "", "evidence") &&
           has_words(record.source, request_.text("source")) &&
           (!needs_rerun_ || record.needs_rerun) && (!has_source_ || record.has_source) &&
           (!holds_source_ || record.holds_source) && is_on(hardware_, record.hardware);
  }

 private:
  [[nodiscard]] bool is_listed(Kind kind) const {
    return (kind_ ? kind == kind_ : kind != Kind::statement) && (!runs_only_ || is_run(kind));
  }

  [[nodiscard]] bool is(std::string_view value, std::string_view parameter) const {
    const std::string wanted = request_.text(parameter);
    return wanted.empty() || wanted == value;
  }

  const Request& request_;
  bool runs_only_;
  std::optional<Kind> kind_;
  bool needs_rerun_ = request_.flag("needsRerun");
  bool has_source_ = request_.flag("hasSource");
  bool holds_source_ = request_.flag("holdsSource");
  std::string hardware_ = request_.text("hardware");
  std::string operation_hardware_;
};

Page<Summary> scan_for_records(const Snapshot& log, const Request& request, const Filter& filter) {
  const std::size_t limit = page_size(request);
  Page<Summary> page;
  std::size_t scanned = 0;
  const auto visit = [&](Position first, const Digest& digest, const Facts& facts) {
    const bool may_pass = filter.may_pass(facts);
    if ((may_pass && page.rows.size() == limit) || ++scanned > most_scanned_for_a_page) {
      page.next = first;
      return false;
    }
    if (!may_pass || !filter.is_of_operation(log, facts)) return true;
    if (const auto record = find_standing(log, digest)) {
      if (filter.passes(Traits::of(outline(log, *record), request.flag("holdsSource") &&
                                                              is_held(log, source_of(log, facts)))))
        page.rows.push_back(summarise(log, *record));
    }
    return true;
  };
  log.scan_records(request.number("cursor").value_or(0), visit);
  return page;
}

// Returns the first entries of the records that `ref` names, or of the runs of its group.
Positions records_named_by(const Snapshot& log, const Ref& ref) {
  std::vector<Digest> named;
  if (ref.form() != Ref::Form::id) {
    named = log.digests_starting_with(ref.text(), most_named_by_a_prefix);
  } else if (const auto digest = find_id(log, ref.text())) {
    named.push_back(*digest);
  }
  if (const auto key = find_comparison_key(log, ref)) {
    const auto group = log.group(log.facts(log.find_run_in_group(*key).value()), log.size());
    for (const Group::Place& place : group->places) named.push_back(place.run);
  }
  std::set<Position> firsts;
  for (const Digest& digest : named) firsts.insert(find_record(log, digest).value().first);
  return {firsts.begin(), firsts.end()};
}

std::string_view unwrapped(std::string_view text) {
  constexpr std::string_view wrapping = " \t\r\n<>()[]{}\"'`.,;";
  text.remove_prefix(std::min(text.find_first_not_of(wrapping), text.size()));
  return text.substr(0, text.find_last_not_of(wrapping) + 1);
}

std::optional<Ref> ref_in_word(std::string_view word) {
  std::string_view bare = unwrapped(word);
  // A KernelIndex page, when copied, gives "comparison keysha256:…".
  if (const std::size_t at = bare.find("sha256:");
      at != std::string_view::npos && !contains(bare, "/"))
    bare.remove_prefix(at);
  consume(bare, "kernelindex-");  // This starts a citation's key.
  return Ref::read(replace_all(replace_all(bare, "groups/", "runs/"), "operations/", "runs/"));
}

// KernelIndex makes an implementation's address of its source's name and its title's words.
std::string_view without_address(std::string_view text) {
  constexpr std::string_view folder = "kernelindex.com/implementations/";
  const std::size_t at = text.find(folder);
  if (at == std::string_view::npos) return text;
  text.remove_prefix(at + folder.size());
  return text.substr(0, text.find_first_of("?#"));
}

// An external id may be the whole text, or stand among other words.
std::vector<std::string> ids_in(std::string_view text) {
  std::vector<std::string> ids{id_term(text)};
  for (const std::string_view word : words(text)) {
    if (word != text && contains(word, "/") && ids.size() < most_ids_in_a_search)
      ids.push_back(id_term(word));
  }
  return ids;
}

// Adds `more` to `matches`. A record that is in both takes the place that `more` gives it.
void add_matches(std::vector<Match>& matches, std::vector<Match> more) {
  std::ranges::sort(more, {}, &Match::position);
  std::erase_if(matches, [&](Match match) {
    return std::ranges::binary_search(more, match.position, {}, &Match::position);
  });
  std::ranges::copy(more, std::back_inserter(matches));
}

// Keeps the runs that match the entry best. Of those, a superseded one gives way to its successor.
std::vector<Match> search_for_entry(const Snapshot& log, const SearchIndex& search,
                                    SearchQuery query, const BoardEntry& entry) {
  const auto passes = query.passes;
  const Kind kind =
      entry.board == BoardEntry::Board::mlperf ? Kind::serving_run : Kind::benchmark_run;
  query.passes = [&](const Traits& traits) {
    return traits.kind == kind && !traits.is_rerun && passes(traits);
  };
  std::vector<std::string> id =
      search_words(contains(entry.id, "/") ? split(entry.id, '/').front() : entry.id);
  id.resize(std::min(id.size(), SearchQuery::most_words));
  query.asked = {.all = id, .whole = id};
  std::map<std::pair<BoardEntry::Match, bool>, std::vector<Match>> found{{{}, {}}};
  for (const Match match : search.find(query)) {
    const auto record = find_standing(log, log.digest_at(match.position));
    if (!record) continue;
    const Summary run = outline(log, *record);
    const BoardEntry::Match fit = entry.match(run.description, spec_of(log, *record));
    if (fit != BoardEntry::Match::none && !run.is_self_published())
      found[{fit, !run.lifecycle.supersession}].push_back(match);
  }
  return found.rbegin()->second;
}

void require_few_axes(const Shape& shape) {
  if (shape.size() > most_axes_asked_for)
    throw bad_usage("a shape has at most {} axes", most_axes_asked_for);
}

std::vector<Match> search_for_records(const Snapshot& log, const SearchIndex& search,
                                      const Request& request, const Filter& filter) {
  const SearchQuery any{.size = log.size(),
                        .passes = [&filter](const Traits& traits) { return filter.passes(traits); },
                        .operation_hardware = filter.operation_hardware(),
                        .operation = Digest::parse(request.text("operation")),
                        .order = filter.order()};
  if (!any.operation && !request.text("operation").empty()) return {};
  const std::string text = request.text("search");
  if (trim(text).empty()) return search.find(any);
  if (const auto entry = BoardEntry::read(text)) return search_for_entry(log, search, any, *entry);

  SearchQuery by_words = any;
  by_words.asked = words_asked_for(replace_all(without_address(text), "×", "x "));
  by_words.ids = ids_in(text);
  by_words.title = title_term(text);
  const AskedWords& asked = by_words.asked;
  if (asked.all.empty() && asked.shape.empty()) return {};
  if (asked.all.size() > SearchQuery::most_words)
    throw bad_usage("a search has at most {} different words", SearchQuery::most_words);
  require_few_axes(asked.shape);
  std::vector<Match> matches = search.find(by_words);
  const auto ref = ref_searched_for(text);
  if (!ref) return matches;

  // A digest may be part of a title too, so the records that it names are added to those.
  SearchQuery by_ref = any;
  if (Positions named = records_named_by(log, *ref); !named.empty()) {
    by_ref.among = std::move(named);
  } else {
    by_ref.asked.all = {cohort_term(ref->text())};
  }
  add_matches(matches, search.find(by_ref));
  return matches;
}

// In the order of values, a cursor names a record, whose value never changes.
Match match_at(const Snapshot& log, std::uint64_t cursor, Order order) {
  Match match = Match::at(cursor);
  if (cursor == 0) return {.slowness = std::numeric_limits<double>::lowest()};
  if (order != Order::value) return match;
  const auto record = match.position < log.size()
                          ? find_record(log, log.entry(match.position).digest)
                          : std::nullopt;
  if (!record) throw bad_usage("`cursor` is not one that this list gave");
  if (record->facts.primary) match.slowness = slowness_of(*record->facts.primary);
  return match;
}

// Puts in order only the matches that the page needs.
RecordPage page_of_matches(const Snapshot& log, std::vector<Match> matches, Match cursor,
                           std::size_t limit) {
  const auto begin = std::ranges::partition(matches, [&](Match m) { return m < cursor; }).begin();
  const auto before = static_cast<std::size_t>(begin - matches.begin());
  const auto end = begin + std::min(limit, matches.size() - before);
  std::partial_sort(begin, end, matches.end());
  RecordPage page{{}, RecordPage::Place{matches.size(), before, std::nullopt}};
  if (end != matches.end()) page.next = std::min_element(end, matches.end())->cursor();
  if (before > 0) {
    const auto previous = begin - std::min(limit, before);
    std::nth_element(matches.begin(), previous, begin);
    page.place->previous = before > limit ? previous->cursor() : 0;
  }
  for (const Match match : std::span(begin, end)) {
    if (const auto record = find_standing(log, log.digest_at(match.position)))
      page.rows.push_back(summarise(log, *record));
  }
  return page;
}

}  // namespace

std::vector<Parameter> record_filters() {
  return with_paging({
      {"kind", "A manifest kind, or Artifact",
       schema::one_of({kind_names.begin(), kind_names.begin() + manifest_kinds + 1})},
      {"evidence", "An evidence level", schema::one_of(all_names<Level>())},
      {"lifecycle", "Whether it is still good", schema::one_of(all_names<Lifecycle::State>())},
      {"status", "A run's status, such as passed", schema::text()},
      {"hardware", "A hardware product, or whole words of one. An operation must have a run on it",
       schema::text()},
      {"source", "Words of the source's name", schema::text()},
      {"operation", "An operation's digest", schema::text()},
      {"search",
       "Words, or parts of words, of the title, name, operation, project, hardware, model, source, "
       "or of the row's `detail`, and axes such as `m=128`; or a digest, id, comparison key, "
       "cohort key or leaderboard's entry. The reply then has a `count`",
       schema::text()},
      {"order", "The log's order, which is the default, the best match first, or the fastest first",
       schema::one_of(all_names<Order>())},
      {"needsRerun", "Passed, active benchmark runs for which no rerun counts yet",
       schema::boolean()},
      {"hasSource", "Runs whose implementation names its source", schema::boolean()},
      {"holdsSource", "Runs whose source the ledger holds", schema::boolean()},
  });
}

RecordPage list_records(const Snapshot& log, const SearchIndex& search, const Request& request,
                        bool runs_only) {
  const Filter filter(request, runs_only);
  const std::string text = request.text("search");
  if (text.empty() && filter.order() == Order::log && filter.operation_hardware().empty())
    return {scan_for_records(log, request, filter)};
  const std::size_t limit = page_size(request);
  const Match cursor = match_at(log, request.number("cursor").value_or(0), filter.order());
  RecordPage page =
      page_of_matches(log, search_for_records(log, search, request, filter), cursor, limit);
  std::vector<Digest> operations;
  for (const Summary& record : page.rows) {
    if (record.kind() == Kind::operation) operations.push_back(record.digest);
  }
  if (!operations.empty()) {
    page.operation_runs = search.count_runs(
        operations, {log.size(), filter.operation_hardware(), take_shape(text).shape});
  }
  return page;
}

Shape shape_in(std::string_view text) {
  const auto [shape, rest] = take_shape(text);
  if (!search_words(rest).empty()) {
    throw bad_usage("a shape is axes with their sizes, such as m=128 n=7168, and {} is not",
                    excerpt(trim(rest)));
  }
  require_few_axes(shape);
  return shape;
}

std::optional<Ref> ref_searched_for(std::string_view text) {
  const std::string lower = to_lower(text);
  const std::vector<std::string_view> all = words(lower);
  for (const std::string_view word : all) {
    const auto ref = ref_in_word(word);
    // Among other words, bare digits are more likely a part of a title.
    if (ref &&
        (all.size() == 1 || ref->form() != Ref::Form::prefix || unwrapped(word) != ref->text()))
      return ref;
  }
  return std::nullopt;
}

}  // namespace kledger
