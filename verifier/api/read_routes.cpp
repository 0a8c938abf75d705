#include "verifier/api/read_routes.hpp"

#include "ledger/index/content_list.hpp"
#include "ledger/rules/content.hpp"
#include "verifier/api/flat_run.hpp"
#include "verifier/api/groups.hpp"
#include "verifier/api/metered_snapshot.hpp"
#include "verifier/api/proof_routes.hpp"
#include "verifier/api/queries.hpp"
#include "verifier/api/record_lists.hpp"
#include "verifier/api/record_route.hpp"
#include "verifier/api/statement_lists.hpp"
#include "verifier/search/row_details.hpp"
#include "verifier/verdict/to_json.hpp"

namespace kledger {
namespace {

Error no_such_file(const Request& request) {
  return refused(code::not_found, "the ledger has no file {}", request.path);
}

Response get_tile(const Snapshot& log, const Request& request) {
  const auto tile = Tile::parse(std::string_view(request.path).substr(1));
  if (!tile || tile->width > Tile::in_tree(log.size(), tile->level, tile->n).width)
    throw no_such_file(request);
  return immutable_response(binary_type, log.tile_bytes(*tile));
}

Response get_record_file(const Ledger& ledger, const Request& request) {
  const Snapshot log(ledger.index());
  const std::string path = request.path.substr(1);
  const auto digest = digest_in_path(path);
  const auto record = digest ? find_record(log, *digest) : std::nullopt;
  if (!record || path != record_path(record->first, record->digest, record->kind()) ||
      log.entry(record->first).size)
    throw no_such_file(request);
  const bool is_artifact = record->kind() == Kind::artifact;
  std::string bytes;  // The server makes a 304 of the answer to a client that has them.
  if (!request.has_cached(*digest)) {
    bytes = is_artifact ? ledger.read_record(record->first, *digest, Kind::artifact)
                        : std::string(log.record_bytes(record->first));
  }
  return immutable_response(is_artifact ? binary_type : json_type, std::move(bytes), *digest);
}

// It is only ever a download, since a stranger chose the bytes, and no cache may outlive an
// erasure.
Response get_content(const Snapshot& log, const Request& request) {
  const std::string path = request.path.substr(1);
  const Position owner = Content::owner_in(path).value_or(log.size());
  const std::vector<Content> pieces =
      owner < log.size() ? content_of(log, owner) : std::vector<Content>();
  const auto piece = std::ranges::find(pieces, path, &Content::path);
  if (piece == pieces.end()) throw no_such_file(request);
  if (log.entry(owner).size ? lifecycle_of(log, piece->digest).erasure.has_value()
                            : fate_of(log, owner, log.size()).erased)
    throw refused(code::not_found, "a maintainer has erased the content of entry {}", owner);
  std::optional<std::string> bytes = request.has_cached(piece->digest) ? "" : log.content(*piece);
  if (!bytes) throw refused(code::not_found, "{}", withheld(*piece).what());
  return {200,
          binary_type,
          std::move(*bytes),
          {{"Content-Disposition", "attachment"}, {"ETag", "W/\"" + piece->digest.hex() + '"'}}};
}

Lane lane_of_record_file(const Request& request) {
  const auto digest = digest_in_path(request.path.substr(1));
  if (!digest || request.has_cached(*digest)) return Lane::quick;
  return request.path.ends_with(".json") ? Lane::page : Lane::scan;
}

// Whether `extras` bring a long list into the answer on the request's record.
bool has_long_lists(const Ledger& ledger, const Request& request, Extras extras) {
  if (extras == Extras()) return false;
  const MeteredSnapshot log(ledger.index(), request);
  const Ref ref = require_complete(log, Ref::parse(request.text("ref")));
  const auto digest = find_digest(log, ref);
  const auto record = digest ? find_record(log, *digest) : std::nullopt;
  if (!record) return false;
  const auto is_long = [&log](const LookupKey& key) {
    return log.lookup_from(key, 0, RunCache::long_list).size() == RunCache::long_list;
  };
  const Digest run =
      record->kind() == Kind::statement ? log.statement(record->first)->target() : *digest;
  return (extras.notes && is_long(LookupKey::notes(run))) ||
         (extras.rank && is_long(LookupKey::runs(record->facts.workload)));
}

Response records_response(const Snapshot& log, const Request& request, const char* name,
                          const RecordPage& page, bool is_flat = false) {
  const bool wants_rank = request.flag("rank");
  if (is_flat && wants_rank) throw bad_usage("a flat row has no rank, so give `flat` or `rank`");
  RowRanks ranks(log);
  PlainJson rows = PlainJson::array();
  for (const Summary& record : page.rows) {
    PlainJson& row = rows.emplace_back(is_flat ? flat_run(log, record) : PlainJson(record));
    if (is_flat) continue;
    set_if_given(row, "detail", RowDetails::of(log, record).line());
    if (record.kind() == Kind::benchmark_run) row["implementation"] = record.facts.implementation;
    if (const auto runs = page.operation_runs.find(record.digest);
        runs != page.operation_runs.end())
      row["runCount"] = runs->second.count;
    if (!wants_rank || !record.run) continue;
    const auto [placing, result] = ranks.of(record);
    row.update({{"rank", placing.rank}, {"unranked", placing.unranked}, {"result", result}});
    if (placing.group) row["rankOf"] = placing.group->ranked;
  }
  PlainJson json{{name, std::move(rows)}, {"next", cursor_json(page.next)}};
  if (page.place) json["count"] = page.place->count;
  return json_response(json);
}

Response get_statements(const Snapshot& log, const Request& request) {
  const auto [rows, next] = list_statements(log, request);
  const Signers signers(request);
  PlainJson shown = PlainJson::array();
  for (const ListedStatement& row : rows) {
    PlainJson& json = shown.emplace_back(row);
    const auto* change = row.statement->as<PolicyChange>();
    if (change == nullptr || !signers.is_organization()) continue;
    json["members"] = PlainJson::array();
    for (const Member& member : change->policy->members) {
      if (signers.include(member))
        json["members"].push_back({{"name", member.name}, {"key", member.key.fingerprint()}});
    }
  }
  return json_response({{"statements", std::move(shown)}, {"next", cursor_json(next)}});
}

Response get_notes(const Snapshot& log, const Request& request) {
  const auto [rows, next] = list_notes(log, request);
  return json_response({{"notes", PlainJson(rows)}, {"next", cursor_json(next)}});
}

}  // namespace

void add_read_routes(Router& router, const Ledger& ledger, const SearchIndex& search) {
  const auto on_snapshot = [&ledger](const auto& handler) {
    return [&ledger, handler](const Request& request) -> Response {
      return handler(Snapshot(ledger.index()), request);
    };
  };
  const auto get_records = [&search](const Snapshot& log, const Request& request) {
    return records_response(log, request, "records", list_records(log, search, request, false));
  };
  const auto get_runs = [&search](const Snapshot& log, const Request& request) {
    return records_response(log, request, "runs", list_records(log, search, request, true),
                            request.flag("flat"));
  };
  std::vector<Parameter> filters = record_filters();
  filters.push_back({"rank",
                     "Give each run's rank, and a `result` that no other rank of its group shows",
                     schema::boolean()});
  std::vector<Parameter> run_filters = filters;
  run_filters.push_back(
      {"flat", "Give each run as one flat row, with its times in ns", schema::boolean()});
  const auto lane_of_proof = [&ledger](const Request& request) {
    const Extras extras{request.flag("notes"), request.flag("rank")};
    return has_long_lists(ledger, request, extras) ? Lane::scan : Lane::quick;
  };
  const auto lane_of_record = [&ledger](const Request& request) {
    const bool is_earlier = !request.text("at").empty();
    const Extras uncached{.notes = is_earlier || request.text("limit").empty(), .rank = is_earlier};
    return has_long_lists(ledger, request, uncached) ? Lane::scan : Lane::page;
  };
  const auto lane_of_group = [](const Request& request) {
    return !request.text("limit").empty() && request.text("size").empty() ? Lane::page : Lane::scan;
  };

  const auto open_log = [&ledger](const Request& request) {
    return std::make_shared<MeteredSnapshot>(ledger.index(), request);
  };

  add_proof_routes(router, open_log, lane_of_proof);
  router.add({"GET", "/v1/records/{ref}",
              "What the ledger says of a record; with `limit` or `cursor`, one page of its notes",
              on_snapshot(get_record),
              with_paging({{"at", "An earlier size, date or time", schema::text()}})},
             lane_of_record);
  router.add({"GET", "/v1/records", "Manifests and artifacts, in the log's order or another",
              on_snapshot(get_records), filters},
             Lane::scan);
  router.add({"GET", "/v1/runs", "Benchmark and serving runs, in the log's order or another",
              on_snapshot(get_runs), run_filters},
             Lane::scan);
  router.add({"GET", "/v1/statements", "The statements of one key, or of one organization",
              on_snapshot(get_statements), with_paging(Signers::parameters())},
             Lane::scan);
  router.add(
      {"GET", "/v1/notes", "Attestations and reports, open reports first", on_snapshot(get_notes),
       with_paging({{"open", "Only the reports that await a maintainer", schema::boolean()}})},
      Lane::scan);
  router.add({"GET", "/v1/groups/{key}",
              "The runs of one comparison key, ranked; with `limit` or `cursor`, one page of them",
              on_snapshot(get_group),
              with_paging({{"size", "An earlier size of the log", schema::integer(1)}})},
             lane_of_group);
  router.add({"GET",
              "/tile/{path}",
              "A tile or an entry bundle (C2SP tlog-tiles)",
              on_snapshot(get_tile),
              {},
              binary_type},
             Lane::page);
  router.add({"GET",
              "/records/{path}",
              "A record's bytes",
              [&ledger](const Request& request) { return get_record_file(ledger, request); },
              {},
              "*/*"},
             lane_of_record_file);
  router.add({"GET",
              "/content/{path}",
              "An artifact, a note's body or an attachment, unless it is erased",
              on_snapshot(get_content),
              {},
              binary_type},
             lane_of_record_file);
  router.add({"GET",
              "/.gitattributes",
              "The file that keeps git from changing line ends",
              [](const Request&) {
                return immutable_response(text_type, std::string(attributes_content));
              },
              {},
              text_type});
}

}  // namespace kledger
