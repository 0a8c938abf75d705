#pragma once

#include <memory>
#include <string_view>

#include "verifier/http/body_budget.hpp"
#include "verifier/http/router.hpp"

namespace kledger {

/// Fills a request's path and parameters from its target. Throws a usage error.
void read_target(std::string_view target, Request& request);

/// A response that is ready for the wire.
struct Outgoing {
  Response response;
  std::shared_ptr<const std::string> counted_body{};  ///< If set, it stands for the response's.

  /// Finishes `response`, and gives `OVERLOADED` instead if `budget` has no room for it.
  static Outgoing of(Response response, const Request& request, BodyBudget& budget);

  [[nodiscard]] std::string_view body() const {
    return counted_body ? *counted_body : response.body;
  }
};

}  // namespace kledger
