#pragma once

#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "ledger/intake/shelf.hpp"

namespace kledger {

/// What has been read of some inputs so far. One manifest may have many sightings.
struct SightedInputs : Annotations {
  std::vector<Sighting> sightings;

  static SightedInputs of(Inputs inputs, Shelf& shelf);
  void absorb(SightedInputs later);
};

/// As Inputs, for inputs of any size.
class ShelvedInputs : public Annotations {
 public:
  /// Makes one candidate of all the sightings of a manifest, and links its rows, on all cores.
  ShelvedInputs(SightedInputs sighted, std::unique_ptr<Shelf> its_shelf);

  /// Shelves them in memory.
  static ShelvedInputs of(Inputs inputs);

  void add_artifact(Record artifact, Place place);

  [[nodiscard]] const Shelved* find(const Digest& digest) const;

  std::unique_ptr<Shelf> shelf;
  std::deque<Shelved> candidates;

 private:
  std::unordered_map<Digest, std::size_t> by_digest_;
};

}  // namespace kledger
