#pragma once

#include <string>
#include <vector>

#include "ledger/log/entry.hpp"
#include "ledger/manifest/facts.hpp"
#include "ledger/rules/statement.hpp"

namespace kledger {

/// A key of the Merkle map: a question whose answer is a list of entries.
class LookupKey {
 public:
  static LookupKey record(const Digest& digest) { return {'r', digest}; }
  static LookupKey decisions(const Digest& digest) { return {'d', digest}; }
  static LookupKey notes(const Digest& run) { return {'n', run}; }
  static LookupKey runs(const Digest& workload) { return {'w', workload}; }
  static LookupKey id(std::string_view uuid) { return LookupKey('i' + std::string(uuid)); }
  static LookupKey policy() { return LookupKey("p"); }

  /// As the format spells it: `record:sha256:…`.
  [[nodiscard]] std::string str() const;
  [[nodiscard]] Hash hash() const { return sha256({str()}); }

  /// A shorter spelling, of one length for each family of keys, that sorts as str() does.
  [[nodiscard]] const std::string& packed() const { return packed_; }
  static LookupKey unpack(std::string_view packed) { return LookupKey(std::string(packed)); }

  auto operator<=>(const LookupKey&) const = default;

 private:
  explicit LookupKey(std::string packed) : packed_(std::move(packed)) {}
  LookupKey(char family, const Digest& digest);

  std::string packed_;
};

/// The keys under which a statement's entry is filed.
std::vector<LookupKey> keys_of(const Statement& statement);

struct RecordKey {
  enum When : std::uint8_t { always, if_key_is_new, if_record_is_new };

  LookupKey key;
  When when;
};

/// The keys under which the entry of a manifest or artifact is filed, each with its condition.
std::vector<RecordKey> keys_of(const Entry& entry, const Facts& facts);

}  // namespace kledger
