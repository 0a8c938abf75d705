#include "verifier/cli/session.hpp"

namespace kledger {
namespace {

using Count = Option::Count;

int decide(Session& session, const StatementType& type, std::vector<Subject> subjects,
           Json fields = Json::object()) {
  const SignerPtr signer = session.signer(Session::KeyDefault::maintainer);
  const Draft draft{type, std::move(subjects),
                    fields.set("reason", session.arguments.prose("--reason"))};
  return session.finish(session.deliver({draft.sign(session.origin(), *signer)}));
}

Subject subject(Session& session, const char* argument) {
  return {session.resolve(session.arguments.text(argument))};
}

int retract(Session& session) {
  return decide(session, statement_type<Retraction>, {subject(session, "REF")});
}

int reinstate(Session& session) {
  return decide(session, statement_type<Reinstatement>, {subject(session, "REF")});
}

int supersede(Session& session) {
  return decide(session, statement_type<Supersession>,
                {subject(session, "OLD"), subject(session, "NEW")});
}

int moderate(Session& session) {
  const std::string action = session.arguments.choice("--action", all_names<Moderation::Action>());
  return decide(session, statement_type<Moderation>,
                session.note_subjects(session.arguments.text("STATEMENT")),
                Json::object({{"action", action}}));
}

}  // namespace

Commands maintainer_commands() {
  const Option reason{"--reason", "TEXT", "Public and permanent", Count::required};
  return {
      {"retract",
       "Mark a record as no longer good",
       "kledger retract sha256:9c85ed255343 --reason \"The timer was wrong\"",
       {ref_argument, reason, key_option, output_option},
       retract},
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
       reinstate},
      {"moderate",
       "Hide a note from pages and the API, or rule on a report",
       "kledger moderate 1042 --action hide --reason \"Spam\"",
       {{"STATEMENT", nullptr, "The note's digest or index", Count::required},
        {"--action", "ACTION", "hide, unhide, uphold or dismiss", Count::required},
        reason,
        key_option,
        output_option},
       moderate},
  };
}

}  // namespace kledger
