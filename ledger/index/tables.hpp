#pragma once

#include "ledger/index/database.hpp"

namespace kledger {

/// The tables of a ledger's index.
namespace tables {

constexpr Table checkpoints{0};  ///< size: the payloads' root and the note; 0: the witnessed note
constexpr Table entries{1};      ///< position: the entry
constexpr Table hashes{2};     ///< position: the hashes of the subtrees that end with it, by level
constexpr Table records{3};    ///< first position: a manifest's or statement's bytes
constexpr Table facts{4};      ///< first position: digest and Facts
constexpr Table lists{5};      ///< lookup key and position: nothing
constexpr Table pages{6};      ///< a table of lists and a name: a page of its Merkle map
constexpr Table payloads{7};   ///< a statement's payload digest and position: nothing
constexpr Table signers{8};    ///< fingerprint and position: nothing
constexpr Table groups{9};     ///< comparison key: the position of one of its runs
constexpr Table setbacks{10};  ///< position of an entry dated before the last: nothing
constexpr Table exports{11};   ///< position of a publication from a whole export: nothing

}  // namespace tables

}  // namespace kledger
