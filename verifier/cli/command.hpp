#pragma once

// Commands are described as data. The parser, `--help`, the man page and the shell completions
// are all made from these descriptions.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kledger/error.hpp"
#include "ledger/base/time.hpp"
#include "verifier/check/file_kind.hpp"

namespace kledger {

struct Option {
  enum class Count : std::uint8_t { optional, required, any, at_least_one };

  const char* name;   ///< `--note`, or `FILE` for a positional argument.
  const char* value;  ///< What it takes, such as `TEXT`. Null for a flag or a positional argument.
  const char* help;
  Count count = Count::optional;
  std::optional<FileKind> writes{};  ///< For an output: the only kind of file that it may replace.

  [[nodiscard]] bool is_positional() const { return name[0] != '-'; }
};

/// What was given on the command line, by Option::name. Bad values throw usage errors.
class Arguments {
 public:
  void set(const std::string& name, std::vector<std::string> values) {
    values_[name] = std::move(values);
  }

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  /// A URL comes without its password, which is set aside. `/dev/stdout` comes as `-`.
  [[nodiscard]] std::vector<std::string> list(const std::string& name) const;
  [[nodiscard]] std::string text(const std::string& name, const std::string& fallback = "") const;

  /// Words that will be signed, just as they were given. Refuses what is not UTF-8.
  [[nodiscard]] std::string prose(const std::string& name) const;

  /// A value that must be one of `allowed`. The first of those is the default.
  [[nodiscard]] std::string choice(const std::string& name,
                                   const std::vector<std::string_view>& allowed) const;

  [[nodiscard]] std::optional<std::uint64_t> number(const std::string& name) const;
  [[nodiscard]] std::optional<std::uint64_t> positive(const std::string& name) const;
  [[nodiscard]] std::optional<Milliseconds> interval(const std::string& name) const;

  /// False if a second run would lack standard input, or would sign or start something again.
  [[nodiscard]] bool can_be_repeated() const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

class Session;

struct CommandSpec {
  const char* name;  ///< `show`, or `policy show`.
  const char* summary;
  const char* example;
  std::vector<Option> options;
  int (*run)(Session&);  ///< Returns the exit code.
};

using Commands = std::vector<CommandSpec>;

constexpr const char* program_summary =
    "Check KernelIndex citations against an append-only, git-backed ledger";

/// The name under which the words after `--` are found.
constexpr const char* trailing_command = "COMMAND";

constexpr Option ref_argument{"REF", nullptr,
                              "A digest, 12 or more of its digits, a run's id, a link to it, or a "
                              "leaderboard's entry such as kernelbot:450489",
                              Option::Count::required};
constexpr Option key_option{
    "--key", "FILE", "A private key (PEM or OpenSSH), or a .pub file whose key is in ssh-agent"};
constexpr Option output_option{
    "--output", "FILE",
    "Write the signed submission to FILE, for `kledger submit`, instead of sending it",
    Option::Count::optional, FileKind::submission};

/// Those that every command takes.
const std::vector<Option>& common_options();

Commands all_commands();
Commands reader_commands();
Commands auditor_commands();
Commands submitter_commands();
Commands worker_commands();
Commands author_commands();
Commands job_commands();
Commands publisher_commands();
Commands decision_commands();
Commands policy_commands();
Commands operator_commands();
Commands server_commands();
Commands manual_commands();

struct Invocation {
  const CommandSpec* command = nullptr;  ///< Null if help or the version has been printed.
  Arguments arguments;
  std::optional<Error> mistake;  ///< If set, `arguments` has only what could be read.
};

Invocation parse_command_line(const Commands& commands, std::vector<std::string> words);

}  // namespace kledger
