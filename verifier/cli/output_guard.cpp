#include "verifier/cli/output_guard.hpp"

#include "ledger/base/errors.hpp"
#include "ledger/system/files.hpp"

namespace kledger {
namespace {

bool has_content(const Path& file) {
  std::error_code missing;
  return file != "-" && is_regular_file(file, missing) && !is_empty(file, missing);
}

Error would_destroy(std::string_view option, const std::string& file, std::string_view written) {
  return bad_usage("{} names the file to write, and {} is not {}; give another name, or remove it",
                   option, file, written);
}

}  // namespace

void require_harmless_outputs(const CommandSpec& command, const Arguments& arguments) {
  for (const Option& option : command.options) {
    if (!option.writes || !arguments.has(option.name)) continue;
    const std::string file = arguments.text(option.name);
    if (file.empty()) throw bad_usage("{} needs the name of a file", option.name);
    if (!has_content(file)) continue;
    const FileKind kind = kind_of_file(file);
    if (kind != option.writes &&
        (kind != FileKind::tlog_proof || command.name != std::string_view("prove")))
      throw would_destroy(option.name, file, name_of(*option.writes));
  }
}

void require_harmless_output(const std::string& file, std::string_view bytes) {
  if (has_content(file) &&
      (std::filesystem::file_size(file) != bytes.size() || read_file(file) != bytes))
    throw would_destroy("--output", file, "this artifact");
}

}  // namespace kledger
