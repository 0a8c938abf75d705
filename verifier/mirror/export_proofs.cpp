#include "verifier/mirror/export_proofs.hpp"

#include <fcntl.h>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/index/static_log.hpp"
#include "ledger/system/log.hpp"
#include "verifier/mirror/copy_pages.hpp"

namespace kledger {
namespace {

// The page asks for a list's statements by these same numbers: see static-copy.js.
constexpr std::size_t fewest_in_a_long_list = 5;
constexpr std::size_t statements_in_a_file = 128;

// Visits each file that holds statements of a list, as it was when the log had `size` entries.
void visit_list_files(
    const Hash& key, std::span<const Position> list, std::uint64_t size,
    const std::function<void(const std::string&, std::span<const Position>)>& visit) {
  list = {list.begin(), std::ranges::lower_bound(list, size)};
  if (list.size() < fewest_in_a_long_list) return;
  while (!list.empty()) {
    const auto part = list.first(std::min(list.size(), statements_in_a_file));
    const Digest name = Digest::of(fmt::format("{} {}", Digest(key).hex(), part.back()));
    visit(fmt::format("{}/lists/{}", MapTops::folder, name.hex()), part);
    list = list.subspan(part.size());
  }
}

std::vector<MapAddition> digests_before(std::uint64_t size, const Snapshot& log) {
  std::vector<MapAddition> digests;
  log.scan_records(0, [&](Position first, const Digest& digest, const Facts& /*facts*/) {
    if (first < size) digests.push_back({digest.bytes(), first});
    return first < size;
  });
  return digests;
}

}  // namespace

void write_in_place(const Path& target, std::string_view bytes) {
  make_folders(target.parent_path());
  Descriptor::open(target, O_WRONLY | O_CREAT | O_TRUNC).write_all(bytes, target);
}

bool ProofExport::is_kept_in(const Path& folder) {
  return is_present(folder / MapTops::folder / "root");
}

void ProofExport::put(const std::string& path, std::string_view bytes) {
  needed_.insert(path);
  progress_.show(needed_.size());
  const Path target = folder_ / path;
  if (read_file_if_any(target) == bytes) return;
  // Readers may ask for the pages and the trust file, which are at the top, at any time.
  contains(path, "/") ? write_in_place(target, bytes) : replace_file(target, bytes);
  ++written_;
}

std::size_t ProofExport::write(std::uint64_t size, const std::optional<std::string>& trust) {
  const auto sink = [this](const Digest& name, const std::string& bytes) {
    put(MapTops::path_of_file(name), bytes);
  };
  std::vector<MapAddition> contents = log_.map_contents(size);
  std::ranges::sort(contents);
  put_long_lists(contents, size);
  const MapPart lookups = write_map_files(std::move(contents), sink);
  if (lookups.root != log_.entry(size - 1).map_root)
    throw uncheckable(code::index_damaged, "the index does not give the map that the log signs");
  const MapTops tops{lookups.file, write_map_files(digests_before(size, log_), sink)};
  put(MapTops::path_for(lookups.root), tops.str());
  if (trust) put("trust", *trust);
  put_pages(size);
  return written_;
}

// With these, a run's many notes or a ledger's many policies do not cost a request each.
void ProofExport::put_long_lists(std::span<const MapAddition> contents, std::uint64_t size) {
  for (auto first = contents.begin(); first != contents.end();) {
    const auto end = std::find_if(first, contents.end(),
                                  [&](const MapAddition& each) { return each.key != first->key; });
    if (std::cmp_greater_equal(end - first, fewest_in_a_long_list) &&
        log_.entry(first->position).kind == Kind::statement)
      std::transform(first, end, std::back_inserter(long_lists_[first->key]),
                     std::mem_fn(&MapAddition::position));
    first = end;
  }
  for (const auto& [key, list] : long_lists_) {
    visit_list_files(key, list, size, [this](const std::string& file, auto part) {
      std::string lines;
      for (const Position position : part) lines.append(log_.record_bytes(position)) += '\n';
      put(file, lines);
    });
  }
}

void ProofExport::put_pages(std::uint64_t size) {
  const auto existing = [this](std::string_view name) {
    return read_file_if_any(folder_ / name).value_or("");
  };
  CopyFacts copy{log_.policies().origin, log_.policies().enacted.front().statement, size, {}};
  if (const auto trust = read_file_if_any(folder_ / "trust")) copy.trust_file = Digest::of(*trust);
  const auto pages = pages_for(copy, existing);
  if (pages.empty()) {
    log_line("{} and {} are both your own, so the copy has no page for a run", front_page_name,
             spare_page_name);
  } else if (!pages.contains(front_page_name) && existing(spare_page_name).empty()) {
    log_line("{} is your own, so the page for a run is {}", front_page_name, spare_page_name);
  }
  for (const auto& [name, page] : pages) put(std::string(name), page);
}

void ProofExport::keep_with_all_below(const Digest& file) {
  const std::string path = MapTops::path_of_file(file);
  if (!needed_.insert(path).second) return;
  for (const Digest& below : map_files_below(read_file_if_any(folder_ / path).value_or("")))
    keep_with_all_below(below);
}

void ProofExport::remove_older_than(std::uint64_t old_size) {
  if (old_size == 0) return;
  const std::string path = MapTops::path_for(log_.entry(old_size - 1).map_root);
  // If the map is as it was, the export that readers may still be at is the one before that.
  if (!needed_.insert(path).second) return;
  if (const auto tops = MapTops::parse(read_file_if_any(folder_ / path).value_or(""))) {
    keep_with_all_below(tops->lookups);
    keep_with_all_below(tops->digests.file);
  }
  for (const auto& [key, list] : long_lists_) {
    visit_list_files(key, list, old_size,
                     [this](const std::string& file, auto /*part*/) { needed_.insert(file); });
  }
  std::vector<Path> unneeded;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(folder_ / MapTops::folder)) {
    const bool is_ours = Digest::from_hex(file.path().filename().string()).has_value();
    if (is_ours && !needed_.contains(file.path().lexically_relative(folder_)))
      unneeded.push_back(file.path());
  }
  for (const Path& file : unneeded) remove(file);
}

}  // namespace kledger
