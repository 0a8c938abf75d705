#pragma once

// An import checks all of its input before it writes any, and that may be more than memory holds.
// So candidates wait in a scratch file, and memory has only where each one is.

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ledger/intake/inputs.hpp"
#include "ledger/rules/submission.hpp"
#include "ledger/system/scratch_file.hpp"

namespace kledger {

struct ShelvedRecord {
  Digest digest;
  Kind kind = Kind::artifact;
  ScratchFile::Extent facts_and_place;
  ScratchFile::Extent bytes;
};

/// A candidate as one part of one input has it. Other parts may say more of it.
struct Sighting {
  ShelvedRecord record;
  ScratchFile::Extent rows_and_listing;
  bool from_export = false;
};

struct ShelvedListing {
  ScratchFile::Extent ids_and_json;
  bool has_metadata = false;
  bool is_valid = false;  ///< Whether a ledger would take it.
};

/// A candidate with all that the inputs say of it.
struct Shelved {
  ShelvedRecord record;
  ShelvedListing listing{};  ///< An artifact has none.
  bool from_export = false;  ///< Whether an export had the last word on its listing.
};

/// Neighbours are much quicker to read together than one by one. Thread-safe.
class Shelf {
 public:
  /// Keeps its file in `folder`, or else in memory.
  explicit Shelf(const std::optional<Path>& folder) : file_(folder) {}

  std::vector<Sighting> put(std::deque<Candidate> candidates);
  Shelved put_artifact(Record artifact, Place place);

  /// Takes listings that are not valid too, since only one that is published must be.
  std::vector<ShelvedListing> put_listings(std::span<const Json> listings);

  /// Returns the listing and the rows of each sighting, in a candidate with no record or place.
  [[nodiscard]] std::vector<Candidate> said_in(std::span<const Sighting* const> sightings) const;

  [[nodiscard]] std::string bytes(const ShelvedRecord& record) const;
  [[nodiscard]] Facts facts(const ShelvedRecord& record) const;
  [[nodiscard]] Place place(const ShelvedRecord& record) const;
  [[nodiscard]] Json json(const ShelvedListing& listing) const;

  /// Returns the upstream ids of each of `manifests`.
  [[nodiscard]] std::vector<std::vector<std::string>> ids(std::span<const Shelved> manifests) const;

  /// Throws why the candidate's listing is not valid, if it is not.
  void require_valid_listing(const Shelved& candidate) const;

  /// Throws as require_valid_listing() does.
  [[nodiscard]] std::vector<Listed> listed(std::span<const Shelved> candidates) const;

 private:
  ScratchFile file_;
};

}  // namespace kledger
