#pragma once

// Four levels of the trie, as they are stored and hashed. Only this folder uses it.

#include <algorithm>
#include <array>

#include "ledger/base/bytes.hpp"
#include "ledger/map/map.hpp"

namespace kledger::map_page {

constexpr unsigned page_height = 4;
constexpr unsigned page_width = 1U << page_height;
constexpr std::size_t step_bytes = 1 + sizeof(Hash);

inline Hash list_hash(const Hash& earlier, Position position) {
  return sha256({"\x04", as_bytes(earlier), big_endian(position)});
}

inline Hash list_hash(const Positions& positions) {
  Hash list{};
  for (const Position position : positions) list = list_hash(list, position);
  return list;
}

inline Hash map_leaf_hash(const Hash& key, const Hash& list) {
  return sha256({"\x02", as_bytes(key), as_bytes(list)});
}

inline Hash map_node_hash(unsigned bit, const Hash& left, const Hash& right) {
  return sha256({"\x03", big_endian(bit, 1), as_bytes(left), as_bytes(right)});
}

inline bool bit_of(const Hash& key, unsigned bit) {
  return (key[bit / 8] >> (7 - bit % 8) & 1) != 0;
}

inline unsigned digit_of(const Hash& key, std::size_t depth) {
  return key[depth / 2] >> (depth % 2 == 0 ? 4 : 0) & 0xfU;
}

inline std::string child_name(const std::string& name, unsigned digit) {
  return name + "0123456789abcdef"[digit];
}

inline unsigned first_bit_of(const std::string& name) {
  return static_cast<unsigned>(name.size()) * page_height;
}

using Additions = std::span<const MapAddition>;

// Visits the part of `sorted` under each digit of the page `name` that has any.
void for_each_digit(const std::string& name, Additions sorted, const auto& visit) {
  while (!sorted.empty()) {
    const unsigned digit = digit_of(sorted.front().key, name.size());
    const auto end = std::ranges::find_if(sorted, [&](const MapAddition& addition) {
      return digit_of(addition.key, name.size()) != digit;
    });
    visit(digit, Additions(sorted.begin(), end));
    sorted = {end, sorted.end()};
  }
}

// What lies under one digit of a page: nothing, one key, or a further page.
struct Slot {
  enum class Holds : char { nothing, leaf, page };

  Holds holds = Holds::nothing;
  Hash key{};    // of a leaf
  Hash value{};  // a leaf's list hash, or a page's root
};

// A run of a page's slots: by default, all.
struct Digits {
  unsigned first = 0;
  unsigned count = page_width;

  [[nodiscard]] Digits lower() const { return {first, count / 2}; }
  [[nodiscard]] Digits upper() const { return {first + count / 2, count / 2}; }
};

class Page {
 public:
  static Page load(const std::string& name, const PageReader& reader) {
    Page page;
    const auto stored = reader.page(name);
    if (!stored && name.empty()) return page;
    ByteReader bytes(stored.value_or(""));
    for (Slot& slot : page.slots_) {
      slot.holds = static_cast<Slot::Holds>(bytes.number(1));
      if (slot.holds == Slot::Holds::leaf) slot.key = as_array<32>(bytes.take(32));
      if (slot.holds != Slot::Holds::nothing) slot.value = as_array<32>(bytes.take(32));
    }
    for (auto& quarter : page.quarters_) {
      if (bytes.number(1) != 0) quarter = as_array<32>(bytes.take(32));
    }
    return page;
  }

  // A page that hashes to what its parent holds is that parent's own, and no older one.
  static Page load(const std::string& name, const PageReader& reader, const Hash& root) {
    Page page = load(name, reader);
    if (page.hash_of({}, first_bit_of(name)).value_or(Hash()) != root)
      throw reader.damage("a page of the map does not hash to its root");
    return page;
  }

  [[nodiscard]] std::string bytes() const {
    std::string out;
    out.reserve(2 * page_width * step_bytes);
    for (const Slot& slot : slots_) {
      out += static_cast<char>(slot.holds);
      if (slot.holds == Slot::Holds::leaf) out += as_bytes(slot.key);
      if (slot.holds != Slot::Holds::nothing) out += as_bytes(slot.value);
    }
    for (const auto& quarter : quarters_) {
      out += static_cast<char>(quarter.has_value());
      if (quarter) out += as_bytes(*quarter);
    }
    return out;
  }

  [[nodiscard]] const Slot& slot(unsigned digit) const { return slots_[digit]; }

  Slot& change(unsigned digit) {
    quarters_[digit / quarter_width].reset();
    return slots_[digit];
  }

  [[nodiscard]] bool is_empty(Digits digits) const {
    return std::ranges::all_of(std::span(slots_).subspan(digits.first, digits.count),
                               [](const Slot& slot) { return slot.holds == Slot::Holds::nothing; });
  }

  // The hash of what lies under `digits`, whose halves are told apart by `bit`.
  std::optional<Hash> hash_of(Digits digits, unsigned bit) {
    if (digits.count == 1) {
      const Slot& slot = slots_[digits.first];
      if (slot.holds == Slot::Holds::nothing) return std::nullopt;
      return slot.holds == Slot::Holds::leaf ? map_leaf_hash(slot.key, slot.value) : slot.value;
    }
    std::optional<Hash>& quarter = quarters_[digits.first / quarter_width];
    if (digits.count == quarter_width && quarter) return quarter;
    const auto left = hash_of(digits.lower(), bit + 1);
    const auto right = hash_of(digits.upper(), bit + 1);
    if (!left || !right) return left ? left : right;
    const Hash node = map_node_hash(bit, *left, *right);
    if (digits.count == quarter_width) quarter = node;
    return node;
  }

 private:
  static constexpr unsigned quarter_width = page_width / 4;

  std::array<Slot, page_width> slots_;
  // Kept so that a change to one slot, or a proof through it, hashes a quarter of the page.
  std::array<std::optional<Hash>, 4> quarters_;
};

}  // namespace kledger::map_page
