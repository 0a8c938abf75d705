#pragma once

// The log's side of C2SP tlog-witness.

#include <memory>
#include <vector>

#include "ledger/log/trust.hpp"
#include "ledger/system/http_client.hpp"

namespace kledger {

/// The witnesses in a trust file that have a URL.
class Witnesses {
 public:
  Witnesses(const Trust& trust, Milliseconds timeout);

  /// Asks each witness that has not cosigned `checkpoint`, all at once, and returns whether any
  /// did. It takes at most two time-outs. One that fails is left alone for a few seconds.
  bool gather(Checkpoint& checkpoint, const HashReader& hashes);

  /// Throws `REPOSITORY_BEHIND` if the last gather() met a witness that knows a larger or a
  /// different tree.
  void require_none_ahead() const;

  /// How many have not cosigned the checkpoint last given to gather().
  [[nodiscard]] std::size_t missing() const;

 private:
  struct Witness {
    std::string name;
    NoteKey key;
    std::unique_ptr<HttpClient> client;
    std::uint64_t size = 0;  // of the tree that it last cosigned, as far as we know
    bool cosigned = false;
    bool ahead = false;
    std::chrono::steady_clock::time_point resting_until{};
  };

  /// Returns whether to ask again.
  static bool take_reply(Witness& witness, const HttpClient::Reply& reply, Checkpoint& checkpoint);

  std::vector<Witness> witnesses_;
};

}  // namespace kledger
