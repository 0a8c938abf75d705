#pragma once

// The process that checks an upload, inside the sandbox. It reads a line of JSON,
// `{files: [{name, bytes}], asPage}`, and then each file. Pasted text has no name. It prints a
// line, `{ref, notes, rank}`, for each proof that it needs, and reads the answer: `{proof,
// noneUpheld}`, or a problem with `isAbsent`. For a search it prints `{list}`, with the parameters
// of a list of records, and reads `{records}`. Last it prints its result or a problem, with no line
// break.

#include <string_view>

namespace kledger {

constexpr std::string_view upload_checker_flag = "--check-upload";

/// The program's whole work when it is given that flag. Returns the exit code.
int check_upload_here();

}  // namespace kledger
