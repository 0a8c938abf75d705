#pragma once

// A worker's memory. Each run that it has tried is a folder, `<stage>/<hex digest>`, and moves
// between stages by one rename. A file is durable before the step that depends on it begins, so a
// worker that is killed goes on from the last file that it finds.

#include <optional>
#include <string>
#include <vector>

#include "kledger/digest.hpp"
#include "ledger/base/variants.hpp"
#include "ledger/system/files.hpp"

namespace kledger {

enum class SpoolStage : std::uint8_t {
  active,   ///< Started, and not yet acknowledged by the ledger.
  sent,     ///< In the ledger.
  broken,   ///< It gave nothing to submit, and the set-up may be at fault.
  skipped,  ///< It gave nothing to submit, though the set-up works for other runs.
};

template <>
inline constexpr auto names<SpoolStage> = spelled("active", "sent", "broken", "skipped");

class Spool {
 public:
  /// Makes or opens `folder`, and locks it. Throws if another worker has it open, or if it was made
  /// for another `owner`.
  Spool(Path folder, const std::string& owner);

  [[nodiscard]] const Path& folder() const { return folder_; }
  [[nodiscard]] Path folder_of(SpoolStage stage, const Digest& run) const;
  [[nodiscard]] bool has(SpoolStage stage, const Digest& run) const;
  [[nodiscard]] std::vector<Digest> runs_in(SpoolStage stage) const;

  /// These use the files of an active run. Writing one makes the run active.
  [[nodiscard]] std::optional<std::string> read(const Digest& run, const char* file) const;
  void write(const Digest& run, const char* file, std::string_view bytes);

  /// Replaces whatever an earlier attempt at `run` left in `to`.
  void move(const Digest& run, SpoolStage from, SpoolStage to);

 private:
  Path folder_;
  Descriptor lock_;
};

}  // namespace kledger
