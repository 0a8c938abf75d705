// The page of a search's results.

#include <map>

#include "ledger/base/text.hpp"
#include "verifier/api/groups.hpp"
#include "verifier/api/record_lists.hpp"
#include "verifier/search/row_details.hpp"
#include "verifier/verdict/readable.hpp"
#include "verifier/web/rows.hpp"

namespace kledger {
namespace {

constexpr std::size_t shortest_digits_meant_as_a_digest = 6;

PlainJson search_pager(const Request& request, const RecordPage& found) {
  const auto& [count, before, previous] = found.place.value();
  if (!previous && !found.next) return {};
  const std::size_t end = before + found.rows.size();
  const auto spelt = [](std::size_t n) { return with_thousands(static_cast<double>(n)); };
  return {{"place", end > before
                        ? fmt::format("{} to {} of {}", spelt(before + 1), spelt(end), spelt(count))
                        : ""},
          {"previous", previous ? link_with(request, "cursor", *previous) : ""},
          {"next", found.next ? link_with(request, "cursor", *found.next) : ""}};
}

// Turns the page's parameters into those of a list of records.
Request list_asked_for(const Visit& visit) {
  Request query = visit.request;
  // Words find an operation's records, so its name is searched for as words.
  if (const std::string name = query.text("operation"); !name.empty() && !Digest::parse(name)) {
    const auto ref = Ref::read(name);
    query.parameters.insert_or_assign(
        "operation", ref ? require_record(visit.log, *ref).require_present().digest.str() : "");
    if (!ref) query.parameters.insert_or_assign("q", join_phrases({query.text("q"), name}, " "));
  }
  query.parameters.insert_or_assign("search", query.text("q"));
  query.parameters.insert_or_assign("limit", std::to_string(rows_on_a_page));
  const std::string order = query.text("order");
  if (!order.empty() && order != "best" && order != "value")
    throw bad_usage("`order` is best or value, not {}", excerpt(order));
  // The form lets a reader choose another kind while the order is still by value.
  const auto kind = parse_name<Kind>(query.text("kind"));
  if (order.empty() || (kind && !is_run(*kind))) query.parameters.insert_or_assign("order", "best");
  return query;
}

void add_rank(PlainJson& row, const Summary& run, RowRanks& ranks) {
  const auto [placing, result] = ranks.of(run);
  row["value"] = result;
  if (!placing.group) return;
  row["group"] = run.run->comparison_key;
  row["rank"] =
      placing.rank ? fmt::format("#{} of {}", *placing.rank, placing.group->ranked) : "unranked";
}

// An operation's page goes on with the hardware and the shape that were asked for.
void add_runs(PlainJson& row, const Digest& operation, const OperationRuns& runs,
              const Request& query) {
  row["href"] = address_of("/operations/" + operation.str(),
                           {{"hardware", query.text("hardware")},
                            {"shape", join(take_shape(query.text("q")).shape, " ")}});
  row["hardware"] = join({runs.hardware.begin(), runs.hardware.end()}, ", ");
  row["value"] = runs.count > 0 ? grouped(runs.count, "run") : "no runs";
}

PlainJson results_table(const Snapshot& log, const RecordPage& found, const Request& query) {
  PlainJson table;
  RowRanks ranks(log);
  for (const Summary& record : found.rows) {
    PlainJson& row = table["rows"].emplace_back(row_of(record));
    row["detail"] = join_phrases({RowDetails::of(log, record).line(), short_form(record.digest)});
    if (record.run) {
      add_rank(row, record, ranks);
      table["hasValues"] = table["hasRuns"] = true;
      if (row.contains("rank")) table["hasRanks"] = true;
    } else if (record.kind() == Kind::operation) {
      add_runs(row, record.digest, found.operation_runs.at(record.digest), query);
      table["hasValues"] = true;
    }
  }
  return table;
}

}  // namespace

PlainJson search_model(const Visit& visit, const SearchIndex& search) {
  const Request query = list_asked_for(visit);
  const RecordPage found = list_records(visit.log, search, query, false);
  static const std::map<std::string, const char*> titles{{"BenchmarkRun", "Benchmark runs"},
                                                         {"ServingRun", "Serving runs"},
                                                         {"OperationSpec", "Operations"}};
  const auto title = titles.find(query.text("kind"));
  const std::size_t count = found.place->count;
  const std::string words = replace_all(to_lower(trim(query.text("q"))), "sha256:", "");
  const bool is_by_value = query.text("order") == "value";
  PlainJson model{
      {"title", title == titles.end() ? "Search" : title->second},
      {"kinds",
       options({kind_names.begin(), kind_names.begin() + manifest_kinds + 1}, query.text("kind"))},
      {"levels", options({names<Level>.begin(), names<Level>.end()}, query.text("evidence"))},
      {"isByValue", is_by_value},
      {"lacksValues", !is_by_value && visit.request.text("order") == "value"},
      {"count", count > 0 ? grouped(count, "record") : ""},
      {"isRef", ref_searched_for(words).has_value()},
      {"isShortDigest", words.size() >= shortest_digits_meant_as_a_digest && all_hex(words)},
      {"hasShape", !take_shape(words).shape.empty()},
      {"pager", search_pager(visit.request, found)}};
  for (const char* name : {"q", "hardware", "operation"}) model[name] = query.text(name);
  if (const auto operation = Digest::parse(query.text("operation")))
    model["operationName"] = title_of(visit.log, *operation);
  if (!found.rows.empty()) model["table"] = results_table(visit.log, found, query);
  return model;
}

}  // namespace kledger
