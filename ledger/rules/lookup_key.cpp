#include "ledger/rules/lookup_key.hpp"

#include "ledger/base/bytes.hpp"

namespace kledger {

LookupKey::LookupKey(char family, const Digest& digest) {
  packed_.reserve(1 + sizeof(Digest));
  packed_.append(1, family).append(as_bytes(digest.bytes()));
}

std::string LookupKey::str() const {
  const std::string_view rest = std::string_view(packed_).substr(1);
  switch (packed_.front()) {
    case 'r':
      return to_hex(rest, "record:sha256:");
    case 'd':
      return to_hex(rest, "decisions:sha256:");
    case 'n':
      return to_hex(rest, "notes:sha256:");
    case 'w':
      return to_hex(rest, "runs:sha256:");
    case 'i':
      return "id:" + std::string(rest);
    default:
      return "policy";
  }
}

std::vector<LookupKey> keys_of(const Statement& statement) {
  std::vector<LookupKey> keys{LookupKey::record(statement.digest)};
  if (statement.type == StatementType::policy) {
    keys.push_back(LookupKey::policy());
  } else if (concerns_notes(statement.type)) {
    keys.push_back(LookupKey::notes(statement.target()));
  } else if (statement.type == StatementType::rerun) {
    // Not under its environment, which thousands of reruns may share.
    for (std::size_t i = 0; i < statement.subjects.size(); ++i) {
      const LookupKey key = LookupKey::decisions(statement.subjects[i].digest);
      if (i != rerun_subject::environment && std::ranges::count(keys, key) == 0)
        keys.push_back(key);
    }
  } else if (statement.type != StatementType::publication) {
    keys.push_back(LookupKey::decisions(statement.target()));
  }
  return keys;
}

}  // namespace kledger
