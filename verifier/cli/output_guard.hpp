#pragma once

#include "verifier/cli/command.hpp"

namespace kledger {

/// Throws a usage error if `--output` or `--save-proofs` would replace a key, the trust file or a
/// paper. Any other file may be replaced.
void require_harmless_outputs(const Arguments& arguments);

}  // namespace kledger
