#pragma once

#include <array>
#include <compare>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace kledger {

/// The SHA-256 of a record's bytes, as people cite it. A default digest names nothing.
class Digest {
 public:
  using Bytes = std::array<unsigned char, 32>;

  Digest() = default;
  explicit Digest(const Bytes& bytes) : bytes_(bytes) {}

  static Digest of(std::string_view content);

  /// Reads exactly `sha256:` and 64 lower-case hex digits.
  static std::optional<Digest> parse(std::string_view text);

  /// Reads exactly 64 lower-case hex digits.
  static std::optional<Digest> from_hex(std::string_view hex);

  [[nodiscard]] const Bytes& bytes() const { return bytes_; }
  [[nodiscard]] std::string hex() const;
  [[nodiscard]] std::string str() const;  ///< `sha256:<hex>`

  auto operator<=>(const Digest&) const = default;

 private:
  Bytes bytes_{};
};

}  // namespace kledger

template <>
struct std::hash<kledger::Digest> {
  std::size_t operator()(const kledger::Digest& digest) const noexcept {
    std::size_t value = 0;
    std::memcpy(&value, digest.bytes().data(), sizeof value);
    return value;
  }
};
