#include "verifier/api/read_routes.hpp"

#include "verifier/api/proof_routes.hpp"
#include "verifier/api/queries.hpp"
#include "verifier/api/statement_lists.hpp"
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
  if (!record || path != record_path(record->first, record->digest, record->kind()))
    throw no_such_file(request);
  if (record->kind() != Kind::artifact)
    return immutable_response(json_type, std::string(log.record_bytes(record->first)));
  return immutable_response(binary_type,
                            ledger.read_record(record->first, record->digest, Kind::artifact));
}

Response page_response(const char* name, PlainJson rows, std::optional<Position> next) {
  return json_response(
      {{name, std::move(rows)}, {"next", next ? PlainJson(std::to_string(*next)) : PlainJson()}});
}

Response get_records(const Snapshot& log, const Request& request) {
  const auto [rows, next] = list_records(log, request, false);
  return page_response("records", rows, next);
}

Response get_runs(const Snapshot& log, const Request& request) {
  const auto [rows, next] = list_records(log, request, true);
  return page_response("runs", rows, next);
}

Response get_statements(const Snapshot& log, const Request& request) {
  const auto [rows, next] = list_statements(log, request);
  return page_response("statements", rows, next);
}

Response get_notes(const Snapshot& log, const Request& request) {
  const auto [rows, next] = list_notes(log, request);
  return page_response("notes", rows, next);
}

Response get_group(const Snapshot& log, const Request& request) {
  PlainJson group = require_group(log, request.text("key"));
  group["asOf"] = AsOf::end_of(log);
  return json_response(group);
}

}  // namespace

void add_read_routes(Router& router, const Ledger& ledger) {
  const auto on_snapshot = [&ledger](const auto& handler) {
    return [&ledger, handler](const Request& request) -> Response {
      return handler(Snapshot(ledger.index()), request);
    };
  };
  std::vector<Parameter> by_signer = paging_parameters();
  by_signer.push_back({"signer", "A key's fingerprint; required", schema::text()});
  std::vector<Parameter> by_state = paging_parameters();
  by_state.push_back({"open", "Only the reports that await a maintainer", schema::boolean()});

  add_proof_routes(router, [&ledger] { return std::make_shared<Snapshot>(ledger.index()); });
  router.add({"GET", "/v1/records", "Manifests and artifacts, in the log's order",
              on_snapshot(get_records), record_filters()});
  router.add({"GET", "/v1/runs", "Benchmark and serving runs, in the log's order",
              on_snapshot(get_runs), record_filters()});
  router.add({"GET", "/v1/statements", "The statements that one key signed",
              on_snapshot(get_statements), by_signer});
  router.add({"GET", "/v1/notes", "Attestations and reports, open reports first",
              on_snapshot(get_notes), by_state});
  router.add({"GET", "/v1/groups/{key}", "The runs of one comparison key, ranked",
              on_snapshot(get_group)});
  router.add({"GET",
              "/tile/{path}",
              "A tile or an entry bundle (C2SP tlog-tiles)",
              on_snapshot(get_tile),
              {},
              binary_type});
  router.add({"GET",
              "/records/{path}",
              "A record's bytes",
              [&ledger](const Request& request) { return get_record_file(ledger, request); },
              {},
              "*/*"});
  router.add({"GET",
              "/.gitattributes",
              "The one other file of the tree",
              [](const Request&) {
                return immutable_response(text_type, std::string(attributes_content));
              },
              {},
              text_type});
}

}  // namespace kledger
