#include "ledger/index/log_reader.hpp"

#include "ledger/base/bytes.hpp"
#include "ledger/base/errors.hpp"

namespace kledger {
namespace {

// The leaf hashes in a level 0 tile or in a bundle.
std::vector<Hash> leaves_in(const FileTree& files, const Tile& tile) {
  const std::string bytes = read_tile(files, tile);
  std::vector<Hash> leaves;
  try {
    if (!tile.of_entries) leaves = split_hashes(bytes).value_or(leaves);
    for (const auto entry : split_bundle(tile.of_entries ? std::string_view(bytes) : ""))
      leaves.push_back(leaf_hash(entry));
  } catch (const Error&) {
    leaves.clear();
  }
  if (leaves.size() != tile.width)
    throw refused(code::file_changed, "{} has the wrong length", tile.path());
  return leaves;
}

// Reads the new leaves from tiles or from bundles. What cannot be read is left as zeros.
std::vector<Hash> collect_leaves(const FileTree& files, std::uint64_t from, std::uint64_t size,
                                 bool of_entries, Findings& unread) {
  std::vector<Hash> leaves;
  for (Position at = from; at < size && unread.failures.size() < Findings::most_failures;
       at = from + leaves.size()) {
    const Tile hashes = Tile::in_tree(size, 0, at / tile_width);
    std::vector<Hash> found(hashes.width);
    try {
      found = leaves_in(files, of_entries ? hashes.bundle() : hashes);
    } catch (const Error& error) {
      unread.fail(error, at);
    }
    leaves.insert(leaves.end(), found.begin() + at % tile_width, found.end());
  }
  return leaves;
}

bool grows_into(TreeEdge edge, const std::vector<Hash>& leaves, const TreeHead& head) {
  for (const Hash& leaf : leaves) edge.append(leaf);
  return edge.head() == head;
}

void require_named_by(const Digest& digest, const std::string& path, std::string_view bytes) {
  if (Digest::of(bytes) != digest)
    throw refused(code::file_changed, "{} does not hash to its name", path);
}

void open_record(ReadEntry& read, const std::string& path, std::string bytes) {
  const Entry& entry = read.entry;
  require_named_by(entry.digest, path, bytes);
  try {
    if (entry.kind == Kind::statement) {
      read.statement = Statement::open_record(bytes);
      return;
    }
    read.record = entry.kind == Kind::artifact
                      ? make_artifact(std::move(bytes))
                      : read_manifest_record(entry.digest, std::move(bytes), &read.violations);
    if (read.record->kind() != entry.kind)
      throw refused(code::kind_mismatch, "its entry calls it a {}", name_of(entry.kind));
    if (entry.kind == Kind::artifact)
      std::string().swap(read.record->bytes);  // Large, and not needed again.
  } catch (const Error& error) {
    throw error.at(path);
  }
}

void read_record_if_any(const FileTree& files, ReadEntry& read) {
  const std::string path = record_path(read.position, read.entry.digest, read.entry.kind);
  if (auto bytes = read_naming_path(files, path)) open_record(read, path, std::move(*bytes));
}

}  // namespace

void read_required_record(const FileTree& files, ReadEntry& read) {
  const std::string path = record_path(read.position, read.entry.digest, read.entry.kind);
  open_record(read, path, files.require(path));
}

std::string read_record_file(const FileTree& files, Position first, const Digest& digest,
                             Kind kind) {
  const std::string path = record_path(first, digest, kind);
  std::string bytes = files.require(path);
  require_named_by(digest, path, bytes);
  return bytes;
}

std::string read_tile(const FileTree& files, const Tile& tile) {
  if (!tile.is_partial()) return files.require(tile.path());
  if (auto partial = read_naming_path(files, tile.path())) return std::move(*partial);
  const auto full = read_naming_path(files, tile.full().path());
  if (!full) return files.require(tile.path());
  if (const auto start = start_of_tile(*full, tile)) return std::string(*start);
  throw refused(code::file_changed, "{} has the wrong length", tile.full().path());
}

std::optional<std::string_view> start_of_tile(std::string_view wider, const Tile& tile) try {
  ByteReader reader(wider);
  for (unsigned i = 0; i < tile.width; ++i)
    reader.take(tile.of_entries ? reader.number(2) : sizeof(Hash));
  return wider.substr(0, wider.size() - reader.rest().size());
} catch (const Error&) {
  return std::nullopt;
}

std::optional<std::vector<Hash>> read_leaves(const FileTree& files, const TreeEdge& edge,
                                             const TreeHead& head, Findings& findings) {
  const Position from = edge.size();
  Findings unread;
  std::vector<Hash> of_tiles = collect_leaves(files, from, head.size, false, unread);
  if (grows_into(edge, of_tiles, head)) return of_tiles;

  // The bundles may still be sound, and then they tell which tiles are not.
  std::vector<Hash> of_bundles = collect_leaves(files, from, head.size, true, unread);
  const bool bundles_sound = grows_into(edge, of_bundles, head);
  findings.failures.insert(findings.failures.end(), unread.failures.begin(), unread.failures.end());
  for (std::size_t i = 0; i < std::min(of_tiles.size(), of_bundles.size()); ++i) {
    if (of_tiles[i] == of_bundles[i] || of_tiles[i] == Hash() || of_bundles[i] == Hash()) continue;
    const Tile tile = Tile::in_tree(head.size, 0, (from + i) / tile_width);
    findings.fail(
        refused(code::file_changed, "{} does not match {}", tile.path(), tile.bundle().path()),
        from + i);
    i = tile.first() + tile_width - from - 1;
  }
  if (bundles_sound) return of_bundles;
  findings.fail(
      refused(code::root_mismatch, "the entries do not hash to the root in {}", checkpoint_path));
  return std::nullopt;
}

std::vector<ReadEntry> read_bundle(const FileTree& files, const Tile& bundle, Position from,
                                   std::span<const Hash> leaves) {
  std::string bytes;
  std::vector<std::string_view> entries;
  try {
    bytes = read_tile(files, bundle);
    entries = split_bundle(bytes);
  } catch (const Error& error) {
    if (error.code() != code::truncated) return {{.position = from, .fault = error}};
  }
  if (entries.size() != bundle.width) {
    return {{.position = from,
             .fault = refused(code::file_changed, "{} has the wrong length", bundle.path())}};
  }
  std::vector<ReadEntry> all(leaves.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    ReadEntry& read = all[i];
    read.position = from + i;
    const std::string_view entry = entries[read.position % tile_width];
    try {
      if (leaf_hash(entry) != leaves[i])
        throw refused(code::file_changed, "{} has an entry that the checkpoint does not sign",
                      bundle.path());
      read.entry = Entry::parse(entry);
      if (read.entry.kind != Kind::index_entry && !read.entry.size) read_record_if_any(files, read);
    } catch (const Error& error) {
      read.fault = error;
    }
  }
  return all;
}

}  // namespace kledger
