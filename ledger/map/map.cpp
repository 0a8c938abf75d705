#include "ledger/map/map.hpp"

#include <algorithm>
#include <span>

#include "ledger/base/bytes.hpp"
#include "ledger/base/errors.hpp"
#include "ledger/base/pipeline.hpp"
#include "ledger/map/page.hpp"

namespace kledger {
namespace {

using namespace map_page;

// Fewer are not worth waking another core for.
constexpr std::size_t many_additions = 8192;

struct Extender {
  const PageReader& reader;
  PageWriter& writer;

  // `additions` are sorted, and all belong under the page called `name`.
  Hash extend(Page page, const std::string& name, Additions additions) {
    for_each_digit(name, additions, [&](unsigned digit, Additions some) {
      extend(page.change(digit), child_name(name, digit), some);
    });
    const auto root = page.hash_of({}, first_bit_of(name));
    if (root) writer.put_page(name, page.bytes());
    return root.value_or(Hash());
  }

  void extend(Slot& slot, const std::string& name, Additions additions) {
    if (slot.holds == Slot::Holds::page) {
      slot.value = extend(Page::load(name, reader, slot.value), name, additions);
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

// One core's use of the pages. What it writes waits, since a write could move what others read.
struct SharedPages final : PageReader, PageWriter {
  SharedPages(const PageReader& all, std::mutex& its_mutex) : reader(all), mutex(its_mutex) {}

  [[nodiscard]] std::optional<std::string_view> page(std::string_view name) const override {
    const std::scoped_lock lock(mutex);
    return reader.page(name);
  }
  [[nodiscard]] Error damage(std::string_view sign) const override { return reader.damage(sign); }
  void put_page(std::string_view name, std::string_view page) override {
    changed.emplace_back(name, page);
  }

  const PageReader& reader;
  std::mutex& mutex;
  std::vector<std::pair<std::string, std::string>> changed;
};

// The parts under the top page's digits share no page.
void extend_below_top(Page& top, Additions additions, const PageReader& reader,
                      PageWriter& writer) {
  std::mutex mutex;
  std::deque<SharedPages> parts;
  Pipeline<bool> extending([](bool /*done*/) {});
  for_each_digit("", additions, [&](unsigned digit, Additions some) {
    extending.add(
        [&slot = top.change(digit), &pages = parts.emplace_back(reader, mutex), digit, some] {
          return Extender{pages, pages}.extend(slot, child_name("", digit), some), true;
        });
  });
  extending.finish();
  for (const SharedPages& part : parts) {
    for (const auto& [name, page] : part.changed) writer.put_page(name, page);
  }
}

}  // namespace

Error PageReader::damage(std::string_view sign) const {
  return refused(code::index_mismatch, "{}", sign);
}

Hash extend_map(const Hash& root, std::vector<MapAddition> additions, const PageReader& reader,
                PageWriter& writer) {
  std::ranges::sort(additions);
  Page top = Page::load("", reader, root);
  if (additions.size() < many_additions) return Extender{reader, writer}.extend(top, "", additions);
  extend_below_top(top, additions, reader, writer);
  return Extender{reader, writer}.extend(top, "", {});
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

unsigned PageProof::digit_below(const Hash& key) const {
  return digit_of(key, below.size());
}

PageProof PageProof::go_on(unsigned digit, const PageReader& reader) const {
  Page page = Page::load(below, reader, root_below);
  PageProof proof;
  Digits digits;
  for (unsigned bit = first_bit_of(below); digits.count > 1; ++bit) {
    Digits taken = digits.lower();
    Digits other = digits.upper();
    if ((digit & taken.count) != 0) std::swap(taken, other);
    if (page.is_empty(taken)) std::swap(taken, other);
    if (const auto sibling = page.hash_of(other, bit + 1))
      proof.path.append(big_endian(bit, 1)).append(as_bytes(*sibling));
    digits = taken;
  }
  if (const Slot& slot = page.slot(digits.first); slot.holds == Slot::Holds::page) {
    proof.below = child_name(below, digits.first);
    proof.root_below = slot.value;
  } else {
    proof.leaf.append(as_bytes(slot.key)).append(as_bytes(slot.value));
  }
  return proof;
}

std::string leaf_of(const Hash& key, const Positions& positions) {
  return std::string(as_bytes(key)).append(as_bytes(list_hash(positions)));
}

bool verify_lookup(const Hash& root, const Hash& key, const Positions& positions,
                   const MapProof& proof) {
  if (proof.path.size() % step_bytes != 0) return false;
  if (proof.neighbour.size() != (positions.empty() ? 2 * sizeof(Hash) : 0)) return false;
  Hash leaf_key = key;
  Hash list = list_hash(positions);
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
  lists_.emplace(to_hex(as_bytes(key)),
                 positions.empty() ? std::nullopt : std::optional(list_hash(positions)));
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
