#include "verifier/cli/terminal.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>

#include <fcntl.h>
#include <unistd.h>

#include "ledger/base/text.hpp"
#include "ledger/json/plain.hpp"
#include "ledger/system/files.hpp"
#include "ledger/system/progress.hpp"

namespace kledger {
namespace {

// main() reports a failed write once, at the end, and by then errno would be another call's.
std::atomic<int> output_error = 0;

void put(std::FILE* stream, std::string_view bytes) {
  erase_progress();
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream) < bytes.size() && stream == stdout)
    output_error = errno;
}

}  // namespace

void print_line(std::string_view line, std::string_view lead, Tone tone) {
  static const bool coloured =
      is_terminal(STDOUT_FILENO) && environment_variable("NO_COLOR").empty();
  constexpr std::array codes{"0", "32", "33", "31", "1"};
  const std::string safe_lead = printable(lead);
  put(stdout,
      coloured && tone != Tone::plain
          ? fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<std::size_t>(tone)], safe_lead)
          : safe_lead);
  put(stdout, printable(line) + '\n');
}

void print_field(std::string_view label, std::string_view value, std::size_t width) {
  if (!value.empty()) say("  {:<{}} {}", label, width, value);
}

void print_lines(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (const std::string_view line : split(text, '\n')) print_line(line);
}

// What printable() adds are JSON's own escapes, so the value is unchanged.
void print_json(const PlainJson& value) {
  print_lines(dump(value, 2));
}

int flush_output() {
  if (std::fflush(stdout) != 0) output_error = errno;
  return output_error;
}

void remark(std::string_view line) {
  flush_output();
  put(stderr, printable(line) + '\n');
}

void write_output(const std::string& name, std::string_view bytes) {
  if (name == "-") return print_lines(bytes);
  std::error_code missing;
  if (is_other(std::filesystem::status(name, missing)))
    return Descriptor::open(name, O_WRONLY).write_all(bytes, name);
  write_durably(name, bytes);
}

}  // namespace kledger
