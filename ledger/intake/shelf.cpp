#include "ledger/intake/shelf.hpp"

#include <tuple>

#include "ledger/base/bytes.hpp"
#include "ledger/index/packed_facts.hpp"
#include "ledger/json/print.hpp"

namespace kledger {
namespace {

constexpr std::size_t shelved_size_width = 4;

// Puts `texts` behind their count, each behind its size, and `rest` after them.
std::string join_shelved(const std::vector<std::string>& texts, std::string_view rest) {
  std::string bytes = big_endian(texts.size(), shelved_size_width);
  for (const std::string& text : texts)
    bytes.append(big_endian(text.size(), shelved_size_width)).append(text);
  bytes += rest;
  return bytes;
}

struct ShelvedParts {
  std::vector<std::string> texts;
  std::string rest;
};

ShelvedParts split_shelved(std::string bytes) {
  ByteReader reader(bytes);
  std::vector<std::string> texts(reader.number(shelved_size_width));
  for (std::string& text : texts) text = reader.sized(shelved_size_width);
  bytes.erase(0, bytes.size() - reader.rest().size());
  return {std::move(texts), std::move(bytes)};
}

std::optional<Listing> listing_if_valid(const Json& listing) try {
  return Listing(listing);
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

std::vector<Sighting> Shelf::put(std::deque<Candidate> candidates) {
  std::vector<std::string> parts;  // Records come before all listings, since they are read apart.
  for (Candidate& candidate : candidates) {
    parts.push_back(join_shelved({candidate.place.file, big_endian(candidate.place.line)},
                                 pack_facts(candidate.record.facts)));
    parts.push_back(std::move(candidate.record.bytes));
  }
  for (const Candidate& candidate : candidates) {
    parts.push_back(
        join_shelved({candidate.source_row, candidate.project_row}, canonical(candidate.listing)));
  }
  const std::vector<ScratchFile::Extent> extents = file_.append(parts);
  std::vector<Sighting> sightings;
  for (const Candidate& candidate : candidates) {
    const std::size_t i = sightings.size();
    sightings.push_back(
        {{candidate.record.digest, candidate.record.kind(), extents[2 * i], extents[2 * i + 1]},
         extents[2 * candidates.size() + i]});
  }
  return sightings;
}

Shelved Shelf::put_artifact(Record artifact, Place place) {
  std::deque<Candidate> one;
  one.push_back({std::move(artifact), {}, std::move(place)});
  return {put(std::move(one)).front().record};
}

std::vector<ShelvedListing> Shelf::put_listings(std::span<const Json> listings) {
  std::vector<std::string> parts;
  std::vector<ShelvedListing> shelved;
  for (const Json& listing : listings) {
    const std::optional<Listing> valid = listing_if_valid(listing);
    parts.push_back(valid ? join_shelved(valid->ids(), valid->bytes())
                          : join_shelved(listing["ids"].texts(), canonical(listing)));
    shelved.push_back({{}, listing.has("metadata"), valid.has_value()});
  }
  const std::vector<ScratchFile::Extent> extents = file_.append(parts);
  for (std::size_t i = 0; i < shelved.size(); ++i) shelved[i].ids_and_json = extents[i];
  return shelved;
}

std::vector<Candidate> Shelf::said_in(std::span<const Sighting* const> sightings) const {
  std::vector<ScratchFile::Extent> extents;
  for (const Sighting* sighting : sightings) extents.push_back(sighting->rows_and_listing);
  std::vector<Candidate> said;
  said.reserve(sightings.size());
  for (std::string& part : file_.read_all(extents)) {
    auto [rows, listing] = split_shelved(std::move(part));
    said.push_back({{}, parse_json(listing), {}, std::move(rows[0]), std::move(rows[1])});
  }
  return said;
}

std::string Shelf::bytes(const ShelvedRecord& record) const {
  return file_.read(record.bytes);
}

Facts Shelf::facts(const ShelvedRecord& record) const {
  return unpack_facts(split_shelved(file_.read(record.facts_and_place)).rest);
}

Place Shelf::place(const ShelvedRecord& record) const {
  const auto file_and_line = split_shelved(file_.read(record.facts_and_place)).texts;
  return {file_and_line[0], from_big_endian(file_and_line[1])};
}

std::vector<std::vector<std::string>> Shelf::ids(std::span<const Shelved> manifests) const {
  std::vector<ScratchFile::Extent> extents;
  for (const Shelved& manifest : manifests) extents.push_back(manifest.listing.ids_and_json);
  std::vector<std::vector<std::string>> all;
  for (std::string& part : file_.read_all(extents))
    all.push_back(split_shelved(std::move(part)).texts);
  return all;
}

Json Shelf::json(const ShelvedListing& listing) const {
  return parse_json(split_shelved(file_.read(listing.ids_and_json)).rest);
}

void Shelf::require_valid_listing(const Shelved& candidate) const try {
  if (is_manifest(candidate.record.kind) && !candidate.listing.is_valid)
    std::ignore = Listing(json(candidate.listing));
} catch (const Error& error) {
  throw error.at(place(candidate.record).str());
}

std::vector<Listed> Shelf::listed(std::span<const Shelved> candidates) const {
  std::vector<ScratchFile::Extent> of_records;
  std::vector<ScratchFile::Extent> of_listings;
  for (const Shelved& candidate : candidates) {
    require_valid_listing(candidate);
    of_records.insert(of_records.end(), {candidate.record.facts_and_place, candidate.record.bytes});
    of_listings.push_back(candidate.listing.ids_and_json);
  }
  std::vector<std::string> records = file_.read_all(of_records);
  std::vector<std::string> listings = file_.read_all(of_listings);
  std::vector<Listed> all(candidates.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].record = {candidates[i].record.digest, std::move(records[2 * i + 1]),
                     unpack_facts(split_shelved(std::move(records[2 * i])).rest)};
    if (!is_manifest(all[i].record.kind())) continue;
    auto [its_ids, its_json] = split_shelved(std::move(listings[i]));
    all[i].listing.emplace(std::move(its_json), std::move(its_ids));
  }
  return all;
}

}  // namespace kledger
