#include "verifier/http/exchange.hpp"

#include <algorithm>
#include <utility>

#include <boost/url/parse.hpp>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/system/compression.hpp"

namespace kledger {
namespace {

constexpr std::size_t worth_compressing = 1024;

std::string_view header_of(const Response& response, std::string_view name) {
  const auto found = std::ranges::find(
      response.headers, name, [](const auto& header) -> std::string_view { return header.first; });
  return found == response.headers.end() ? std::string_view() : found->second;
}

bool accepts_coding(const Request& request, std::string_view wanted) {
  const std::string accepted = replace_all(to_lower(request.header("accept-encoding")), " ", "");
  return std::ranges::any_of(split(accepted, ','), [wanted](std::string_view coding) {
    return consume(coding, wanted) &&
           (coding.empty() || (consume(coding, ";q=") &&
                               coding.find_first_of("123456789") != std::string_view::npos));
  });
}

// Applies what holds for every route: conditional requests, compression, CORS and caching.
void finish_response(Response& response, const Request& request) {
  auto& headers = response.headers;
  if (const auto tag = header_of(response, "ETag");
      !tag.empty() && contains(request.header("if-none-match"), tag.substr(tag.find('"')))) {
    response.status = 304;
    response.body.clear();
  }
  if (response.body.size() >= worth_compressing && !response.stream) {
    headers.emplace_back("Vary", "Accept-Encoding");
    // A proof's policies repeat each other from further back than gzip can see.
    if (accepts_coding(request, "zstd")) {
      response.body = zstd(response.body);
      headers.emplace_back("Content-Encoding", "zstd");
    } else if (accepts_coding(request, "gzip")) {
      response.body = gzip(response.body);
      headers.emplace_back("Content-Encoding", "gzip");
    }
  }
  if (header_of(response, "Cache-Control").empty())
    headers.emplace_back("Cache-Control", "no-cache");
  if (request.method == "GET" || request.method == "HEAD")
    headers.emplace_back("Access-Control-Allow-Origin", "*");
  headers.emplace_back("X-Content-Type-Options", "nosniff");
}

}  // namespace

void read_target(std::string_view target, Request& request) {
  const auto url = target.starts_with('/') ? boost::urls::parse_origin_form(target)
                                           : boost::urls::parse_absolute_uri(target);
  if (!url) throw bad_usage("the request's target is not a valid URL");
  request.path = url->path();
  boost::urls::encoding_opts form;
  form.space_as_plus = true;
  for (const auto parameter : url->encoded_params()) {
    const auto& [name, value] =
        request.query.emplace_back(parameter.key.decode(form), parameter.value.decode(form));
    request.parameters.insert_or_assign(name, value);
  }
}

Outgoing Outgoing::of(Response response, const Request& request, BodyBudget& budget) {
  finish_response(response, request);
  if (response.body.size() < BodyBudget::smallest_counted || request.method == "HEAD")
    return {std::move(response)};
  // Every tag is a digest of the body.
  std::string name(header_of(response, "ETag"));
  if (!name.empty()) name += header_of(response, "Content-Encoding");
  if (auto body = budget.hold(std::exchange(response.body, {}), name))
    return {std::move(response), std::move(body)};
  return of(problem_response(uncheckable(
                code::overloaded, "too many large answers are being sent; try again shortly")),
            request, budget);
}

}  // namespace kledger
