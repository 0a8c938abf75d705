#include <charconv>

#include "ledger/base/bytes.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/parse.hpp"
#include "ledger/keyring/key_file.hpp"
#include "ledger/rules/admission.hpp"
#include "ledger/rules/content.hpp"
#include "ledger/rules/rerun.hpp"
#include "ledger/system/text_file.hpp"
#include "ledger/writer/screening.hpp"
#include "verifier/cli/session.hpp"
#include "verifier/verdict/readable.hpp"

namespace kledger {
namespace {

using Count = Option::Count;

int keygen(Session& session) {
  const std::string file = session.arguments.text("FILE");
  const std::string type = session.arguments.choice("--type", {"ed25519", "p256"});
  const Secret passphrase =
      session.arguments.has("--passphrase") ? ask_passphrase(file) : Secret("");
  const PublicKey key =
      create_key_files(file, type == "p256" ? Algorithm::p256 : Algorithm::ed25519,
                       passphrase.view())
          ->public_key();
  if (!session.wants_json())
    say("Wrote {0} (keep it secret) and {0}.pub. Its fingerprint is {1}", file, key.fingerprint());
  return session.finish(
      {{"file", printable(file)}, {"key", key.str()}, {"fingerprint", key.fingerprint()}});
}

// "135 us" is kept as nanoseconds; "8840.4 tokens_s" as it is.
Json measured_value(Session& session, std::string_view text) {
  double value = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed);
  const std::string_view unit = trim({end, text.data() + text.size()});
  if (error != std::errc() || !is_digit(text.front()) || words(unit).size() != 1 ||
      contains(text, ",")) {
    throw bad_usage(
        "--measured takes a number with a decimal point and a unit, such as \"135.2 us\", not {}",
        excerpt(text));
  }
  if (time_unit_exponent(unit))
    return Json::object({{"value", parse_duration(text)}, {"unit", "ns"}});
  // Pages show KernelIndex's `tokens_s` as `tokens/s`, but a run may spell its unit either way.
  std::string spelled = replace_all(unit, "/s", "_s");
  if (spelled != unit && !session.arguments.has("--output")) {
    const RecordVerdict verdict =
        session.prove(Ref(session.resolve(session.arguments.text("REF"))));
    const Present* run = verdict.present();
    if (run != nullptr && run->facts.primary && run->facts.primary->unit == unit) spelled = unit;
  }
  return Json::object({{"value", value}, {"unit", spelled}});
}

// Nothing stops such a post, but its author may have the wrong run or the wrong unit.
void warn_before_posting(Session& session, const Statement& statement) {
  const RecordVerdict verdict = session.prove(Ref(statement.note()->run));
  const Present* run = verdict.present();
  if (run == nullptr) return;
  if (const auto& retraction = run->lifecycle.retraction)
    remark("warning: this run is retracted: " + retraction->reason);
  const auto* attestation = statement.as<Attestation>();
  if (attestation == nullptr || attestation->type != Attestation::Type::reproduced ||
      !attestation->measured || !run->facts.primary)
    return;
  const PolicyHistory history = session.policies();
  const Policy& policy = history.latest();
  if (!is_within_tolerance(attestation->measured->in_base_unit(),
                           run->facts.primary->in_base_unit(), policy)) {
    remark(
        fmt::format("warning: this says \"reproduced\", but {} is more than {}% from the run's {}",
                    detailed_value(*attestation->measured),
                    static_cast<double>(policy.tolerance_basis_points) / 100,
                    detailed_value(*run->facts.primary)));
  }
}

int rehearse(Session& session, const Submission& submission) {
  require_no_secret(submission);
  std::ignore = admit(Snapshot(session.ledger().ledger().index()), submission);
  const Statement& statement = submission.statement;
  if (!session.wants_json())
    say("Would record the {} on {}. Nothing was sent.", statement.type().name,
        statement.note()->run.str());
  return session.finish({{"dryRun", true}, {"run", statement.note()->run}});
}

std::vector<Attachment> attachments_in(const Arguments& arguments) {
  std::vector<Attachment> attachments;
  for (const std::string& file : arguments.list("--attach")) {
    attachments.push_back(
        {printable(Path(file).filename().string()), read_file(file, limits::attached_bytes)});
    if (attachments.back().bytes.empty())
      throw bad_usage("{} is empty, so there is nothing to attach", file);
  }
  if (attachments.size() > limits::attachments)
    throw bad_usage("a note has at most {} attachments", limits::attachments);
  return attachments;
}

// Writes the payload for another program to sign, and the content that must then be sent with it.
int hand_to_signer(Session& session, const NoteDraft& note) {
  const Arguments& arguments = session.arguments;
  if (!arguments.has("--signer") || !arguments.has("--statement") || !arguments.has("--content"))
    throw bad_usage("--signer, --statement and --content go together");
  for (const char* option : {"--key", "--output", "--dry-run"}) {
    if (arguments.has(option))
      throw bad_usage("{} does not go with --signer, which signs and sends nothing", option);
  }
  const std::string statement = arguments.text("--statement");
  const std::string content = arguments.text("--content");
  if (statement == content) throw bad_usage("--statement and --content must name two files");
  const Envelope envelope =
      note.draft.envelope(session.origin(), {read_public_key(arguments.text("--signer"))});
  Json pieces = Json::array();
  for (const std::string& bytes : note.content) pieces.push(to_base64(bytes));
  write_output(content, canonical(Json::object({{"content", pieces}})) + '\n');
  write_output(statement, envelope.payload);
  if (!session.wants_json())
    remark(fmt::format(
        "Sign {} into a DSSE envelope, and send that with `kledger submit FILE --content {}`.",
        statement, content));
  return session.finish({{"statement", printable(statement)}, {"content", printable(content)}});
}

int post(Session& session, const StatementType& type, Json fields) {
  const Arguments& arguments = session.arguments;
  if (arguments.has("--dry-run") && arguments.has("--output"))
    throw bad_usage("--dry-run writes nothing, so it takes no --output");
  fields.set("note", arguments.prose("--note"))
      .set_if_given("evidenceUrl", arguments.prose("--evidence-url"));
  const bool signs_elsewhere =
      arguments.has("--signer") || arguments.has("--statement") || arguments.has("--content");
  const SignerPtr signer = signs_elsewhere ? nullptr : session.signer(Session::KeyDefault::none);
  const std::uint64_t format = session.format();
  const NoteDraft note(type, session.resolve(arguments.text("REF")), std::move(fields),
                       attachments_in(arguments), format);
  if (signs_elsewhere) return hand_to_signer(session, note);
  const Submission submission = note.sign(session.origin(), *signer);

  // A digest and a trust file are enough to sign into a file, with no ledger in reach.
  if (!arguments.has("--output")) warn_before_posting(session, submission.statement);
  if (arguments.has("--dry-run")) return rehearse(session, submission);
  const Delivery answer = session.deliver(submission);
  remark(fmt::format("Once sent, a note is public{}. It never changes an evidence level.",
                     format == 1
                         ? " and permanent: it can be withdrawn, but every clone keeps it"
                         : ": you can withdraw it, but only a maintainer can erase its words"));
  return session.finish(answer);
}

int attest(Session& session) {
  const Arguments& arguments = session.arguments;
  Json fields =
      Json::object({{"type", arguments.choice("--type", all_names<Attestation::Type>())}});
  fields.set_if_given("environment", arguments.prose("--environment"))
      .set_if_given("name", arguments.prose("--name"));
  if (arguments.has("--measured"))
    fields.set("measured", measured_value(session, trim(arguments.prose("--measured"))));
  return post(session, statement_type<Attestation>, std::move(fields));
}

int report(Session& session) {
  const std::string reason = session.arguments.choice("--reason", all_names<Report::Reason>());
  return post(session, statement_type<Report>, Json::object({{"reason", reason}}));
}

int withdraw(Session& session) {
  const SignerPtr signer = session.signer(Session::KeyDefault::none);
  const Draft draft{statement_type<Withdrawal>,
                    session.note_subjects(session.arguments.text("STATEMENT"))};
  return session.finish(session.deliver({draft.sign(session.origin(), *signer)}));
}

// Returns the DSSE envelope in a Sigstore bundle, or in the older bundle of cosign, and anything
// else as it is. A statement names its own keys, so certificates and Rekor entries play no part.
Json out_of_bundle(Json json) {
  if (json.has("dsseEnvelope")) return json.take("dsseEnvelope");
  if (!json.has("messageSignature") && !json.has("base64Signature")) return json;
  if (auto envelope =
          parse_json_quickly(from_any_base64(json["base64Signature"].text()).value_or("")))
    return *std::move(envelope);
  throw refused(code::bad_envelope,
                "this Sigstore bundle signs a file, and holds no DSSE envelope; make one with "
                "`cosign attest-blob --statement FILE`");
}

int submit(Session& session) {
  const std::string file = session.arguments.text("FILE");
  const std::string content_file = session.arguments.text("--content");
  const Json content = content_file.empty()
                           ? Json()
                           : parse_json(read_text(content_file), {input_label(content_file)});
  std::vector<Submission> submissions;
  split_json_values(
      read_text(file), {input_label(file)}, [&](std::string_view text, const Place& place) {
        Json json = parse_json(text, place);
        try {
          json = out_of_bundle(std::move(json));
          if (!content.is_null())
            json = Json::object({{"envelope", std::move(json)}, {"content", content["content"]}});
          submissions.push_back(Submission::read(json));
        } catch (const Error& error) {
          throw error.at(place.str());
        }
      });
  if (submissions.empty())
    throw refused(code::bad_submission, "{} holds no submission", input_label(file));
  return session.finish(session.deliver_all(submissions));
}

}  // namespace

Commands submitter_commands() {
  const Option note{"--note", "TEXT", "Up to 2,000 characters, and public; give no contact details",
                    Count::required};
  const Option evidence{"--evidence-url", "URL", "An https link to logs or data"};
  const Option dry_run{"--dry-run", nullptr, "Check it and give any warning, but send nothing"};
  const Option attach{"--attach", "FILE", "A log or a trace; up to 4, of 1 MiB together",
                      Count::any};
  const Option outside{"--signer", "PUB",
                       "Sign nothing, but prepare the note for a program that holds this key"};
  const Option statement{"--statement", "FILE",
                         "With --signer: where to write what is to be signed", Count::optional,
                         FileKind::unsigned_statement};
  const Option content{"--content", "FILE",
                       "With --signer: where to write the words and attachments", Count::optional,
                       FileKind::content};
  return {
      {"keygen",
       "Make a signing key: FILE and FILE.pub",
       "kledger keygen my.key",
       {{"FILE", nullptr, "Never overwritten", Count::required},
        {"--type", "TYPE", "ed25519 (the default) or p256"},
        {"--passphrase", nullptr, "Encrypt it, with $KLEDGER_PASSPHRASE or what is typed"}},
       keygen},
      {"attest",
       "Post a public note on a run; it never changes the evidence level",
       "kledger attest sha256:9c85ed255343 --type reproduced --note \"Within 1%\" --measured \"135 "
       "us\" --key my.key",
       {ref_argument,
        {"--type", "TYPE",
         "reproduced, could_not_reproduce, environment_note or regression_observed",
         Count::required},
        note,
        {"--measured", "VALUE", "What you measured, such as \"135 us\""},
        {"--environment", "TEXT", "Where you measured it"},
        evidence,
        {"--name", "NAME", "Shown beside the note, as unverified"},
        attach,
        dry_run,
        key_option,
        output_option,
        outside,
        statement,
        content},
       attest},
      {"report",
       "Report a problem with a run, publicly",
       "kledger report sha256:9c85ed255343 --reason comparability --note \"Clocks were not "
       "locked\" --key my.key",
       {ref_argument,
        {"--reason", "REASON",
         "incorrect_result, wrong_attribution, license_issue, comparability or other",
         Count::required},
        note,
        evidence,
        attach,
        dry_run,
        key_option,
        output_option,
        outside,
        statement,
        content},
       report},
      {"withdraw",
       "Take back your own attestation or report",
       "kledger withdraw 1042 --key my.key",
       {{"STATEMENT", nullptr, "Its digest or its index", Count::required},
        key_option,
        output_option},
       withdraw},
      {"submit",
       "Send what a signing command wrote with -o, a DSSE envelope or a Sigstore bundle",
       "kledger submit attestation.json",
       {{"FILE", nullptr, "One submission, or one on each line; - is standard input",
         Count::required},
        {"--content", "FILE",
         "What `attest --content` wrote, for a note that another program has signed"}},
       submit},
  };
}

}  // namespace kledger
