#pragma once

// The half of an audit that needs no state, and so runs on every core: reading a log's files and
// checking each against the hash that leads to it.

#include <optional>
#include <vector>

#include "ledger/index/findings.hpp"
#include "ledger/log/entry.hpp"
#include "ledger/log/layout.hpp"
#include "ledger/rules/submission.hpp"
#include "ledger/store/file_tree.hpp"

namespace kledger {

/// Reads the file of a record that must be there, and hashes it again.
std::string read_record_file(const FileTree& files, Position first, const Digest& digest,
                             Kind kind);

/// A tile's file, or that much of the full tile if that has since replaced it.
std::string read_tile(const FileTree& files, const Tile& tile);

/// The part of a wider tile's bytes that is `tile`, unless they are too few.
std::optional<std::string_view> start_of_tile(std::string_view wider, const Tile& tile);

/// The leaf hashes that grow `edge` into `head`, if the files hold any that do. A file that
/// disagrees with them is a failure in `findings`.
std::optional<std::vector<Hash>> read_leaves(const FileTree& files, const TreeEdge& edge,
                                             const TreeHead& head, Findings& findings);

/// An entry, and the record in its bundle's folder. A record listed in an earlier bundle is not
/// there.
struct ReadEntry {
  Position position = 0;
  Entry entry{};
  std::optional<Record> record{};
  std::optional<Statement> statement{};
  std::optional<Error> fault{};
  std::vector<Violation> violations{};
};

/// Fills in a record that read_bundle() did not find, and that no earlier bundle has.
void read_required_record(const FileTree& files, ReadEntry& read);

/// The entries of `bundle` from position `from` on, whose hashes must be `leaves`.
std::vector<ReadEntry> read_bundle(const FileTree& files, const Tile& bundle, Position from,
                                   std::span<const Hash> leaves);

}  // namespace kledger
