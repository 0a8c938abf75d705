#pragma once

#include <functional>
#include <string>

#include "ledger/index/ledger.hpp"
#include "verifier/api/router.hpp"

namespace kledger {

/// What the pages ask of the daemon. Both are called from any thread.
struct Site {
  std::function<Json()> status;        ///< As `/v1/status` gives it.
  std::function<std::string()> trust;  ///< The text of the trust file.
};

void add_pages(Router& router, const Ledger& ledger, const Site& site);

}  // namespace kledger
