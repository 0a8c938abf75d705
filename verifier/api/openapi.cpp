#include "ledger/base/text.hpp"
#include "verifier/api/router.hpp"

namespace kledger {
namespace {

Json content(std::string_view type, const Schema* schema) {
  const std::string media_type(type.substr(0, type.find(';')));
  return Json::object(
      {{media_type, schema != nullptr ? Json::object({{"schema", schema->to_json_schema()}})
                                      : Json::object()}});
}

Json parameters_of(const Route& route) {
  Json parameters = Json::array();
  for (std::string_view segment : split(route.pattern, '/')) {
    if (!consume(segment, "{")) continue;
    parameters.push(Json::object({{"name", segment.substr(0, segment.size() - 1)},
                                  {"in", "path"},
                                  {"required", true},
                                  {"schema", schema::filled_text(300).to_json_schema()}}));
  }
  for (const auto& [name, description, shape] : route.query) {
    parameters.push(Json::object({{"name", name},
                                  {"in", "query"},
                                  {"description", description},
                                  {"schema", shape.to_json_schema()}}));
  }
  return parameters;
}

Json operation_of(const Route& route) {
  namespace s = schema;
  static const Schema problem =
      s::object({s::required("type", s::text()), s::required("title", s::text()),
                 s::required("status", s::integer(400, 599)), s::required("code", s::text()),
                 s::required("detail", s::text()), s::required("exitCode", s::integer(1, 3))});
  Json failures = content(problem_type, &problem);
  if (route.type != std::string_view(json_type)) failures.set("*/*", Json::object());
  Json operation = Json::object({{"summary", route.summary}, {"parameters", parameters_of(route)}});
  operation.set(
      "responses",
      Json::object({
          {"2XX", Json::object(
                      {{"description", "Success"}, {"content", content(route.type, route.reply)}})},
          {"default", Json::object({{"description", "A problem (RFC 9457) with a stable code"},
                                    {"content", failures}})},
      }));
  if (route.body != nullptr)
    operation.set("requestBody",
                  Json::object({{"required", true}, {"content", content(json_type, route.body)}}));
  return operation;
}

}  // namespace

Json Router::describe() const {
  Json paths;
  for (const Route& route : routes_) {
    Json methods = paths.take(route.pattern);
    paths.set(route.pattern, methods.set(to_lower(route.method), operation_of(route)));
  }
  return Json::object({{"openapi", "3.1.0"},
                       {"info", Json::object({{"title", "kledger"}, {"version", "1"}})},
                       {"paths", paths}});
}

}  // namespace kledger
