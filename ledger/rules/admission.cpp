#include "ledger/rules/admission.hpp"

#include <set>

#include "ledger/base/errors.hpp"
#include "ledger/rules/authority.hpp"
#include "ledger/rules/lifecycle.hpp"

namespace kledger {
namespace {

using ToAppend = std::vector<const Listed*>;

StoredRecord require_run(const View& view, const Digest& digest) {
  auto run = find_standing(view, digest);
  if (!run || !is_run(run->kind()))
    throw refused(code::unknown_run, "{} is not a run in this ledger", digest.str());
  return std::move(*run);
}

StoredRecord require_record(const View& view, const Digest& digest) {
  auto record = find_record(view, digest);
  if (!record || record->kind() == Kind::statement)
    throw refused(code::unknown_record, "{} is not a manifest or artifact in this ledger",
                  digest.str());
  return std::move(*record);
}

const Listed& require_sent(const Submission& submission, const Digest& digest) {
  const auto found = std::ranges::find_if(
      submission.records, [&](const Listed& listed) { return listed.record.digest == digest; });
  if (found == submission.records.end())
    throw refused(code::records_mismatch, "the statement signs {}, which did not come with it",
                  digest.str());
  return *found;
}

// Establishes that nothing comes in that the statement's signer did not sign for.
void require_signed_records(const Submission& submission) {
  const Statement& statement = submission.statement;
  if (!submission.records.empty() && statement.type().admits == Admits::nothing) {
    throw refused(code::records_not_allowed,
                  "only a publication or a rerun admits records, and this is of type {}",
                  statement.type().name);
  }
  for (const auto& [record, listing] : submission.records)
    statement.require_covers(record.digest, record.kind(), listing);
}

// Establishes that each admitted subject is there to append, and that no digest gets two kinds.
ToAppend records_to_append(const View& view, const Submission& submission) {
  ToAppend records;
  for (const Subject& subject : submission.statement.subjects) {
    if (!subject.admitted_as) continue;
    const auto stored = find_record(view, subject.digest);
    if (stored && stored->kind() != subject.admitted_as) {
      throw refused(code::kind_mismatch, "{} is in the ledger with the kind {}",
                    subject.digest.str(), name_of(stored->kind()));
    }
    if (stored && stored->stands() && submission.statement.type().admits == Admits::new_subjects)
      continue;
    records.push_back(&require_sent(submission, subject.digest));
  }
  return records;
}

// Establishes that an id names one digest for ever.
void require_unbound_ids(const View& view, const ToAppend& records) {
  std::set<std::string_view> seen;
  for (const Listed* listed : records) {
    if (!listed->listing) continue;
    for (const std::string& id : listed->listing->ids()) {
      const Digest& digest = listed->record.digest;
      if (!seen.insert(id).second || find_id(view, id).value_or(digest) != digest)
        throw refused(code::id_rebound, "the id {} is bound to another digest than {}", id,
                      digest.str());
    }
  }
}

// Establishes that the subjects are exactly what the result names, so that the map can list the
// rerun under each without reading the result. Whether it counts is for rerun.hpp.
void check_rerun(const View& view, const ControlledRerun& rerun, const Submission& submission) {
  const auto require = [](bool holds, std::string_view rule) {
    if (!holds) throw refused(code::bad_rerun, "{}", rule);
  };
  const auto is = [](const Subject& subject, const Digest& digest, Kind kind) {
    return subject.digest == digest && subject.admitted_as.value_or(kind) == kind;
  };
  require(require_run(view, rerun.original.digest).kind() == Kind::benchmark_run,
          "only a benchmark run can be rerun");
  require(!rerun.original.admitted_as && rerun.result.admitted_as == Kind::benchmark_run,
          "a rerun names the original run, and then admits the result run");

  const auto stored = find_record(view, rerun.result.digest);
  const Facts& result =
      stored ? stored->facts : require_sent(submission, rerun.result.digest).record.facts;
  require(is(rerun.environment, result.environment, Kind::environment),
          "a rerun's third subject is the result's environment");
  require(
      std::ranges::equal(rerun.evidence, result.raw_evidence,
                         [&](const Subject& subject, const Digest& named) {
                           return is(subject, named, Kind::artifact);
                         }),
      "a rerun's other subjects are the raw evidence that the result names, in order of digest");
}

void check_retraction(const View& view, const Retraction& retraction) {
  if (lifecycle_of(view, require_record(view, retraction.record).digest).retraction)
    throw refused(code::already_retracted, "{} is already retracted", retraction.record.str());
}

// Establishes that a record has at most one successor, of its own kind.
void check_supersession(const View& view, const Supersession& supersession,
                        SupersessionChains& chains) {
  const Kind kind = require_record(view, supersession.record).kind();
  if (require_record(view, supersession.successor).kind() != kind)
    throw refused(code::kind_mismatch, "a {} can be superseded only by another", name_of(kind));
  chains.require_no_cycle(supersession.record, supersession.successor,
                          [&](const Digest& record) { return successor_of(view, record); });
  if (successor_of(view, supersession.record)) {
    throw refused(code::already_superseded, "{} is already superseded; reinstate it first",
                  supersession.record.str());
  }
}

void check_reinstatement(const View& view, const Reinstatement& reinstatement) {
  if (lifecycle_of(view, require_record(view, reinstatement.record).digest).active())
    throw refused(code::already_active, "{} is neither retracted nor superseded",
                  reinstatement.record.str());
}

std::shared_ptr<const Statement> require_note(const View& view, const Digest& run,
                                              const Digest& note) {
  const auto stored = find_record(view, note);
  auto statement =
      stored && stored->kind() == Kind::statement ? view.statement(stored->first) : nullptr;
  if (!statement || statement->note() == nullptr || statement->note()->run != run)
    throw refused(code::unknown_note, "{} is not an attestation or report on that run", note.str());
  return statement;
}

void check_withdrawal(const View& view, const Withdrawal& withdrawal, const PublicKey& signer) {
  const auto note = require_note(view, withdrawal.run, withdrawal.note);
  if (signer != note->signer())
    throw refused(code::not_the_signer, "only the key {} can withdraw this note",
                  note->signer().fingerprint());
}

void check_moderation(const View& view, const Moderation& moderation) {
  const auto note = require_note(view, moderation.run, moderation.note);
  const bool is_ruling = moderation.action == Moderation::Action::uphold ||
                         moderation.action == Moderation::Action::dismiss;
  if (is_ruling && note->as<Report>() == nullptr)
    throw refused(code::unknown_note, "only a report can be upheld or dismissed");
}

}  // namespace

std::vector<const Listed*> admit(const View& view, const Submission& submission) {
  SupersessionChains chains;
  return admit(view, submission, chains);
}

std::vector<const Listed*> admit(const View& view, const Submission& submission,
                                 SupersessionChains& chains) {
  const Statement& statement = submission.statement;
  authorize(statement, view.size(), view.policies());
  require_signed_records(submission);
  ToAppend records = records_to_append(view, submission);
  match(
      statement.body,  //
      [](const PolicyChange& /*judged by authorize()*/) {},
      [&](const Publication&) { require_unbound_ids(view, records); },
      [&](const ControlledRerun& rerun) { check_rerun(view, rerun, submission); },
      [&](const Retraction& retraction) { check_retraction(view, retraction); },
      [&](const Supersession& supersession) { check_supersession(view, supersession, chains); },
      [&](const Reinstatement& reinstatement) {
        check_reinstatement(view, reinstatement);
        chains.forget();
      },
      [&](const NoteOnRun& note) { require_run(view, note.run); },
      [&](const Withdrawal& withdrawal) { check_withdrawal(view, withdrawal, statement.signer()); },
      [&](const Moderation& moderation) { check_moderation(view, moderation); });
  return records;
}

}  // namespace kledger
