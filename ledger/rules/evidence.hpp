#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ledger/base/errors.hpp"
#include "ledger/rules/rerun.hpp"
#include "ledger/rules/votes.hpp"

namespace kledger {

enum class Level : std::uint8_t { reported, reproducible, verified, replicated };

template <>
inline constexpr auto names<Level> = spelled("reported", "reproducible", "verified", "replicated");

/// All that a level rests on. It has no place for an attestation, on purpose.
struct EvidenceFacts {
  bool references_resolve = false;
  bool has_source = false;
  bool has_raw_evidence = false;
  Votes votes{};

  /// Whether anyone could repeat the run from what is published. A rerun can verify one that is
  /// not.
  [[nodiscard]] bool reproducible() const {
    return references_resolve && has_source && has_raw_evidence;
  }
};

/// Returns the highest level that `facts` earn.
Level evidence_level(const EvidenceFacts& facts);

/// What the rules conclude about a run. A serving run is only ever `reported`.
struct Assessment {
  EvidenceFacts evidence;
  Level level = Level::reported;
  std::vector<Part> unresolved;
  std::vector<Rerun> reruns;
  std::optional<Facts> workload;
  std::string hardware;
  std::vector<Warning> warnings;

  [[nodiscard]] Tally tally() const { return evidence.votes.tally(); }
};

/// Derives a standing run's level from its references and its reruns. It reads no note.
Assessment assess_run(const View& view, const StoredRecord& run);

/// All that follows from the decisions about a record.
struct Judgement {
  Lifecycle lifecycle;
  std::optional<Assessment> run;
  std::optional<Digest> rerun_of;
};

Judgement judge_record(const View& view, const StoredRecord& record);

}  // namespace kledger
