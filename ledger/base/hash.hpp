#pragma once

#include <array>
#include <initializer_list>
#include <string>
#include <string_view>

namespace kledger {

/// A node of a Merkle tree or map. Records are named by Digest, which does not convert to this.
using Hash = std::array<unsigned char, 32>;

/// The hash of `parts`, joined.
Hash sha256(std::initializer_list<std::string_view> parts);

/// Only for git's object ids, on which no security rests.
std::array<unsigned char, 20> sha1(std::initializer_list<std::string_view> parts);

/// From the operating system's generator.
std::string random_bytes(std::size_t count);

/// Call before any other function of libsodium.
void init_sodium();

}  // namespace kledger
