#pragma once

// Git's objects. Their ids only find bytes: what the bytes are is settled by SHA-256.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace kledger {

using ObjectId = std::array<unsigned char, 20>;

/// The values are those of the pack format.
enum class ObjectType : std::uint8_t { commit = 1, tree = 2, blob = 3 };

std::string to_hex(const ObjectId& id);
std::optional<ObjectId> parse_object_id(std::string_view hex);

/// A folder's entries in git's order, in which a subfolder's name ends with a slash.
using TreeEntries = std::map<std::string, ObjectId, std::less<>>;

std::string tree_bytes(const TreeEntries& entries);

}  // namespace kledger
