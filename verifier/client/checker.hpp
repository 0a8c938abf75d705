#pragma once

#include <map>

#include "verifier/client/connection.hpp"
#include "verifier/proof/proof.hpp"

namespace kledger {

/// How recent a proof must be. An older one is true, but of the past: it throws `TOO_OLD`.
struct Freshness {
  std::optional<Milliseconds> max_age{};
  std::optional<Time> since_time{};
  std::uint64_t since_size = 0;
  std::optional<Checkpoint> since{};  ///< With a ledger at hand, consistency is demanded too.
};

/// Gets proofs and believes only what they prove. With a URL it remembers the latest checkpoint
/// that it has seen, in the user's state folder, and demands that each later one extend it.
class Checker : Pinned {
 public:
  /// A saved proof is of the past, so what was seen before says nothing against it.
  enum class Memory : bool { none, kept };

  /// With no `ledger` it opens no socket, and answers only from saved proofs.
  Checker(Trust trust, Freshness freshness, Connection* ledger, Memory memory = Memory::kept);

  [[nodiscard]] const Trust& trust() const { return trust_; }

  /// Checks a saved bundle, and keeps it for verdict_on().
  Json check_saved(const Json& bundle);

  /// Proof::verdict() for `ref`.
  Json verdict_on(const Ref& ref, Extras extras = {});

  PolicyHistory policies();

  /// From now on, keeps each bundle fetched, as a line of JSON.
  void keep_bundles() { kept_.emplace(); }
  [[nodiscard]] std::string kept_bundles() const { return kept_.value_or(""); }

  void require_fresh(const Checkpoint& checkpoint, Time as_of);

 private:
  Proof fetch(const Ref& ref, Extras extras);
  void require_fresh(const Proof& proof) {
    require_fresh(proof.checkpoint(), proof.entry(proof.size() - 1).at);
  }
  void require_extends(const Checkpoint& earlier, const Checkpoint& checkpoint,
                       std::string_view whose);
  void remember(const Checkpoint& checkpoint);

  Trust trust_;
  Freshness freshness_;
  Connection* ledger_;
  Path memory_file_;
  std::optional<Checkpoint> remembered_;
  std::optional<TreeHead> last_checked_;
  std::map<Ref, Json> verdicts_;
  std::optional<std::string> kept_;
};

}  // namespace kledger
