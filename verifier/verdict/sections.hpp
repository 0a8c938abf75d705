#pragma once

// A record as labelled rows of plain text, for the terminal and the pages alike. What the ledger
// lacks is said, and never guessed.

#include <functional>
#include <string>
#include <vector>

#include "verifier/verdict/verdict.hpp"

namespace kledger {

struct Field {
  enum class Shows : std::uint8_t { text, what_is_missing, comparison_key };

  std::string label;
  std::string value;
  Shows shows = Shows::text;
  std::optional<Digest> record{};  ///< The record that the value stands for, if it is not a digest.
};

using Rows = std::vector<Field>;

struct Section {
  std::string title;
  Rows rows{};
  std::string remark{};
};

/// Gives a run's measurement, rank and level.
Rows headline_rows(const Present& record);

/// Gives "2 of 14 in this ledger". The run must have a rank.
std::string rank_text(const Placing& placing);

/// Gives "SOL 0.7966 · 3.88× reference · 16/16 cases faster", or an empty text.
std::string sol_line(const Present& run);

/// Gives a run's speed-up over its reference, if its source's `metrics` report one.
std::optional<double> speedup_in(const Json& metrics);

inline std::optional<double> speedup_of(const Present& run) {
  return speedup_in(run.spec["sourceNative"]["metrics"]);
}

/// Gives SOL-ExecBench's score, or null.
inline const Json& score_of(const Present& run) {
  return run.spec["sourceNative"]["metrics"]["sol_score"];
}

/// Gives the day on which a run was measured.
std::string observed_date(const Present& run);

/// A file that a run names by digest. The ledger need not hold it.
struct NamedArtifact {
  std::string_view role;
  Digest digest;
};

std::vector<NamedArtifact> artifacts_of(const Present& run);

/// Says whether the ledger holds an artifact. A run's proof does not show that.
using Holds = std::function<bool(const Digest&)>;

/// Gives the record's identity, and then what its kind has.
std::vector<Section> sections_of(const Present& record, const Holds& holds = {});

/// Gives a note's text, or why there is none.
std::string note_text(const LoggedStatement& note);

/// Gives what a note says beside its text, name and link.
Rows note_rows(const LoggedStatement& note);

/// Gives "Ada (author), key SHA256:…".
std::string publisher_line(const Publisher& publisher);

std::string event_summary(const Event& event);

}  // namespace kledger
