#include "ledger/index/mapped_lists.hpp"

#include <algorithm>

#include "ledger/base/bytes.hpp"

namespace kledger {
namespace {

// With their pages, these take about 100 MB.
constexpr std::size_t most_held = 400'000;

constexpr std::size_t bits_for_stored_keys = 1 << 25;

std::size_t bit_for(const std::string& key) {
  return std::hash<std::string>()(key) % bits_for_stored_keys;
}

using Unwritten = std::vector<std::pair<std::string, std::string_view>>;

void put_all(Transaction& transaction, Table table, Unwritten rows) {
  std::ranges::sort(rows, {}, &Unwritten::value_type::first);
  const bool is_empty = transaction.count(table) == 0;
  for (const auto& [key, value] : rows)
    is_empty ? transaction.append(table, key, value) : transaction.put(table, key, value);
}

}  // namespace

Positions scan_positions(const Transaction& rows, Table table, const std::string& key,
                         Position from, std::size_t most) {
  Positions positions;
  rows.scan(table, key + big_endian(from), [&](std::string_view row, std::string_view /*nothing*/) {
    if (!row.starts_with(key)) return false;
    positions.push_back(from_big_endian(row.substr(key.size())));
    return positions.size() < most;
  });
  return positions;
}

std::optional<std::string_view> MappedLists::Stored::page(std::string_view name) const {
  if (name.empty()) return rows.find(tables::pages, page_key(name));
  return rows.get(tables::pages, page_key(name));
}

void MappedLists::start_at(const Hash& root, std::uint64_t size) {
  stored_map_ = CheckedMap(stored_, root_ = root);
  stored_size_ = sealed_size_ = size;
  held_.clear();
  unsealed_.clear();
  unwritten_from_ = UINT64_MAX;
  unwritten_pages_.clear();
  stored_bits_ = size == 0 ? std::optional(std::vector<bool>()) : std::nullopt;
}

bool MappedLists::may_be_stored(const std::string& key) const {
  return !stored_bits_ || (!stored_bits_->empty() && (*stored_bits_)[bit_for(key)]);
}

Positions MappedLists::stored_under(const std::string& key) const {
  Positions listed = scan_positions(stored_.rows, stored_.table, key);
  std::erase_if(listed, [this](Position position) { return position >= stored_size_; });
  return listed;
}

Positions MappedLists::with_held(Positions stored, const std::string& key) const {
  const auto count = std::ssize(stored);
  for (auto [next, end] = held_.equal_range(key); next != end; ++next)
    stored.push_back(next->second);
  std::sort(stored.begin() + count, stored.end());
  return stored;
}

Positions MappedLists::lookup(const std::string& key, const Hash& hash) {
  if (!may_be_stored(key)) return with_held({}, key);
  return with_held(stored_map_.lookup(hash, [&] { return stored_under(key); }), key);
}

Positions MappedLists::lookup_unchecked(const std::string& key) const {
  return with_held(may_be_stored(key) ? stored_under(key) : Positions(), key);
}

void MappedLists::add(const std::string& key, const Hash& hash, Position position) {
  held_.emplace(key, position);
  unwritten_from_ = std::min(unwritten_from_, position);
  unsealed_.push_back({hash, position});
}

void MappedLists::seal(std::uint64_t size) {
  if (!unsealed_.empty()) root_ = extend_map(root_, std::exchange(unsealed_, {}), *this, *this);
  sealed_size_ = size;
  if (held_.size() >= most_held) written();
}

const Transaction& MappedLists::written() {
  Transaction& rows = stored_.rows;
  if (const Position from = std::exchange(unwritten_from_, UINT64_MAX); from != UINT64_MAX) {
    Unwritten listed;
    for (const auto& [key, position] : held_) {
      if (position >= from) listed.emplace_back(key + big_endian(position), "");
    }
    put_all(rows, stored_.table, std::move(listed));
  }
  if (unwritten_pages_.empty()) return rows;
  put_all(rows, tables::pages, Unwritten(unwritten_pages_.begin(), unwritten_pages_.end()));
  unwritten_pages_.clear();
  stored_map_ = CheckedMap(stored_, root_);
  stored_size_ = sealed_size_;
  if (stored_bits_) {
    stored_bits_->resize(bits_for_stored_keys);
    for (const auto& [key, position] : held_) (*stored_bits_)[bit_for(key)] = true;
  }
  std::erase_if(held_, [this](const auto& row) { return row.second < stored_size_; });
  return rows;
}

std::optional<std::string_view> MappedLists::page(std::string_view name) const {
  const auto held = unwritten_pages_.find(stored_.page_key(name));
  return held == unwritten_pages_.end() ? stored_.page(name) : held->second;
}

void MappedLists::put_page(std::string_view name, std::string_view page) {
  unwritten_pages_[stored_.page_key(name)] = page;
}

}  // namespace kledger
