#pragma once

// A map as small text files, each named by its SHA-256, so that a web server can hold it. A file
// has the part of the map whose keys start with some hex digits, in one of two forms:
//
//   <key> <position> <position>...     a line for each key, if there are few
//   <digit> <file> <root>              otherwise a line for each next digit that any key has
//
// A change to one key changes one file at each depth, and no other.

#include <functional>

#include "kledger/digest.hpp"
#include "ledger/map/map.hpp"

namespace kledger {

/// A part of a map: the file that holds it, and its root.
struct MapPart {
  Digest file;
  Hash root;
};

using MapFileSink = std::function<void(const Digest& name, const std::string& bytes)>;

/// Gives `sink` every file of the map with `contents`, which must not be empty.
MapPart write_map_files(std::vector<MapAddition> contents, const MapFileSink& sink);

/// The files that a file of a map names. Damaged lines name none.
std::vector<Digest> map_files_below(std::string_view bytes);

/// Reads a map from its files as they are needed. Each must have the hash and the root that its
/// parent gave, so all answers are of the map with the top's root. Throws `FILE_DAMAGED` otherwise.
class MapFiles final : public PageReader {
 public:
  using Source = std::function<std::string(const Digest& name)>;

  MapFiles(const MapPart& top, Source source) : source_(std::move(source)), unread_{{"", top}} {}

  [[nodiscard]] Positions positions_under(const Hash& key) const;
  [[nodiscard]] std::vector<Hash> keys_starting_with(std::string_view hex, std::size_t most) const;
  [[nodiscard]] std::optional<std::string_view> page(std::string_view name) const override;

 private:
  struct KeptPages final : PageWriter {
    std::map<std::string, std::string, std::less<>> by_name;

    void put_page(std::string_view name, std::string_view page) override {
      by_name.emplace(name, page);
    }
  };

  void read_part(const std::string& name) const;
  void read_path_to(std::string_view hex) const;

  Source source_;
  mutable std::map<std::string, MapPart, std::less<>> unread_;  // by the digits that lead to each
  mutable KeptPages pages_;
  mutable std::map<Hash, Positions> lists_;
};

}  // namespace kledger
