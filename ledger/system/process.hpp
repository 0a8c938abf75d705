#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "ledger/system/files.hpp"

namespace kledger {

/// A program to start. No shell ever sees its arguments.
struct Command {
  std::vector<std::string> arguments;
  std::string input{};
  std::vector<std::string> environment{};  ///< `NAME=value` sets a variable; `NAME` removes it.
  std::chrono::milliseconds time_limit = std::chrono::hours(1);
  std::size_t output_limit = limits::document_bytes;
  bool inherits_environment = true;

  /// If set, it is given each line of output, and what it returns follows `input` on the program's
  /// standard input. Only an unfinished last line is then kept as the output.
  std::function<std::string(std::string_view line)> reply_to{};

  /// If set, run() calls it several times a second until the program ends.
  std::function<void()> while_waiting{};
};

struct Outcome {
  int status = 0;  ///< The exit code, or 128 and the signal.
  bool timed_out = false;
  bool overflowed = false;
  std::string output{};
  std::string errors{};

  [[nodiscard]] bool succeeded() const { return status == 0 && !timed_out && !overflowed; }
};

/// A running program, in a process group of its own, which dies with this object.
class Process : Pinned {
 public:
  /// Throws `CANNOT_START`.
  explicit Process(const Command& command);
  ~Process();

  [[nodiscard]] pid_t id() const { return id_; }

  /// Standard output, for a caller that reads it as it comes rather than through wait().
  Descriptor take_output() { return std::move(output_); }

  /// Collects the output until the program ends or passes a limit, or `interrupted` says so.
  Outcome wait(const std::function<bool()>& interrupted = {});

 private:
  int reap();
  [[nodiscard]] bool has_exited() const;
  void converse(std::string& output);

  pid_t id_ = 0;
  Descriptor input_;  // Open only for a conversation.
  Descriptor output_;
  Descriptor errors_;
  std::chrono::steady_clock::time_point deadline_;
  std::size_t output_limit_;
  std::function<std::string(std::string_view)> reply_to_;
  std::string unsent_;
  std::size_t sent_ = 0;
};

/// Finds the file that would be started for `name`. Throws `CANNOT_START`.
Path find_program(const std::string& name);

/// Runs a program to its end. Ctrl-C does not reach its process group, so this ends it first.
Outcome run(const Command& command);

}  // namespace kledger
