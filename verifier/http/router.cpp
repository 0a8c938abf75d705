#include "verifier/http/router.hpp"

#include <algorithm>

#include "ledger/base/errors.hpp"
#include "ledger/base/limits.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/plain.hpp"

namespace kledger {
namespace {

constexpr std::size_t quick_allowance = 256 * limits::kib;  // It takes a few milliseconds.

std::string value_in(const Parameters& parameters, std::string_view name) {
  const auto found = parameters.find(name);
  return found == parameters.end() ? "" : found->second;
}

std::optional<Parameters> match_path(std::string_view pattern, std::string_view path) {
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

// Other sites add their own parameters to a link that leads to a page.
void require_known_query(const Route& route, const Request& request) {
  for (const auto& [name, value] : request.query) {
    const bool is_tracker = route.type == std::string_view("text/html") &&
                            (name.starts_with("utm_") || name.ends_with("clid"));
    if (is_tracker || name.empty() || std::ranges::any_of(route.query, [&](const Parameter& known) {
          return name == known.name;
        }))
      continue;
    std::vector<std::string> names;
    for (const Parameter& known : route.query) names.emplace_back(known.name);
    throw bad_usage("{} takes no parameter {}{}", route.pattern, excerpt(name),
                    names.empty() ? "" : "; it takes " + join(names, ", "));
  }
}

}  // namespace

Response immutable_response(const char* type, std::string bytes) {
  const Digest digest = Digest::of(bytes);
  return immutable_response(type, std::move(bytes), digest);
}

Response immutable_response(const char* type, std::string bytes, const Digest& digest) {
  const std::string tag = '"' + digest.hex() + '"';
  return {200,
          type,
          std::move(bytes),
          {{"Cache-Control", "public, max-age=31536000, immutable"}, {"ETag", "W/" + tag}}};
}

unsigned status_of(const Error& error) {
  static const std::map<std::string, unsigned> statuses{{code::not_found, 404},
                                                        {code::record_revoked, 404},
                                                        {code::method_not_allowed, 405},
                                                        {code::read_only, 403},
                                                        {code::not_a_publisher, 403},
                                                        {code::not_a_runner, 403},
                                                        {code::not_a_maintainer, 403},
                                                        {code::not_enrolled, 403},
                                                        {code::not_the_signer, 403},
                                                        {code::key_revoked, 403},
                                                        {code::key_barred, 403},
                                                        {code::not_the_owner, 403},
                                                        {code::threshold_not_met, 403},
                                                        {code::id_rebound, 409},
                                                        {code::policy_out_of_sequence, 409},
                                                        {code::supersession_cycle, 409},
                                                        {code::already_retracted, 409},
                                                        {code::already_superseded, 409},
                                                        {code::already_active, 409},
                                                        {code::too_large, 413},
                                                        {code::unknown_run, 422},
                                                        {code::unknown_record, 422},
                                                        {code::unknown_note, 422},
                                                        {code::rate_limited, 429},
                                                        {code::internal, 500},
                                                        {code::file_changed, 500},
                                                        {code::file_missing, 500},
                                                        {code::file_damaged, 500}};
  const auto found = statuses.find(error.code());
  if (found != statuses.end()) return found->second;
  return error.failure() == Failure::uncheckable ? 503 : 400;
}

std::string Request::text(std::string_view name) const {
  return value_in(parameters, name);
}

std::string Request::header(std::string_view name) const {
  return value_in(headers, name);
}

bool Request::has_cached(const Digest& digest) const {
  return contains(header("if-none-match"), '"' + digest.hex() + '"');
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

Response json_response(const PlainJson& value) {
  return {200, json_type, dump(value) + '\n'};
}

PlainJson problem_of(const Error& error) {
  return PlainJson({{"type", "urn:kledger:problem:" + error.code()},
                    {"title", replace_all(to_lower(error.code()), "_", " ")},
                    {"status", status_of(error)},
                    {"code", error.code()},
                    {"detail", printable(error.what())},
                    {"exitCode", static_cast<int>(error.failure())}});
}

Response problem_response(const Error& error) {
  Response response{status_of(error), problem_type, dump(problem_of(error)) + '\n'};
  if (response.status == 503) response.headers.emplace_back("Retry-After", "1");
  return response;
}

std::optional<Error> error_in(std::string_view problem) try {
  const PlainJson json = PlainJson::parse(problem);
  if (!json.at("type").get<std::string>().starts_with("urn:kledger:")) return std::nullopt;
  const int exit_code = json.at("exitCode").get<int>();
  const bool known = (exit_code == 1 || exit_code == 2) && json.at("status") < 500;
  return Error(known ? static_cast<Failure>(exit_code) : Failure::uncheckable,
               json.at("code").get<std::string>(), json.at("detail").get<std::string>());
} catch (const PlainJson::exception&) {
  return std::nullopt;
}

Response guarded(const std::function<Response()>& handler) {
  try {
    return handler();
  } catch (const Error& error) {
    return problem_response(error);
  } catch (const std::exception& error) {
    return problem_response(uncheckable(code::internal, "{}", error.what()));
  }
}

bool Router::has_route(const std::string& path) const {
  return std::ranges::any_of(routes_, [&](const auto& route) {
    return match_path(route.first.pattern, path).has_value();
  });
}

Response Router::handle(Request request, const Deferrer& defer) const {
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  std::vector<std::string> allowed;
  for (const auto& [route, pick_lane] : routes_) {
    auto captured = match_path(route.pattern, request.path);
    if (!captured) continue;
    if (route.method != method) {
      allowed.emplace_back(route.method == std::string_view("GET") ? "GET, HEAD" : route.method);
      continue;
    }
    require_known_query(route, request);
    captured->merge(request.parameters);
    request.parameters = std::move(*captured);
    if (!defer) return route.handler(request);
    Lane lane = Lane::quick;
    request.allowance = quick_allowance;
    try {
      lane = pick_lane(request);
      if (lane == Lane::quick) return route.handler(request);
    } catch (const NotQuick&) {
      lane = Lane::spill;
    }
    request.allowance = SIZE_MAX;
    return defer(lane, [this, &handler = route.handler,
                        kept = std::make_shared<Request>(std::move(request))] {
      try {
        return handler(*kept);
      } catch (const Error& error) {
        return answer_error(*kept, error);
      }
    });
  }
  if (allowed.empty())
    throw refused(code::not_found, "there is nothing at {}; /openapi.json lists the routes",
                  excerpt(request.path));
  Response response = problem_response(
      refused(code::method_not_allowed, "this route takes {}", join(allowed, ", ")));
  response.headers.emplace_back("Allow", join(allowed, ", "));
  return response;
}

}  // namespace kledger
