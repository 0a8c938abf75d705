#include "ledger/map/map_files.hpp"

#include <algorithm>

#include "ledger/base/bytes.hpp"
#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/map/page.hpp"

namespace kledger {
namespace {

// A file then has at most 18 KB, and a lookup among a million keys reads four.
constexpr std::size_t most_positions_in_file = 256;

constexpr std::string_view hex_digits = "0123456789abcdef";
constexpr std::size_t deepest_file = 2 * sizeof(Hash) - 1;

std::string hex_of(const Hash& hash) {
  return to_hex(as_bytes(hash));
}

struct DiscardedPages final : PageWriter {
  void put_page(std::string_view /*name*/, std::string_view /*page*/) override {}
};

std::string key_lines(std::span<const MapAddition> contents) {
  std::string lines;
  for (std::size_t i = 0; i < contents.size(); ++i) {
    const bool starts_key = i == 0 || contents[i].key != contents[i - 1].key;
    if (starts_key) lines += (i == 0 ? "" : "\n") + hex_of(contents[i].key);
    lines += ' ' + std::to_string(contents[i].position);
  }
  return lines + '\n';
}

MapPart write_part(const std::string& name, std::span<const MapAddition> contents,
                   const MapFileSink& sink) {
  DiscardedPages pages;
  const auto finish = [&sink](const std::string& bytes, const Hash& root) {
    const MapPart part{Digest::of(bytes), root};
    sink(part.file, bytes);
    return part;
  };
  if (contents.size() <= most_positions_in_file || contents.front().key == contents.back().key)
    return finish(key_lines(contents), build_map_part(name, contents, pages));

  std::string lines;
  std::map<unsigned, Hash> roots;
  map_page::for_each_digit(name, contents, [&](unsigned digit, map_page::Additions some) {
    const MapPart part = write_part(map_page::child_name(name, digit), some, sink);
    lines += fmt::format("{:x} {} {}\n", digit, part.file.hex(), hex_of(part.root));
    roots[digit] = part.root;
  });
  return finish(lines, join_map_parts(name, roots, pages));
}

// What a file says. It skips what it cannot read, since that shows in the root.
struct MapFile {
  std::map<unsigned, MapPart> parts;
  std::vector<MapAddition> contents;

  explicit MapFile(std::string_view bytes) {
    for (const std::string_view line : split(bytes, '\n')) {
      const auto fields = split(line, ' ');
      if (const auto key = Digest::from_hex(fields.front())) {
        for (const std::string_view field : std::span(fields).subspan(1)) {
          if (const auto position = parse_decimal(field))
            contents.push_back({key->bytes(), *position});
        }
      } else if (fields.size() == 3 && fields[0].size() == 1 && all_hex(fields[0])) {
        const auto file = Digest::from_hex(fields[1]);
        const auto root = Digest::from_hex(fields[2]);
        if (file && root)
          parts[static_cast<unsigned>(hex_digits.find(fields[0]))] = {*file, root->bytes()};
      }
    }
  }

  // Returns the root, unless this cannot be the part called `name`.
  std::optional<Hash> write_pages(const std::string& name, PageWriter& pages) const {
    if (parts.empty() == contents.empty() || name.size() > deepest_file) return std::nullopt;
    if (contents.empty()) {
      std::map<unsigned, Hash> roots;
      for (const auto& [digit, part] : parts) roots[digit] = part.root;
      return join_map_parts(name, roots, pages);
    }
    if (!std::ranges::is_sorted(contents) || !hex_of(contents.front().key).starts_with(name) ||
        !hex_of(contents.back().key).starts_with(name))
      return std::nullopt;
    return build_map_part(name, contents, pages);
  }
};

}  // namespace

MapPart write_map_files(std::vector<MapAddition> contents, const MapFileSink& sink) {
  std::ranges::sort(contents);
  return write_part("", contents, sink);
}

std::vector<Digest> map_files_below(std::string_view bytes) {
  std::vector<Digest> files;
  for (const auto& [digit, part] : MapFile(bytes).parts) files.push_back(part.file);
  return files;
}

void MapFiles::read_part(const std::string& name) const {
  const MapPart part = unread_.at(name);
  const std::string bytes = source_(part.file);
  const MapFile file(bytes);
  KeptPages pages;
  if (Digest::of(bytes) != part.file || file.write_pages(name, pages) != part.root)
    throw uncheckable(code::file_damaged, "the map's file {} is damaged", part.file.hex());
  unread_.erase(name);
  pages_.by_name.merge(pages.by_name);
  for (const auto& [digit, below] : file.parts) unread_[name + hex_digits[digit]] = below;
  for (const auto& [key, position] : file.contents) lists_[key].push_back(position);
}

void MapFiles::read_path_to(std::string_view hex) const {
  for (std::size_t depth = 0; depth <= hex.size(); ++depth) {
    if (unread_.contains(hex.substr(0, depth))) read_part(std::string(hex.substr(0, depth)));
  }
}

Positions MapFiles::positions_under(const Hash& key) const {
  read_path_to(hex_of(key));
  const auto found = lists_.find(key);
  return found == lists_.end() ? Positions() : found->second;
}

std::vector<Hash> MapFiles::keys_starting_with(std::string_view hex, std::size_t most) const {
  read_path_to(hex);
  for (auto below = unread_.lower_bound(hex);
       below != unread_.end() && below->first.starts_with(hex); below = unread_.lower_bound(hex))
    read_part(std::string(below->first));
  std::string lowest(hex);
  lowest.resize(2 * sizeof(Hash), '0');
  std::vector<Hash> keys;
  for (auto list = lists_.lower_bound(Digest::from_hex(lowest).value_or(Digest()).bytes());
       list != lists_.end() && keys.size() < most && hex_of(list->first).starts_with(hex); ++list)
    keys.push_back(list->first);
  return keys;
}

std::optional<std::string_view> MapFiles::page(std::string_view name) const {
  read_path_to(name);
  const auto found = pages_.by_name.find(name);
  if (found == pages_.by_name.end()) return std::nullopt;
  return found->second;
}

}  // namespace kledger
