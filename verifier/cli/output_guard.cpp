#include "verifier/cli/output_guard.hpp"

#include <fcntl.h>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/system/files.hpp"

namespace kledger {
namespace {

// Says what `file` is, if no command of ours could have written it.
std::optional<std::string_view> what_is_at_stake(const Path& file, const Arguments& arguments) {
  std::error_code missing;
  if (!is_regular_file(file, missing) || is_empty(file, missing)) return std::nullopt;
  if (equivalent(file, arguments.text("--trust", environment_variable("KLEDGER_TRUST")), missing))
    return "the trust file";
  std::string start;
  if (const Descriptor opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC)); opened.is_open())
    opened.read_some(start, limits::kib, file);
  if (contains(start, "PRIVATE KEY-----") || equivalent(file, arguments.text("--key"), missing))
    return "a key";
  if (contains(" .tex .bib .pdf .docx .md .html ", ' ' + to_lower(file.extension().string()) + ' '))
    return "a paper";
  return std::nullopt;
}

}  // namespace

void require_harmless_outputs(const Arguments& arguments) {
  for (const char* option : {"--output", "--save-proofs"}) {
    const std::string file = arguments.text(option);
    if (const auto what = what_is_at_stake(file, arguments))
      throw bad_usage("{} names the file to write, and {} is {}; give another name", option, file,
                      *what);
  }
}

}  // namespace kledger
