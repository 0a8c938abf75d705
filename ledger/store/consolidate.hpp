#pragma once

#include "ledger/system/files.hpp"

namespace kledger {

/// If `repository` has more than `tolerated` small packs, or many large ones, merges until each is
/// at least twice the size of all smaller ones together. Safe beside a writer and clones: it drops
/// no object, reachable or not, and passes over kept packs. Returns how many packs it merged.
std::size_t consolidate(const Path& repository, std::size_t tolerated);

std::size_t count_packs(const Path& repository);

}  // namespace kledger
