#pragma once

#include <vector>

#include "ledger/intake/known_manifests.hpp"
#include "ledger/rules/statement.hpp"
#include "ledger/rules/view.hpp"

namespace kledger {

/// One retraction or supersession that upstream has made and the ledger has not.
struct NeededCorrection {
  Correction source;
  Draft draft;
};

/// Adds to `warnings` what cannot be followed. Throws what the ledger would refuse.
std::vector<NeededCorrection> plan_corrections(const ShelvedInputs& inputs,
                                               const KnownManifests& known, const View& ledger,
                                               std::vector<Warning>& warnings);

}  // namespace kledger
