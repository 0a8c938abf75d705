#pragma once

// What a statement can say. To add a type, define it here and give it a row in `statement_table`;
// the compiler then names each match() that has to decide what it means.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "ledger/base/limits.hpp"
#include "ledger/log/layout.hpp"
#include "ledger/manifest/kind.hpp"
#include "ledger/manifest/measurement.hpp"
#include "ledger/rules/policy.hpp"

namespace kledger {

/// A record that a statement is about, or that it admits.
struct Subject {
  Digest digest;
  std::optional<Kind> admitted_as{};
  Digest listing{};  ///< The digest of an admitted manifest's listing.

  bool operator==(const Subject&) const = default;
};

// Each type's fields() are its predicate's own members. Its read() takes a predicate and subjects
// that have passed the type's schema.
using Fields = std::vector<schema::Field>;
using Subjects = std::span<const Subject>;

/// The maintainers replace the policy, or announce a later format.
struct PolicyChange {
  std::uint64_t sequence = 0;
  Digest previous;
  std::shared_ptr<const Policy> policy;  ///< Null if it is of a later version.
  std::string later_version;             ///< If so, which: "version 3 of the ledger's format".

  static Fields fields();
  static PolicyChange read(const Json& predicate, Subjects subjects);
};

/// A publisher or an author admits each of the subjects.
struct Publication {
  static Fields fields() { return {}; }
  static Publication read(const Json& /*predicate*/, Subjects /*subjects*/) { return {}; }
};

/// A runner has repeated `original`, and admits what came out.
struct ControlledRerun {
  Subject original;
  Subject result;
  Subject environment;
  std::vector<Subject> evidence;

  static Fields fields() { return {}; }
  static ControlledRerun read(const Json& predicate, Subjects subjects);
};

/// A runner vouches for a run as its own measurement. It is judged as a rerun whose `original` and
/// `result` are both that run.
struct ControlledResult : ControlledRerun {
  static ControlledResult read(const Json& predicate, Subjects subjects);
};

/// A maintainer, or its author, marks `record` as no longer good.
struct Retraction {
  Digest record;
  std::string reason;

  static Fields fields();
  static Retraction read(const Json& predicate, Subjects subjects);
};

/// A maintainer, or its author, marks `record` as replaced by `successor`.
struct Supersession {
  Digest record;
  Digest successor;
  std::string reason;

  static Fields fields() { return Retraction::fields(); }
  static Supersession read(const Json& predicate, Subjects subjects);
};

/// A maintainer undoes the retraction and the supersession of `record`.
struct Reinstatement {
  Digest record;
  std::string reason;

  static Fields fields() { return Retraction::fields(); }
  static Reinstatement read(const Json& predicate, Subjects subjects);
};

/// A lab takes all its reruns of `run` out of the count, the later ones too.
struct Abstention {
  Digest run;
  std::string reason;

  static Fields fields() { return Retraction::fields(); }
  static Abstention read(const Json& predicate, Subjects subjects);
};

/// A maintainer has every copy delete the bytes of `artifact`.
struct Erasure {
  Digest artifact;
  std::string reason;

  static Fields fields() { return Retraction::fields(); }
  static Erasure read(const Json& predicate, Subjects subjects);
};

/// A maintainer stops a key from posting notes, or lets it post again.
struct Bar {
  bool barred;

  static Fields fields();
  static Bar read(const Json& predicate, Subjects subjects);
};

/// What attestations and reports share. No level or rank ever reads one.
///
/// In format 1 a note's fields() hold its words. In format 2 it has closed_fields(), and its words
/// are in a body, which can be erased.
struct NoteOnRun {
  Digest run;
  std::vector<Content> content;  ///< The body, and then each attachment. They have no owner yet.
};

/// Whether `text` is 32 hex digits, which have no room for words.
bool is_nonce(std::string_view text);

/// The shape of a note's body.
const Schema& note_body_schema();

/// Anyone says how a run fared in their hands.
struct Attestation : NoteOnRun {
  enum class Type : std::uint8_t {
    reproduced,
    could_not_reproduce,
    environment_note,
    regression_observed
  };

  Type type;
  std::optional<Measurement> measured;  ///< It has a value and a unit only.
  static Fields fields();
  static Fields closed_fields();
  static Attestation read(const Json& predicate, Subjects subjects);
};

/// Anyone tells the maintainers of a problem with a run.
struct Report : NoteOnRun {
  enum class Reason : std::uint8_t {
    incorrect_result,
    wrong_attribution,
    license_issue,
    comparability,
    other
  };

  Reason reason;

  static Fields fields();
  static Fields closed_fields();
  static Report read(const Json& predicate, Subjects subjects);
};

/// The signer of `note` takes it back.
struct Withdrawal {
  Digest run;
  Digest note;

  static Fields fields() { return {}; }
  static Withdrawal read(const Json& predicate, Subjects subjects);
};

/// A maintainer hides, shows or erases `note`, or rules on it if it is a report.
struct Moderation {
  enum class Action : std::uint8_t { hide, unhide, uphold, dismiss, erase };

  Digest run;
  Digest note;
  Action action;
  std::string reason;

  static Fields fields();
  static Moderation read(const Json& predicate, Subjects subjects);
};

template <>
inline constexpr auto names<Attestation::Type> =
    spelled("reproduced", "could_not_reproduce", "environment_note", "regression_observed");
template <>
inline constexpr auto names<Report::Reason> =
    spelled("incorrect_result", "wrong_attribution", "license_issue", "comparability", "other");
template <>
inline constexpr auto names<Moderation::Action> =
    spelled("hide", "unhide", "uphold", "dismiss", "erase");

/// Which of a statement's subjects come into the ledger with it.
enum class Admits : std::uint8_t { nothing, all_subjects, new_subjects };

/// Where the map lists a statement, beside the `record:` of its own digest.
enum class FiledUnder : std::uint8_t { nothing, policy, decisions, notes };

/// All that admission, the index and proofs know of a type before they read its body.
struct StatementType {
  std::string_view name;
  std::optional<Role> signer;  ///< Any key may sign a type that has none.
  std::size_t fewest_subjects;
  std::size_t most_subjects;
  Admits admits;
  FiledUnder filed_under;
  std::uint64_t first_format = 1;
  bool is_open_to_authors = false;  ///< For records of their own.
};

template <class Body>
struct Row {
  StatementType type;
};

// clang-format off
inline constexpr std::tuple statement_table{
  Row<PolicyChange>   {{"policy",        Role::maintainer, 1, 1,                Admits::nothing,      FiledUnder::policy}},
  Row<Publication>    {{"publication",   Role::publisher,  1, limits::subjects, Admits::all_subjects, FiledUnder::nothing,   1, true}},
  Row<ControlledRerun>{{"rerun",         Role::runner,     3, limits::subjects, Admits::new_subjects, FiledUnder::decisions}},
  Row<Retraction>     {{"retraction",    Role::maintainer, 1, 1,                Admits::nothing,      FiledUnder::decisions, 1, true}},
  Row<Supersession>   {{"supersession",  Role::maintainer, 2, 2,                Admits::nothing,      FiledUnder::decisions, 1, true}},
  Row<Reinstatement>  {{"reinstatement", Role::maintainer, 1, 1,                Admits::nothing,      FiledUnder::decisions}},
  Row<Attestation>    {{"attestation",   Role::submitter,  1, 1,                Admits::nothing,      FiledUnder::notes}},
  Row<Report>         {{"report",        Role::submitter,  1, 1,                Admits::nothing,      FiledUnder::notes}},
  Row<Withdrawal>     {{"withdrawal",    std::nullopt,     2, 2,                Admits::nothing,      FiledUnder::notes}},
  Row<Moderation>     {{"moderation",    Role::maintainer, 2, 2,                Admits::nothing,      FiledUnder::notes}},
    Row<ControlledResult>{{"result",       Role::runner,     3, limits::subjects, Admits::new_subjects, FiledUnder::decisions, 2}},
    Row<Abstention>     {{"abstention",    Role::runner,     1, 1,                Admits::nothing,      FiledUnder::decisions, 2}},
    Row<Erasure>        {{"erasure",       Role::maintainer, 1, 1,                Admits::nothing,      FiledUnder::decisions, 2}},
    Row<Bar>            {{"bar",           Role::maintainer, 1, 1,                Admits::nothing,      FiledUnder::decisions, 2}},
};
// clang-format on

template <class... Body>
std::variant<Body...> any_body_in(const std::tuple<Row<Body>...>& table);

using StatementBody = decltype(any_body_in(statement_table));

template <class Body>
inline constexpr StatementType statement_type = std::get<Row<Body>>(statement_table).type;

/// In the order of StatementBody's alternatives.
inline constexpr auto statement_types =
    std::apply([](auto... rows) { return std::array{rows.type...}; }, statement_table);

}  // namespace kledger
