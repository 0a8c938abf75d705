#include "ledger/map/checked_map.hpp"

#include "ledger/map/page.hpp"

namespace kledger {
namespace {

constexpr std::size_t deepest_top = 3;
constexpr std::size_t most_pages_kept = 6000;  // They take 8 MB.

}  // namespace

std::shared_ptr<const map_page::Page> CheckedMap::load(const std::string& name, const Hash& root) {
  // The top levels stay. So do the latest pages below, since a key is often asked for twice.
  if (const auto kept = pages_.find(name); kept != pages_.end()) return kept->second;
  auto page = std::make_shared<const map_page::Page>(map_page::Page::load(name, *reader_, root));
  if (pages_.size() >= most_pages_kept)
    std::erase_if(pages_, [](const auto& kept) { return kept.first.size() > deepest_top; });
  pages_.emplace(name, page);
  return page;
}

Positions CheckedMap::lookup(const Hash& key, const std::function<Positions()>& read) {
  using map_page::Slot;
  Slot slot{Slot::Holds::page, {}, root_};
  for (std::string name; slot.holds == Slot::Holds::page;) {
    const unsigned digit = map_page::digit_of(key, name.size());
    slot = load(name, slot.value)->slot(digit);
    name = map_page::child_name(name, digit);
  }
  if (slot.holds == Slot::Holds::nothing || slot.key != key) return {};
  Positions positions = read();
  if (map_page::list_hash(positions) != slot.value)
    throw reader_->damage("a list is not the one that the map holds");
  return positions;
}

void CheckedMap::check_part(const std::string& name, const Hash& root, const std::string& wanted) {
  const auto page = load(name, root);
  for (unsigned digit = 0; digit < map_page::page_width; ++digit) {
    const std::string child = map_page::child_name(name, digit);
    const map_page::Slot& slot = page->slot(digit);
    if (slot.holds == map_page::Slot::Holds::page &&
        (wanted.starts_with(child) || child.starts_with(wanted)))
      check_part(child, slot.value, wanted);
  }
}

}  // namespace kledger
