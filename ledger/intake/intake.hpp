#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ledger/intake/input_file.hpp"
#include "ledger/intake/shelved_inputs.hpp"

namespace kledger {

/// Reads every manifest in the named files and URLs, recognising each by its content, and checks
/// each digest that they declare. A `latest.json` stands for the export that it names. Exports
/// count in the order of their dates. JSON Lines are streamed, on all cores. Throws on the first
/// fault, but for an export's odd rows. The manifests wait on the disk of `scratch_folder`, or
/// without one in memory.
ShelvedInputs read_inputs(const std::vector<std::string>& names,
                          const std::optional<Path>& scratch_folder = {});

/// As read_inputs(), for one file that has been opened, and so downloaded, already.
ShelvedInputs read_input(std::unique_ptr<InputFile> file, const Path& scratch_folder);

/// Returns the parts of `text` that read_manifests() would take for manifests. The rest is prose.
std::vector<std::string_view> find_manifests(std::string_view text);

/// As read_inputs(), for a text that is decoded already.
Inputs read_manifests(std::string_view text, const std::string& label);

}  // namespace kledger
