#include "ledger/index/tile_hashes.hpp"

#include "ledger/base/bytes.hpp"
#include "ledger/index/log_reader.hpp"

namespace kledger {

Hash TileHashes::subtree_hash(unsigned level, std::uint64_t n) const {
  const unsigned height = level % tile_height;
  const std::uint64_t first = n << height;
  const Tile tile = Tile::in_tree(size_, level / tile_height, first / tile_width);
  auto found = tiles_.find(tile.path());
  if (found == tiles_.end()) found = tiles_.emplace(tile.path(), read_tile(files_, tile)).first;
  ByteReader hashes(found->second);
  hashes.take(first % tile_width * sizeof(Hash));
  TreeEdge subtree;
  while (subtree.size() < 1U << height) subtree.append(as_array<32>(hashes.take(sizeof(Hash))));
  return subtree.head().root;
}

}  // namespace kledger
