#pragma once

#include <optional>
#include <string>

#include "ledger/store/repository.hpp"
#include "ledger/system/http_client.hpp"

namespace kledger {

/// Whether a reply to `/v1/status` is a daemon's. A static host may answer that path with anything.
bool is_daemons_status(const HttpClient::Reply& reply);

/// Whether `server` is a static host that answers 5xx for unknown paths, rather than one in
/// trouble.
bool fails_only_what_it_lacks(const HttpClient& server);

/// The git remote of a mirror's upstream, or nothing if that is only a plain copy of the files.
std::optional<std::string> git_remote_of(const std::string& upstream);

/// Fetches the branch `main` of the git remote `remote` into `repository`, with all that it
/// reaches, and returns its commit. Throws `GIT_ERROR` or `NOT_A_LEDGER`.
ObjectId fetch_main(const Path& repository, const std::string& remote);

/// As fetch_main(), for a repository that has the commit `held`, at the cost of what is new.
ObjectId fetch_news(const Path& repository, const std::string& remote, const ObjectId& held);

}  // namespace kledger
