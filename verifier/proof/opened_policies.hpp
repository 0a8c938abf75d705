#pragma once

#include <memory>
#include <vector>

#include "ledger/rules/statement.hpp"

namespace kledger {

/// The policy statements of the proofs read so far. Every proof of a ledger repeats them, and
/// opening them is nearly all of the work of checking it. Only the opening is saved: each proof
/// must still show them to be in its tree, in order and authorised. Not thread-safe.
class OpenedPolicies {
 public:
  /// Returns policy number `sequence` if it was opened from exactly `record`, and otherwise null.
  [[nodiscard]] std::shared_ptr<const Statement> find(std::size_t sequence,
                                                      const Json& record) const {
    return sequence < chain_.size() && chain_[sequence].record == record
               ? chain_[sequence].statement
               : nullptr;
  }

  /// Drops any later policies, so that this never holds more than one proof did.
  void keep(std::size_t sequence, const Json& record, std::shared_ptr<const Statement> statement) {
    chain_.resize(sequence);
    chain_.push_back({record, std::move(statement)});
  }

  [[nodiscard]] std::size_t size() const { return chain_.size(); }

  /// Puts back the records that a server was asked to leave out of `bundle`. This checks nothing.
  void complete(Json& bundle) const {
    Json::Array entries = bundle["entries"].items();
    auto next = chain_.begin();
    for (Json& item : entries) {
      if (next == chain_.end() || item["entry"]["digest"] != next->statement->digest) continue;
      if (!item.has("record")) item.set("record", next->record);
      ++next;
    }
    if (next != chain_.begin()) bundle.set("entries", std::move(entries));
  }

 private:
  struct Opened {
    Json record;
    std::shared_ptr<const Statement> statement;
  };

  std::vector<Opened> chain_;
};

}  // namespace kledger
