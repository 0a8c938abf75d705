#pragma once

#include <string_view>

#include "verifier/api/router.hpp"

namespace kledger {

/// Fills a request's path and parameters from its target. Throws a usage error.
void read_target(std::string_view target, Request& request);

/// Applies what holds for every route: conditional requests, gzip, CORS and caching.
void finish_response(Response& response, const Request& request);

}  // namespace kledger
