#pragma once

// Where everything is in a ledger's tree of files (C2SP tlog-tiles, plus the records):
//
//   checkpoint
//   tile/<L>/<N>[.p/<W>]         up to 256 hashes of subtrees of 256^L entries
//   tile/entries/<N>[.p/<W>]     up to 256 entries, each behind a 16-bit length
//   records/<N>/<hex>.json|bin   under the bundle of the record's first entry
//   content/<N>/<hex>.<index>.bin  bytes that can be erased; in git, on a branch of their own

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kledger/digest.hpp"
#include "ledger/log/merkle.hpp"
#include "ledger/manifest/kind.hpp"

namespace kledger {

constexpr unsigned tile_height = 8;
constexpr unsigned tile_width = 1U << tile_height;

constexpr std::string_view checkpoint_path = "checkpoint";
constexpr std::string_view attributes_path = ".gitattributes";
constexpr std::string_view attributes_content = "* -text\n";

/// A repository in format 2 explains itself. No audit reads this file.
constexpr std::string_view readme_path = "README.md";
std::string readme_of(std::string_view origin);

/// A tile of hashes, or a bundle of entries.
struct Tile {
  unsigned level = 0;
  std::uint64_t n = 0;
  unsigned width = tile_width;
  bool of_entries = false;

  /// Tile `n` of `level` as it is in a tree of `size`. Its width is 0 if it has not begun.
  static Tile in_tree(std::uint64_t size, unsigned level, std::uint64_t n);

  /// Accepts only what path() writes.
  static std::optional<Tile> parse(std::string_view path);

  [[nodiscard]] std::string path() const;
  [[nodiscard]] bool is_partial() const { return width < tile_width; }
  [[nodiscard]] std::uint64_t first() const { return n * tile_width; }
  [[nodiscard]] Tile full() const { return {level, n, tile_width, of_entries}; }
  [[nodiscard]] Tile bundle() const { return {0, n, width, true}; }
};

/// The tiles of hashes that a tree of `size` has and one of `old_size` has not.
std::vector<Tile> new_tiles(std::uint64_t old_size, std::uint64_t size);

/// The entries of a bundle. Throws `TRUNCATED`.
std::vector<std::string_view> split_bundle(std::string_view bundle);

std::string records_folder(std::uint64_t bundle);
std::string record_path(Position first_entry, const Digest& digest, Kind kind);

constexpr std::string_view content_prefix = "content/";

/// Bytes of which the log holds only the digest and the size, so that they can be erased: an
/// artifact, a note's body or an attachment. Two owners of the same bytes each have their own file.
struct Content {
  Digest digest;
  std::uint64_t size = 0;
  Position owner = 0;  ///< The entry of the note, or the first of the artifact.

  [[nodiscard]] std::string path() const;
  [[nodiscard]] bool is(std::string_view bytes) const {
    return bytes.size() == size && Digest::of(bytes) == digest;
  }

  static std::string folder(std::uint64_t bundle);
  /// The owner that what may be such a path names.
  static std::optional<Position> owner_in(std::string_view path);
};

/// The digest in the name of what may be the file of a record, or of content.
std::optional<Digest> digest_in_path(std::string_view path);

}  // namespace kledger
