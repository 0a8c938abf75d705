#pragma once

#include "verifier/cli/command.hpp"

namespace kledger {

/// Throws a usage error if an output has no name, or would replace a file of another kind than the
/// command writes. It is called before the command does any work.
void require_harmless_outputs(const CommandSpec& command, const Arguments& arguments);

/// The same, for an artifact, which may be of any kind: only the same bytes are replaced.
void require_harmless_output(const std::string& file, std::string_view bytes);

}  // namespace kledger
