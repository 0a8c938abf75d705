#include "ledger/index/page_guard.hpp"

#include <algorithm>

#include <unistd.h>

#include "ledger/index/database.hpp"

namespace kledger {
namespace {

constexpr std::size_t no_page = SIZE_MAX;
constexpr unsigned deepest_tree = 32;

struct LmdbPageHeader {
  static constexpr std::uint16_t branch = 1;
  static constexpr std::uint16_t leaf = 2;

  std::size_t number;
  std::uint16_t unused, flags, end_of_offsets, start_of_nodes;
};

// In a branch, the first three make up the child's number. In a leaf, two make the data's size.
struct LmdbNodeHeader {
  static constexpr std::uint16_t data_is_elsewhere = 1;
  static constexpr std::uint16_t data_is_a_table = 2;

  std::uint16_t low, high, flags, key_bytes;
};

struct LmdbTree {
  std::uint32_t page_bytes;
  std::uint16_t flags, depth;
  std::size_t branches, leaves, overflows, rows, root;
};

struct LmdbMeta {
  LmdbPageHeader header;
  std::uint32_t magic, version;
  std::size_t address, map_bytes;
  LmdbTree free_pages, tables;
};

template <class Layout>
Layout laid_out_at(std::string_view bytes, std::size_t offset) {
  Layout layout{};
  bytes.copy(reinterpret_cast<char*>(&layout), sizeof layout, offset);
  return layout;
}

}  // namespace

PageGuard::PageGuard(const Database& database, int file, std::size_t page_bytes,
                     std::size_t transaction)
    : database_(database), file_(file), page_bytes_(page_bytes) {
  LmdbMeta meta{};
  const auto offset = static_cast<off_t>((transaction - 1) % 2 * page_bytes);
  require(::pread(file, &meta, sizeof meta, offset) == sizeof meta && meta.tables.flags == 0);
  check_tree(meta.free_pages.root, 0);
  read(meta.tables.root, last_read_);
  for (const Node& table : last_read_.nodes) {
    const auto tree = laid_out_at<LmdbTree>(table.data, 0);
    require(table.data.size() == sizeof tree && tree.flags == 0);
    roots_.emplace(table.key, tree.root);
  }
}

void PageGuard::check_path(std::size_t table, std::string_view key) {
  const auto root = roots_.find(std::to_string(table));
  require(root != roots_.end());
  PageNumber number = root->second;
  for (unsigned depth = 0; number != no_page && !leaves_.contains(number); ++depth) {
    require(depth < deepest_tree);
    auto branch = branches_.find(number);
    if (branch == branches_.end()) {
      read(number, last_read_);
      if (last_read_.is_leaf) return leaves_.insert(number), void();
      // Only among sorted keys does this search end where LMDB's does.
      require(std::ranges::is_sorted(last_read_.nodes, {}, &Node::key));
      branch = branches_.emplace(number, std::exchange(last_read_, {})).first;
    }
    const std::vector<Node>& nodes = branch->second.nodes;
    number =
        std::prev(std::ranges::upper_bound(nodes.begin() + 1, nodes.end(), key, {}, &Node::key))
            ->child;
  }
}

void PageGuard::check_tree(PageNumber root, unsigned depth) const {
  if (root == no_page) return;
  require(depth < deepest_tree);
  Page page;
  read(root, page);
  if (page.is_leaf) return;
  for (const Node& node : page.nodes) check_tree(node.child, depth + 1);
}

// A sound page's nodes lie within it, and fill just the room that its header gives them.
void PageGuard::read(PageNumber number, Page& page) const {
  page.bytes.resize(page_bytes_);
  page.nodes.clear();
  require(::pread(file_, page.bytes.data(), page_bytes_,
                  static_cast<off_t>(number * page_bytes_)) == static_cast<ssize_t>(page_bytes_));
  const std::string_view bytes = page.bytes;
  const auto header = laid_out_at<LmdbPageHeader>(bytes, 0);
  page.is_leaf = header.flags == LmdbPageHeader::leaf;
  require(header.number == number && (page.is_leaf || header.flags == LmdbPageHeader::branch) &&
          header.end_of_offsets > sizeof header && header.end_of_offsets % 2 == 0 &&
          header.end_of_offsets <= header.start_of_nodes && header.start_of_nodes <= page_bytes_);
  std::size_t filled = 0;
  for (std::size_t at = sizeof header; at < header.end_of_offsets; at += sizeof(std::uint16_t)) {
    const std::size_t start = laid_out_at<std::uint16_t>(bytes, at);
    require(start >= header.start_of_nodes && start + sizeof(LmdbNodeHeader) <= page_bytes_);
    const auto node = laid_out_at<LmdbNodeHeader>(bytes, start);
    const std::size_t value = node.low | std::size_t{node.high} << 16;
    const bool is_elsewhere = node.flags == LmdbNodeHeader::data_is_elsewhere;
    const std::size_t data_bytes = !page.is_leaf ? 0 : is_elsewhere ? sizeof(PageNumber) : value;
    const std::size_t size = sizeof node + node.key_bytes + data_bytes;
    require(start + size <= page_bytes_ &&
            (!page.is_leaf || node.flags <= LmdbNodeHeader::data_is_a_table));
    const std::string_view key = bytes.substr(start + sizeof node, node.key_bytes);

    page.nodes.push_back({key, bytes.substr(start + size - data_bytes, data_bytes),
                          value | std::size_t{node.flags} << 32});
    filled += size + size % 2;
  }
  require(filled == page_bytes_ - header.start_of_nodes);
}

void PageGuard::require(bool holds) const {
  if (!holds) throw database_.damaged("a page's header or pointers are wrong");
}

}  // namespace kledger
