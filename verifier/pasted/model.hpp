#pragma once

// KernelIndex renders a run's page from one model, which its API returns as JSON. This derives that
// model from the ledger.

#include "ledger/intake/inputs.hpp"
#include "verifier/paper/check.hpp"

namespace kledger {

/// Returns the members of the model that follow from `run` and from the manifests that it names,
/// which may be in the ledger or among the `pasted`. A member that cannot be derived is left out.
/// One that is null, or a row whose value is, is known to have no value.
Json derive_model(const Present& run, const Inputs& pasted, const Oracle& ask);

/// Returns what the ledger's listings say of a manifest that `run` names.
Description description_of(const Present& run, Part part);

/// Returns `8× NVIDIA H100 × 2 nodes` for a model's `topology`.
std::string topology_text(const Json& topology);

}  // namespace kledger
