#pragma once

#include <functional>
#include <memory>
#include <unordered_map>

#include "ledger/map/map.hpp"

namespace kledger {

namespace map_page {
class Page;
}

/// A map whose pages are believed only as far as they hash to `root`. For any other page its
/// functions throw the reader's damage().
class CheckedMap {
 public:
  CheckedMap(const PageReader& reader, const Hash& root) : reader_(&reader), root_(root) {}

  /// Returns exactly the positions under `key`. The map holds only their hash, so for a key that is
  /// present it calls `read` for them.
  Positions lookup(const Hash& key, const std::function<Positions()>& read);

  /// Checks every page that holds a key whose hex digits start with `name`.
  void check_pages_under(const std::string& name) { check_part("", root_, name); }

 private:
  std::shared_ptr<const map_page::Page> load(const std::string& name, const Hash& root);
  void check_part(const std::string& name, const Hash& root, const std::string& wanted);

  const PageReader* reader_;
  Hash root_;
  std::unordered_map<std::string, std::shared_ptr<const map_page::Page>> pages_;
};

}  // namespace kledger
