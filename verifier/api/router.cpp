#include "verifier/api/router.hpp"

#include <algorithm>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"

namespace kledger {
namespace {

std::string value_in(const Parameters& parameters, std::string_view name) {
  const auto found = parameters.find(name);
  return found == parameters.end() ? "" : found->second;
}

std::optional<Parameters> match(std::string_view pattern, std::string_view path) {
  Parameters captured;
  for (auto open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{')) {
    if (!consume(path, pattern.substr(0, open))) return std::nullopt;
    const std::string_view name = pattern.substr(open + 1, pattern.find('}') - open - 1);
    const std::string_view value = name == "path" ? path : path.substr(0, path.find('/'));
    if (value.empty()) return std::nullopt;
    captured.emplace(name, value);
    path.remove_prefix(value.size());
    pattern.remove_prefix(pattern.find('}') + 1);
  }
  return pattern == path ? std::optional(std::move(captured)) : std::nullopt;
}

unsigned status_of(const Error& error) {
  static const std::map<std::string_view, unsigned> statuses{{"NOT_FOUND", 404},
                                                             {"RECORD_REVOKED", 404},
                                                             {"METHOD_NOT_ALLOWED", 405},
                                                             {"READ_ONLY", 403},
                                                             {"NOT_A_PUBLISHER", 403},
                                                             {"NOT_A_RUNNER", 403},
                                                             {"NOT_A_MAINTAINER", 403},
                                                             {"NOT_ENROLLED", 403},
                                                             {"NOT_THE_SIGNER", 403},
                                                             {"KEY_REVOKED", 403},
                                                             {"THRESHOLD_NOT_MET", 403},
                                                             {"ID_REBOUND", 409},
                                                             {"POLICY_OUT_OF_SEQUENCE", 409},
                                                             {"SUPERSESSION_CYCLE", 409},
                                                             {"ALREADY_RETRACTED", 409},
                                                             {"ALREADY_SUPERSEDED", 409},
                                                             {"ALREADY_ACTIVE", 409},
                                                             {"TOO_LARGE", 413},
                                                             {"UNKNOWN_RUN", 422},
                                                             {"UNKNOWN_RECORD", 422},
                                                             {"UNKNOWN_NOTE", 422},
                                                             {"RATE_LIMITED", 429},
                                                             {"INTERNAL", 500},
                                                             {"FILE_CHANGED", 500},
                                                             {"FILE_MISSING", 500},
                                                             {"FILE_DAMAGED", 500}};
  const auto found = statuses.find(error.code());
  if (found != statuses.end()) return found->second;
  return error.failure() == Failure::uncheckable ? 503 : 400;
}

}  // namespace

std::string Request::text(std::string_view name) const {
  return value_in(parameters, name);
}

std::string Request::header(std::string_view name) const {
  return value_in(headers, name);
}

bool Request::flag(std::string_view name) const {
  const std::string value = parameters.contains(name) ? text(name) : "false";
  if (value == "false" || value == "0") return false;
  if (value.empty() || value == "true" || value == "1") return true;
  throw bad_usage("`{}` must be true or false, not {}", name, excerpt(value));
}

std::optional<std::uint64_t> Request::number(std::string_view name) const {
  if (!parameters.contains(name)) return std::nullopt;
  if (const auto value = parse_decimal(text(name)); value && *value < 1ULL << 53) return value;
  throw bad_usage("`{}` must be a whole number, not {}", name, excerpt(text(name)));
}

Response json_response(const Json& value, unsigned status) {
  return {status, json_type, canonical(value) + '\n'};
}

Json problem_of(const Error& error) {
  return Json::object({{"type", "urn:kledger:problem:" + error.code()},
                       {"title", replace_all(to_lower(error.code()), "_", " ")},
                       {"status", status_of(error)},
                       {"code", error.code()},
                       {"detail", printable(error.what())},
                       {"exitCode", static_cast<int>(error.failure())}});
}

Response problem_response(const Error& error) {
  Response response{status_of(error), problem_type, canonical(problem_of(error)) + '\n'};
  if (response.status == 503) response.headers.emplace_back("Retry-After", "1");
  return response;
}

Error error_in(const Json& problem) {
  const std::uint64_t exit_code = problem["exitCode"].count();
  const bool known = (exit_code == 1 || exit_code == 2) && problem["status"].count() < 500;
  return {known ? static_cast<Failure>(exit_code) : Failure::uncheckable, problem["code"].text(),
          problem["detail"].text()};
}

Response guarded(const std::function<Response()>& handler) {
  try {
    return handler();
  } catch (const Error& error) {
    return problem_response(error);
  } catch (const std::exception& error) {
    return problem_response(uncheckable("INTERNAL", "{}", error.what()));
  }
}

Response Router::handle(Request request) const {
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  std::vector<std::string> allowed;
  for (const Route& route : routes_) {
    auto captured = match(route.pattern, request.path);
    if (!captured) continue;
    if (route.method != method) {
      allowed.emplace_back(route.method == std::string_view("GET") ? "GET, HEAD" : route.method);
      continue;
    }
    captured->merge(request.parameters);
    request.parameters = std::move(*captured);
    return route.handler(request);
  }
  if (allowed.empty())
    throw refused("NOT_FOUND", "there is nothing at {}; /openapi.json lists the routes",
                  excerpt(request.path));
  Response response =
      problem_response(refused("METHOD_NOT_ALLOWED", "this route takes {}", join(allowed, ", ")));
  response.headers.emplace_back("Allow", join(allowed, ", "));
  return response;
}

}  // namespace kledger
