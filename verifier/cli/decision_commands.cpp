#include "ledger/base/text.hpp"
#include "verifier/cli/session.hpp"
#include "verifier/cli/terminal.hpp"

namespace kledger {
namespace {

using Count = Option::Count;

Delivery deliver_decision(Session& session, const StatementType& type,
                          std::vector<Subject> subjects, Json fields = Json::object()) {
  const SignerPtr signer =
      session.signer(type.signer == Role::maintainer ? Session::KeyDefault::maintainer
                                                     : Session::KeyDefault::none);
  const Draft draft{type, std::move(subjects),
                    fields.set("reason", session.arguments.prose("--reason"))};
  return session.deliver({draft.sign(session.origin(), *signer)});
}

int decide(Session& session, const StatementType& type, std::vector<Subject> subjects,
           Json fields = Json::object()) {
  return session.finish(deliver_decision(session, type, std::move(subjects), std::move(fields)));
}

Subject subject(Session& session, const char* argument) {
  return {session.resolve(session.arguments.text(argument))};
}

template <class Decision>
int decide_on_ref(Session& session) {
  return decide(session, statement_type<Decision>, {subject(session, "REF")});
}

int supersede(Session& session) {
  return decide(session, statement_type<Supersession>,
                {subject(session, "OLD"), subject(session, "NEW")});
}

// Whether `action` can be applied to a note that is in `state`, and would change it.
bool would_change(std::string_view action, const Statement& note, std::string_view state) {
  if (action == "erase") return state != "erased" && !note.note()->content.empty();
  if (action == "unhide") return state == "hidden";
  if (action == "hide") return state != "hidden" && state != "erased";
  return note.as<Report>() != nullptr && state != (action == "uphold" ? "upheld" : "dismissed");
}

// Gives the subjects for the one note that is named, or for each note of --signer.
std::vector<std::vector<Subject>> notes_named(Session& session, const char* argument,
                                              std::string_view action) {
  const Arguments& arguments = session.arguments;
  if (arguments.has(argument) == arguments.has("--signer"))
    throw bad_usage("give either {} or --signer KEY", argument);
  if (arguments.has(argument)) return {session.note_subjects(arguments.text(argument))};
  const std::string key = fingerprint_named(arguments.text("--signer"));
  std::vector<std::vector<Subject>> notes;
  std::size_t permanent = 0;
  for (const auto& [note, state] : session.notes_signed_by(key)) {
    if (would_change(action, *note, state)) notes.push_back({{note->target()}, {note->digest}});
    if (action == "erase" && note->note()->content.empty()) ++permanent;
  }
  if (permanent > 0)
    remark(fmt::format(
        "warning: {} of this key cannot be erased, being logged in format 1; hide them [{}]",
        counted(permanent, "note"), code::not_erasable.name));
  if (notes.empty()) throw refused(code::unknown_note, "the key {} has no note to {}", key, action);
  return notes;
}

PlainJson moderate_notes(Session& session, const char* argument, const std::string& action) {
  const SignerPtr signer = session.signer(Session::KeyDefault::maintainer);
  const Json fields =
      Json::object({{"action", action}, {"reason", session.arguments.prose("--reason")}});
  const std::string origin = session.origin();
  std::vector<Submission> moderations;
  for (std::vector<Subject>& subjects : notes_named(session, argument, action))
    moderations.push_back(
        {Draft{statement_type<Moderation>, std::move(subjects), fields}.sign(origin, *signer)});
  return session.deliver_all(moderations);
}

int moderate(Session& session) {
  return session.finish(moderate_notes(
      session, "STATEMENT",
      session.arguments.choice("--action", {"hide", "unhide", "uphold", "dismiss"})));
}

int erase(Session& session) {
  const Arguments& arguments = session.arguments;
  if (session.format() == 1)
    throw refused(code::not_erasable,
                  "this ledger is in format 1, where all bytes are part of the log. After `kledger "
                  "policy upgrade`, what is logged from then on can be erased");
  const auto ref = arguments.has("--signer") ? std::nullopt : Ref::read(arguments.text("WHAT"));
  const auto record = ref ? std::optional(session.prove(*ref).require_present()) : std::nullopt;
  const PlainJson answer =
      record && !record->statement
          ? PlainJson(deliver_decision(session, statement_type<Erasure>, {{record->digest}}))
          : moderate_notes(session, "WHAT", "erase");
  if (arguments.has("--output")) return session.finish(answer);
  session.ledger().await_erasure();
  if (!session.wants_json())
    say("The writer has deleted the bytes. A mirror does so at its next update, and a static copy "
        "at its next export. On a git remote, run `git reflog expire --expire=now --all && git gc "
        "--prune=now`.");
  return session.finish(answer);
}

int bar(Session& session) {
  return decide(session, statement_type<Bar>,
                {{digest_of_key(fingerprint_named(session.arguments.text("KEY")))}},
                Json::object({{"barred", !session.arguments.has("--lift")}}));
}

}  // namespace

Commands decision_commands() {
  const Option reason{"--reason", "TEXT", "Public and permanent", Count::required};
  const Option signer{"--signer", "KEY", "All the notes of this fingerprint or .pub file"};
  return {
      {"retract",
       "Mark a record as no longer good",
       "kledger retract sha256:9c85ed255343 --reason \"The timer was wrong\"",
       {ref_argument, reason, key_option, output_option},
       decide_on_ref<Retraction>},
      {"supersede",
       "Mark a record as replaced by another",
       "kledger supersede sha256:9c85ed255343 sha256:ecb2dd1d16ab --reason \"Measured again\"",
       {{"OLD", nullptr, "A REF", Count::required},
        {"NEW", nullptr, "A REF of the same kind", Count::required},
        reason,
        key_option,
        output_option},
       supersede},
      {"reinstate",
       "Undo a record's retraction and supersession",
       "kledger reinstate sha256:9c85ed255343 --reason \"Retracted in error\"",
       {ref_argument, reason, key_option, output_option},
       decide_on_ref<Reinstatement>},
      {"moderate",
       "Hide a note from pages and the API, or rule on a report",
       "kledger moderate 1042 --action hide --reason \"Spam\"",
       {{"STATEMENT", nullptr, "The note's digest or index"},
        signer,
        {"--action", "ACTION", "hide, unhide, uphold or dismiss", Count::required},
        reason,
        key_option,
        output_option},
       moderate},
      {"erase",
       "Delete a note's words and attachments, or an artifact's bytes, from every copy",
       "kledger erase 1042 --reason \"Personal data\"",
       {{"WHAT", nullptr, "A note's index or digest, or an artifact's digest"},
        signer,
        reason,
        key_option,
        output_option},
       erase},
      {"bar",
       "Stop a key from posting notes",
       "kledger bar spammer.pub --reason \"Spam\"",
       {{"KEY", nullptr, "Its fingerprint or .pub file", Count::required},
        {"--lift", nullptr, "Let it post again"},
        reason,
        key_option,
        output_option},
       bar},
      {"abstain",
       "Take all of your lab's reruns of a run out of the count, for good",
       "kledger abstain sha256:9c85ed255343 --reason \"The card was throttling\" --key runner.key",
       {ref_argument, reason, key_option, output_option},
       decide_on_ref<Abstention>},
  };
}

}  // namespace kledger
