#include "verifier/mirror/export_proofs.hpp"

#include <fcntl.h>
#include <kainjow/mustache.hpp>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/index/static_log.hpp"

namespace kledger {
namespace {

constexpr const char* front_page =
#include "front_page.inc"
    ;

constexpr std::string_view front_page_mark = R"(<meta name="generator" content="kledger">)";

std::vector<MapAddition> digests_before(std::uint64_t size, const Snapshot& log) {
  std::vector<MapAddition> digests;
  log.scan_records(0, [&](Position first, const Digest& digest, const Facts& /*facts*/) {
    if (first < size) digests.push_back({digest.bytes(), first});
    return first < size;
  });
  return digests;
}

}  // namespace

bool ProofExport::is_kept_in(const Path& folder) {
  return is_present(folder / MapTops::folder / "root");
}

void ProofExport::put(const std::string& path, std::string_view bytes) {
  needed_.insert(path);
  const Path target = folder_ / path;
  if (read_file_if_any(target) == bytes) return;
  make_folders(target.parent_path());
  Descriptor::open(target, O_WRONLY | O_CREAT | O_TRUNC).write_all(bytes, target);
  ++written_;
}

std::size_t ProofExport::write(std::uint64_t size, const std::optional<std::string>& trust) {
  const auto sink = [this](const Digest& name, const std::string& bytes) {
    put(MapTops::path_of_file(name), bytes);
  };
  const MapPart lookups = write_map_files(log_.map_contents(size), sink);
  if (lookups.root != log_.entry(size - 1).map_root)
    throw uncheckable(code::index_damaged, "the index does not give the map that the log signs");
  const MapTops tops{lookups.file, write_map_files(digests_before(size, log_), sink)};
  put(MapTops::path_for(lookups.root), tops.str());
  put_front_page(trust);
  return written_;
}

void ProofExport::put_front_page(const std::optional<std::string>& trust) {
  if (trust) put("trust", *trust);
  const auto existing = read_file_if_any(folder_ / "index.html");
  const bool is_operators = existing && !existing->empty() && !contains(*existing, front_page_mark);
  if (is_operators) return;
  kainjow::mustache::data model;
  model.set("origin", log_.policies().origin);
  model.set("genesis", log_.policies().enacted.front().statement.str());
  model.set("offersTrust", trust.has_value());
  put("index.html", kainjow::mustache::mustache(front_page).render(model));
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
