#pragma once

#include "ledger/system/files.hpp"
#include "verifier/api/router.hpp"

namespace kledger {

/// Git's smart HTTP protocol under `/ledger.git`, read-only, by `git upload-pack`.
void add_git_routes(Router& router, const Path& repository, std::size_t most_at_once);

}  // namespace kledger
