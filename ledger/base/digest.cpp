#include "kledger/digest.hpp"

#include "ledger/base/bytes.hpp"
#include "ledger/base/hash.hpp"

namespace kledger {
namespace {
constexpr std::string_view prefix = "sha256:";
}  // namespace

Digest Digest::of(std::string_view content) {
  return Digest(sha256({content}));
}

std::optional<Digest> Digest::parse(std::string_view text) {
  if (!text.starts_with(prefix)) return std::nullopt;
  return from_hex(text.substr(prefix.size()));
}

std::optional<Digest> Digest::from_hex(std::string_view hex) {
  if (hex.size() != 64) return std::nullopt;
  const auto bytes = kledger::from_hex(hex);
  if (!bytes) return std::nullopt;
  return Digest(as_array<32>(*bytes));
}

std::string Digest::hex() const {
  return to_hex(as_bytes(bytes_));
}

std::string Digest::str() const {
  return to_hex(as_bytes(bytes_), prefix);
}

}  // namespace kledger
