#pragma once

// What a ledger says of a record. The index and a proof give it by the same code, and everything
// above this folder only shows it.

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ledger/log/trust.hpp"
#include "ledger/rules/evidence.hpp"
#include "ledger/rules/notes.hpp"
#include "ledger/rules/rank.hpp"
#include "verifier/verdict/ref.hpp"

namespace kledger {

/// The parts of an answer that grow with other people's entries, and so are opt-in.
struct Extras {
  bool notes = false;
  bool rank = false;

  [[nodiscard]] bool includes(Extras other) const {
    return notes >= other.notes && rank >= other.rank;
  }
  Extras operator|(Extras other) const { return {notes || other.notes, rank || other.rank}; }
  auto operator<=>(const Extras&) const = default;
};

/// The state of the ledger in which a verdict is true.
struct AsOf {
  std::string origin;
  std::uint64_t size = 0;
  Time time;  ///< The log's own word.
  std::vector<Cosignature>
      cosignatures{};  ///< Of the witnesses that the reader trusts, if it is proven.

  static AsOf end_of(const View& view);

  /// The log's time, or a witness's if that is earlier. The operator cannot make this later.
  [[nodiscard]] Time latest_time() const {
    return cosignatures.empty() ? time : std::min(time, cosignatures.front().time);
  }
};

/// A record's standing listings, merged. A text that none of them gives is empty.
struct Description {
  Json metadata;
  std::vector<std::string> ids;
  std::string source;
  std::string project;
  std::string attribution;
  std::string license;
  std::string published;

  static Description of(const Json& listing);

  /// Returns the manifest's title, or else its name.
  [[nodiscard]] std::string title() const;
};

/// Returns a manifest with its metadata, as its author would write it.
Json authored_manifest(Kind kind, const Description& description, const Json& spec);

/// A manifest that a run names, and that is retracted or superseded.
struct EndedManifest {
  Part part;
  Digest digest;
  Lifecycle lifecycle;
};

struct UpheldReport {
  Digest report;
  Report::Reason reported_as;
  std::string reason;  ///< The maintainer's.
  Time at;             ///< Of the ruling.
};

struct RunSummary : Assessment {
  std::optional<Digest> comparison_key;  ///< A benchmark run has one once its workload stands.
  std::optional<Digest> rerun_of;

  /// A whole view sets both. A run's plain proof covers neither, and leaves them unset.
  std::optional<std::vector<EndedManifest>> ended_manifests{};
  std::optional<std::vector<UpheldReport>> upheld_reports{};

  std::optional<Level>
      level_in_export{};  ///< What an unsigned export claims, if it stands in for a ledger.

  /// Returns the rerun whose stance one of the run's votes has.
  [[nodiscard]] const Rerun& deciding(const Vote& vote) const;
};

/// What one row of a list says of a standing record.
struct Summary : StoredRecord {
  Description description;
  Lifecycle lifecycle;
  std::optional<RunSummary> run;
  std::optional<Publisher> publisher{};  ///< Of a run, unless this is only an outline.

  /// Whether no publisher vouches for it, and it is no rerun's result either.
  [[nodiscard]] bool is_self_published() const {
    return publisher && publisher->role != Role::publisher && !run->rerun_of;
  }

  /// Whether it is a run that reruns could still raise to `wanted`.
  [[nodiscard]] bool needs_rerun(Level wanted = Level::verified) const;

  /// Returns its title, or else its kind.
  [[nodiscard]] std::string heading() const;
};

/// Gives bytes that have the right digest, or nothing if they cannot be had.
using ContentReader = std::function<std::optional<std::string>(const Content&)>;

struct LoggedStatement {
  Position position;
  Time at;
  std::shared_ptr<const Statement> statement;
  bool hidden = false;  ///< If so, its words are not shown.
  std::optional<Ruling> ruling{};
  std::string ruling_reason{};
  bool erased = false;
  Json words{};  ///< Of a note's body, once they have been read.

  /// Reads a note's body, unless that is not to be shown.
  void read_words(const ContentReader& read);

  /// Its predicate's own members, with any words that have been read.
  [[nodiscard]] Json fields() const;

  [[nodiscard]] std::vector<Content> attachments() const;

  static LoggedStatement in(const View& view, Position position);
  static LoggedStatement in(const View& view, const Note& note);
  static LoggedStatement in(const View& view, const NoteFate& fate);
};

/// One entry of a manifest or artifact.
struct RecordEntry {
  Entry entry;
  Digest statement;  ///< The one that admitted it.
  bool stands;
};

struct Event {
  Position position;
  Time at;
  std::variant<RecordEntry, LoggedStatement> what;
};

/// A manifest that a run names.
struct NamedManifest {
  struct Found {
    Kind kind;
    Description description;
    Json spec;
  };

  Part part;
  Digest digest;
  std::optional<Found> found;
};

struct Placing {
  std::vector<Unranked> unranked{};
  std::optional<std::size_t> rank{};

  struct InGroup {
    std::size_t ranked;
    bool source_native;
    std::optional<Digest> leader;
  };
  std::optional<InGroup> group{};
};

struct Notes {
  std::vector<LoggedStatement> attestations;
  std::vector<LoggedStatement> reports;
  std::size_t withdrawn = 0;
  std::size_t hidden = 0;
};

/// A record that stands, with all that bears on it.
struct Present : Summary {
  Time at{};
  std::optional<LoggedStatement> statement{};  ///< Set if the record is one.
  Json spec{};                                 ///< Null unless the record is a manifest.
  std::vector<Event> history{};
  std::size_t earlier_events = 0;  ///< How many the history leaves out.
  std::vector<Warning> warnings{};

  std::vector<NamedManifest> references{};
  std::optional<Digest> cohort_key{};  ///< A serving run has one once its model and workload stand.
  std::optional<Placing> placing{};    ///< Set for a run, if its rank was asked for.
  std::optional<Notes> notes{};        ///< Set for a run, if its notes were asked for.

  std::optional<Content> content{};  ///< Set for an artifact whose bytes are outside the log.

  /// Reads the words of its notes, or its own if it is one. Its notes must have been asked for.
  void read_words(const ContentReader& read);

  /// Where a ledger keeps its bytes.
  [[nodiscard]] std::string path() const {
    return content ? content->path() : record_path(first, digest, kind());
  }

  /// Returns the `spec` of a manifest that the run names, or null if the ledger lacks it.
  [[nodiscard]] const Json& spec_of(Part part) const;

  [[nodiscard]] Json manifest() const { return authored_manifest(kind(), description, spec); }
};

/// A record that does not stand.
struct Absent {
  std::optional<Position> revoked_entry;  ///< Set if a key since found compromised admitted it.

  [[nodiscard]] std::string_view reason() const;
};

struct RecordVerdict {
  Ref ref;
  Extras extras;
  AsOf as_of;
  std::variant<Absent, Present> record;

  [[nodiscard]] const Present* present() const { return std::get_if<Present>(&record); }

  /// Throws `NOT_FOUND` or `RECORD_REVOKED` for an absent record.
  [[nodiscard]] const Present& require_present() const;
};

/// A name that gives no verdict: a prefix of no digest or of several, or one with no saved proof.
struct Unresolved {
  Error why;
  bool is_absent = false;  ///< An audited index has no digest that starts so.
};

using Answer = std::variant<RecordVerdict, Unresolved>;

template <class Value>
Value require_resolved(std::variant<Value, Unresolved> answer) {
  if (const auto* unresolved = std::get_if<Unresolved>(&answer)) throw unresolved->why;
  return std::get<Value>(std::move(answer));
}

/// Some or all of the runs of one comparison key, the ranked first.
struct GroupSummary {
  struct Row : Summary {
    Placing placing;
  };

  Digest key;
  std::vector<Row> runs;
  std::size_t ranked;
  bool source_native;
};

/// Gives the digest that `ref`, which must not be a prefix, stands for. An id may name none.
std::optional<Digest> find_digest(const View& view, const Ref& ref);

/// Applies the rules to the record that `ref` names, which must not be a prefix. Its history has
/// the newest `most_events`.
RecordVerdict verdict_on(const View& view, const Ref& ref, Extras extras, AsOf as_of,
                         std::size_t most_events = SIZE_MAX);

inline RecordVerdict verdict_on(const View& view, const Ref& ref, Extras extras = {}) {
  return verdict_on(view, ref, extras, AsOf::end_of(view));
}

/// A row of a list shows no more upheld reports than this.
constexpr std::size_t reports_in_a_row = 3;

/// `record` must stand. A run comes with all the doubts that `view` can show, but only the first
/// `most_reports` that are upheld.
Summary summarise(const View& view, const StoredRecord& record,
                  std::size_t most_reports = reports_in_a_row);

/// As summarise(), without looking for doubts. It is for indexing and filtering, not for showing.
Summary outline(const View& view, const StoredRecord& record);

/// Summarises the places from `begin` up to `end`.
GroupSummary summarise(const View& view, const Digest& key, const Group& group, std::size_t begin,
                       std::size_t end);

/// Gives a run's rank. It calls `find_group` only if the run has a comparison key.
Placing placing_of(const Summary& run,
                   const std::function<std::shared_ptr<const Group>()>& find_group);

}  // namespace kledger
