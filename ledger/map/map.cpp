#include "ledger/map/map.hpp"

#include <algorithm>
#include <span>

#include "ledger/base/bytes.hpp"

namespace kledger {
namespace {

using namespace std::string_view_literals;

constexpr unsigned page_height = 4;
constexpr unsigned page_width = 1U << page_height;
constexpr std::size_t step_bytes = 1 + sizeof(Hash);

Hash list_hash(const Hash& earlier, Position position) {
  return sha256({"\x04"sv, as_bytes(earlier), big_endian(position)});
}

Hash map_leaf_hash(const Hash& key, const Hash& list) {
  return sha256({"\x02"sv, as_bytes(key), as_bytes(list)});
}

Hash map_node_hash(unsigned bit, const Hash& left, const Hash& right) {
  return sha256({"\x03"sv, big_endian(bit, 1), as_bytes(left), as_bytes(right)});
}

bool bit_of(const Hash& key, unsigned bit) {
  return (key[bit / 8] >> (7 - bit % 8) & 1) != 0;
}

unsigned digit_of(const Hash& key, std::size_t depth) {
  return key[depth / 2] >> (depth % 2 == 0 ? 4 : 0) & 0xfU;
}

std::string child_name(const std::string& name, unsigned digit) {
  return name + "0123456789abcdef"[digit];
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

unsigned first_bit_of(const std::string& name) {
  return static_cast<unsigned>(name.size()) * page_height;
}

struct Extender {
  const PageReader& reader;
  PageWriter& writer;

  // `additions` are sorted, and all belong under the page called `name`.
  Hash extend(Page page, const std::string& name, std::span<const MapAddition> additions) {
    while (!additions.empty()) {
      const unsigned digit = digit_of(additions.front().key, name.size());
      const auto end = std::ranges::find_if(additions, [&](const MapAddition& addition) {
        return digit_of(addition.key, name.size()) != digit;
      });
      extend(page.change(digit), child_name(name, digit), {additions.begin(), end});
      additions = {end, additions.end()};
    }
    const auto root = page.hash_of({}, first_bit_of(name));
    if (root) writer.put_page(name, page.bytes());
    return root.value_or(Hash());
  }

  void extend(Slot& slot, const std::string& name, std::span<const MapAddition> additions) {
    if (slot.holds == Slot::Holds::page) {
      slot.value = extend(Page::load(name, reader), name, additions);
      return;
    }
    const Hash& key = additions.front().key;
    if (key == additions.back().key && (slot.holds == Slot::Holds::nothing || slot.key == key)) {
      for (const MapAddition& addition : additions) {
        slot = {Slot::Holds::leaf, key, list_hash(slot.value, addition.position)};
      }
      return;
    }
    Page below;
    if (slot.holds == Slot::Holds::leaf) below.change(digit_of(slot.key, name.size())) = slot;
    slot = {Slot::Holds::page, {}, extend(below, name, additions)};
  }
};

}  // namespace

Hash extend_map(std::vector<MapAddition> additions, const PageReader& reader, PageWriter& writer) {
  std::ranges::sort(additions);
  return Extender{reader, writer}.extend(Page::load("", reader), "", additions);
}

Hash build_map_part(const std::string& name, std::span<const MapAddition> contents,
                    PageWriter& writer) {
  struct NoPages final : PageReader {
    [[nodiscard]] std::optional<std::string_view> page(std::string_view /*name*/) const override {
      return std::nullopt;
    }
  };
  return Extender{NoPages(), writer}.extend(Page(), name, contents);
}

Hash join_map_parts(const std::string& name, const std::map<unsigned, Hash>& parts,
                    PageWriter& writer) {
  Page page;
  for (const auto& [digit, root] : parts) page.change(digit) = {Slot::Holds::page, {}, root};
  const Hash root = page.hash_of({}, first_bit_of(name)).value();
  writer.put_page(name, page.bytes());
  return root;
}

MapProof prove_lookup(const Hash& key, const PageReader& reader) {
  MapProof proof;
  for (std::string name;;) {
    Page page = Page::load(name, reader);
    Digits digits;
    for (unsigned bit = first_bit_of(name); digits.count > 1; ++bit) {
      Digits taken = digits.lower();
      Digits other = digits.upper();
      if (bit_of(key, bit)) std::swap(taken, other);
      if (page.is_empty(taken)) std::swap(taken, other);
      if (const auto sibling = page.hash_of(other, bit + 1))
        proof.path.append(big_endian(bit, 1)).append(as_bytes(*sibling));
      digits = taken;
    }
    const Slot& slot = page.slot(digits.first);
    if (slot.holds != Slot::Holds::page) {
      if (slot.key != key) proof.neighbour.append(as_bytes(slot.key)).append(as_bytes(slot.value));
      return proof;
    }
    name = child_name(name, digits.first);
  }
}

bool verify_lookup(const Hash& root, const Hash& key, const Positions& positions,
                   const MapProof& proof) {
  if (proof.path.size() % step_bytes != 0) return false;
  if (proof.neighbour.size() != (positions.empty() ? 2 * sizeof(Hash) : 0)) return false;
  Hash leaf_key = key;
  Hash list{};
  for (const Position position : positions) list = list_hash(list, position);
  if (positions.empty()) {
    leaf_key = as_array<32>(proof.neighbour);
    list = as_array<32>(std::string_view(proof.neighbour).substr(sizeof(Hash)));
    if (leaf_key == key) return false;
  }
  Hash hash = map_leaf_hash(leaf_key, list);
  for (std::size_t end = proof.path.size(); end > 0; end -= step_bytes) {
    const std::string_view step = std::string_view(proof.path).substr(end - step_bytes);
    const auto bit = static_cast<unsigned char>(step.front());
    const Hash sibling = as_array<32>(step.substr(1));
    hash = bit_of(key, bit) ? map_node_hash(bit, sibling, hash) : map_node_hash(bit, hash, sibling);
  }
  return hash == root;
}

struct EarlierMap::Rewinder {
  EarlierMap& map;
  const PageReader& now;

  [[nodiscard]] bool has_changed(const std::string& name) const {
    const auto next = map.lists_.lower_bound(name);
    return next != map.lists_.end() && next->first.starts_with(name);
  }

  // Keeps the page `name` as it was, and returns what then stood for it in the page above. Only
  // the top page exists for fewer than two keys.
  Slot rewind_page(const std::string& name) {
    Page page = Page::load(name, now);
    std::vector<Slot> held;
    for (unsigned digit = 0; digit < page_width; ++digit) {
      const std::string child = child_name(name, digit);
      if (has_changed(child)) page.change(digit) = rewind_slot(page.slot(digit), child);
      if (page.slot(digit).holds != Slot::Holds::nothing) held.push_back(page.slot(digit));
    }
    if (held.empty()) return {};
    if (!name.empty() && held.size() == 1 && held[0].holds == Slot::Holds::leaf) return held[0];
    const Hash root = *page.hash_of({}, first_bit_of(name));
    map.pages_.emplace(name, page.bytes());
    return {Slot::Holds::page, {}, root};
  }

  Slot rewind_slot(const Slot& slot, const std::string& name) {
    if (slot.holds == Slot::Holds::page) return rewind_page(name);
    const auto list = map.lists_.find(to_hex(as_bytes(slot.key)));
    if (slot.holds == Slot::Holds::nothing || list == map.lists_.end()) return slot;
    return list->second ? Slot{Slot::Holds::leaf, slot.key, *list->second} : Slot();
  }
};

void EarlierMap::restore(const Hash& key, const Positions& positions) {
  std::optional<Hash> list;
  for (const Position position : positions) list = list_hash(list.value_or(Hash()), position);
  lists_.emplace(to_hex(as_bytes(key)), list);
}

bool EarlierMap::has_restored(const Hash& key) const {
  return lists_.contains(to_hex(as_bytes(key)));
}

std::optional<std::string_view> EarlierMap::page(const std::string& name, const PageReader& now) {
  Rewinder rewinder{*this, now};
  if (!pages_.contains(name) && rewinder.has_changed(name)) rewinder.rewind_page(name);
  const auto derived = pages_.find(name);
  return derived == pages_.end() ? now.page(name) : derived->second;
}

}  // namespace kledger
