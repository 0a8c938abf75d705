#pragma once

#include <optional>
#include <string>

#include "ledger/store/repository.hpp"

namespace kledger {

/// The git remote of a mirror's upstream, or nothing if that is only a plain copy of the files.
std::optional<std::string> git_remote_of(const std::string& upstream);

/// Fetches the branch `main` of the git remote `remote` into `repository`, with all that it
/// reaches, and returns its commit. Throws `GIT_ERROR` or `NOT_A_LEDGER`.
ObjectId fetch_main(const Path& repository, const std::string& remote);

/// As fetch_main(), for a repository that has the commit `held`, at the cost of what is new.
ObjectId fetch_news(const Path& repository, const std::string& remote, const ObjectId& held);

}  // namespace kledger
