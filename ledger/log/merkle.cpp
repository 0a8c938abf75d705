#include "ledger/log/merkle.hpp"

#include <algorithm>
#include <bit>

#include "ledger/base/bytes.hpp"

namespace kledger {
namespace {

using namespace std::string_view_literals;

// A node of the tree, by the leaves below it.
struct Range {
  std::uint64_t begin;
  std::uint64_t end;

  [[nodiscard]] std::uint64_t size() const { return end - begin; }
  [[nodiscard]] Range left() const { return {begin, begin + std::bit_floor(size() - 1)}; }
  [[nodiscard]] Range right() const { return {left().end, end}; }
};

Hash hash_of(Range range, const HashReader& hashes) {
  if (!std::has_single_bit(range.size())) {
    return node_hash(hash_of(range.left(), hashes), hash_of(range.right(), hashes));
  }
  const auto level = static_cast<unsigned>(std::countr_zero(range.size()));
  return hashes.subtree_hash(level, range.begin >> level);
}

// Both kinds of proof follow one path: from the root towards leaf `index`.
struct Path {
  Range last;
  std::vector<Range> siblings;  // from the bottom up

  template <class Stop>
  Path(Position index, std::uint64_t size, Stop stop) : last{0, size} {
    while (!stop(last)) {
      const bool go_left = index < last.left().end;
      siblings.push_back(go_left ? last.right() : last.left());
      last = go_left ? last.left() : last.right();
    }
    std::ranges::reverse(siblings);
  }
};

Path path_to_leaf(Position index, std::uint64_t size) {
  return {index, size, [](Range range) { return range.size() == 1; }};
}

// Ends at the largest node that ends where the old tree does.
Path path_to_old_edge(std::uint64_t old_size, std::uint64_t size) {
  return {old_size - 1, size, [old_size](Range range) { return range.end == old_size; }};
}

}  // namespace

Hash leaf_hash(std::string_view entry) {
  return sha256({"\x00"sv, entry});
}

Hash node_hash(const Hash& left, const Hash& right) {
  return sha256({"\x01"sv, as_bytes(left), as_bytes(right)});
}

Hash tree_root(std::uint64_t size, const HashReader& hashes) {
  return TreeEdge(size, hashes).head().root;
}

MerkleProof prove_inclusion(Position index, std::uint64_t size, const HashReader& hashes) {
  MerkleProof proof;
  for (const Range sibling : path_to_leaf(index, size).siblings)
    proof.push_back(hash_of(sibling, hashes));
  return proof;
}

MerkleProof prove_consistency(std::uint64_t old_size, std::uint64_t size,
                              const HashReader& hashes) {
  const Path path = path_to_old_edge(old_size, size);
  MerkleProof proof;
  // A path that ends at the whole old tree starts from the old root, which the verifier has.
  if (path.last.begin != 0) proof.push_back(hash_of(path.last, hashes));
  for (const Range sibling : path.siblings) proof.push_back(hash_of(sibling, hashes));
  return proof;
}

bool verify_inclusion(const TreeHead& head, Position index, const Hash& leaf,
                      const MerkleProof& proof) {
  if (index >= head.size) return false;
  const Path path = path_to_leaf(index, head.size);
  if (proof.size() != path.siblings.size()) return false;
  Hash hash = leaf;
  for (std::size_t i = 0; i < proof.size(); ++i) {
    hash = path.siblings[i].begin > index ? node_hash(hash, proof[i]) : node_hash(proof[i], hash);
  }
  return hash == head.root;
}

bool verify_consistency(const TreeHead& older, const TreeHead& newer, const MerkleProof& proof) {
  if (older.size == 0 || older.size > newer.size) return false;
  const Path path = path_to_old_edge(older.size, newer.size);
  const bool from_old_root = path.last.begin == 0;
  if (proof.size() != path.siblings.size() + (from_old_root ? 0 : 1)) return false;
  auto next = proof.begin();
  Hash old_hash = from_old_root ? older.root : *next++;
  Hash new_hash = old_hash;
  for (const Range sibling : path.siblings) {
    const Hash& hash = *next++;
    if (sibling.begin >= older.size) {
      new_hash = node_hash(new_hash, hash);
    } else {
      old_hash = node_hash(hash, old_hash);
      new_hash = node_hash(hash, new_hash);
    }
  }
  return old_hash == older.root && new_hash == newer.root;
}

TreeEdge::TreeEdge(std::uint64_t size, const HashReader& hashes) : size_(size) {
  for (Range rest{0, size}; rest.size() > 0;) {
    const Range peak{rest.begin, rest.begin + std::bit_floor(rest.size())};
    peaks_.push_back(hash_of(peak, hashes));
    rest.begin = peak.end;
  }
}

std::vector<Hash> TreeEdge::append(const Hash& leaf) {
  std::vector<Hash> completed{leaf};
  for (int merges = std::countr_one(size_++); merges > 0; --merges) {
    completed.push_back(node_hash(peaks_.back(), completed.back()));
    peaks_.pop_back();
  }
  peaks_.push_back(completed.back());
  return completed;
}

TreeHead TreeEdge::head() const {
  if (peaks_.empty()) return {0, sha256({})};
  Hash root = peaks_.back();
  for (std::size_t i = peaks_.size() - 1; i-- > 0;) root = node_hash(peaks_[i], root);
  return {size_, root};
}

std::string join_hashes(const std::vector<Hash>& hashes) {
  std::string bytes;
  for (const Hash& hash : hashes) bytes += as_bytes(hash);
  return bytes;
}

std::optional<std::vector<Hash>> split_hashes(std::string_view bytes) {
  if (bytes.size() % sizeof(Hash) != 0) return std::nullopt;
  std::vector<Hash> hashes;
  for (; !bytes.empty(); bytes.remove_prefix(sizeof(Hash))) hashes.push_back(as_array<32>(bytes));
  return hashes;
}

std::string hash_to_base64(const Hash& hash) {
  return to_base64(as_bytes(hash));
}

std::optional<Hash> hash_from_base64(std::string_view text) {
  const auto bytes = from_base64(text);
  if (!bytes || bytes->size() != sizeof(Hash)) return std::nullopt;
  return as_array<32>(*bytes);
}

}  // namespace kledger
