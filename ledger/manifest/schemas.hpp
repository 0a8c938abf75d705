#pragma once

#include "ledger/json/schema.hpp"
#include "ledger/manifest/kind.hpp"

namespace kledger {

/// The shape of a normalised manifest of `kind`. `metadata` is optional here, as records lack it.
const Schema& manifest_schema(Kind kind);

}  // namespace kledger
