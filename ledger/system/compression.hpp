#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace kledger {

/// A stream of bytes: each call appends some to `out`, and returns false at the end instead.
using ByteSource = std::function<bool(std::string& out)>;

/// `source`, unpacked if it starts as zstd or gzip does. Reading throws `BAD_COMPRESSION`, or
/// `TOO_LARGE` past `most` bytes.
ByteSource unpacked(ByteSource source, std::size_t most);

/// unpacked(), for bytes that are all at hand.
std::string unpack(std::string_view bytes, std::size_t most);

enum class Effort : std::uint8_t { store, fast };

void append_zlib(std::string& out, std::string_view bytes, Effort effort);
std::string gzip(std::string_view bytes);
std::uint32_t crc32_of(std::string_view bytes, std::uint32_t earlier = 0);

}  // namespace kledger
