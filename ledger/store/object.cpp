#include "ledger/store/object.hpp"

#include "ledger/base/bytes.hpp"

namespace kledger {

std::string to_hex(const ObjectId& id) {
  return to_hex(as_bytes(id));
}

std::optional<ObjectId> parse_object_id(std::string_view hex) {
  const auto bytes = from_hex(hex);
  if (!bytes || bytes->size() != sizeof(ObjectId)) return std::nullopt;
  return as_array<sizeof(ObjectId)>(*bytes);
}

std::string tree_bytes(const TreeEntries& entries) {
  std::string bytes;
  for (const auto& [name, id] : entries) {
    const bool folder = name.ends_with('/');
    bytes.append(folder ? "40000 " : "100644 ").append(name, 0, name.size() - (folder ? 1 : 0));
    bytes.append(1, '\0').append(as_bytes(id));
  }
  return bytes;
}

}  // namespace kledger
