#include "ledger/intake/shelved_inputs.hpp"

#include <algorithm>

#include "ledger/base/pipeline.hpp"

namespace kledger {
namespace {

constexpr std::size_t listings_per_task = 256;

// Returns the one listing that each manifest's sightings add up to.
std::vector<Json> whole_listings(std::span<const std::vector<const Sighting*>> sightings_of,
                                 const ShelvedInputs& inputs) {
  std::vector<const Sighting*> firsts;
  for (const auto& sightings : sightings_of) firsts.push_back(sightings.front());
  std::vector<Json> listings;
  for (Candidate& said : inputs.shelf->said_in(firsts)) {
    for (const Sighting* later : std::span(sightings_of[listings.size()]).subspan(1))
      said.absorb(std::move(inputs.shelf->said_in({&later, 1}).front()));
    inputs.link_rows(said);
    listings.push_back(std::move(said.listing));
  }
  return listings;
}

}  // namespace

SightedInputs SightedInputs::of(Inputs inputs, Shelf& shelf) {
  SightedInputs sighted;
  sighted.sightings = shelf.put(std::move(inputs.candidates));
  static_cast<Annotations&>(sighted) = std::move(static_cast<Annotations&>(inputs));
  return sighted;
}

void SightedInputs::absorb(SightedInputs later) {
  sightings.insert(sightings.end(), later.sightings.begin(), later.sightings.end());
  Annotations::absorb(std::move(later));
}

ShelvedInputs::ShelvedInputs(SightedInputs sighted, std::unique_ptr<Shelf> its_shelf)
    : Annotations(std::move(static_cast<Annotations&>(sighted))), shelf(std::move(its_shelf)) {
  std::vector<std::vector<const Sighting*>> sightings_of;
  by_digest_.reserve(sighted.sightings.size());
  for (const Sighting& sighting : sighted.sightings) {
    const auto [found, is_new] = by_digest_.try_emplace(sighting.record.digest, candidates.size());
    if (is_new) {
      candidates.push_back({sighting.record});
      sightings_of.emplace_back();
    }
    candidates[found->second].from_export = sighting.from_export;
    sightings_of[found->second].push_back(&sighting);
  }

  auto next = candidates.begin();
  Pipeline<std::vector<ShelvedListing>> listing([&](const std::vector<ShelvedListing>& some) {
    for (const ShelvedListing& one : some) (next++)->listing = one;
  });
  for (std::span rest(sightings_of); !rest.empty();) {
    const auto task = rest.first(std::min(rest.size(), listings_per_task));
    rest = rest.subspan(task.size());
    listing.add([this, task] { return shelf->put_listings(whole_listings(task, *this)); });
  }
  listing.finish();
}

ShelvedInputs ShelvedInputs::of(Inputs inputs) {
  auto in_memory = std::make_unique<Shelf>(std::nullopt);
  SightedInputs sighted = SightedInputs::of(std::move(inputs), *in_memory);
  return {std::move(sighted), std::move(in_memory)};
}

void ShelvedInputs::add_artifact(Record artifact, Place place) {
  if (by_digest_.try_emplace(artifact.digest, candidates.size()).second)
    candidates.push_back(shelf->put_artifact(std::move(artifact), std::move(place)));
}

const Shelved* ShelvedInputs::find(const Digest& digest) const {
  const auto found = by_digest_.find(digest);
  return found == by_digest_.end() ? nullptr : &candidates[found->second];
}

}  // namespace kledger
