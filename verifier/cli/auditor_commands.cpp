#include "ledger/base/text.hpp"
#include "ledger/log/tlog_proof.hpp"
#include "ledger/system/progress.hpp"
#include "ledger/system/text_file.hpp"
#include "verifier/check/accepted.hpp"
#include "verifier/check/check.hpp"
#include "verifier/cli/print_report.hpp"
#include "verifier/mirror/reported_alarm.hpp"
#include "verifier/paper/read/document_json.hpp"
#include "verifier/paper/read/formats.hpp"

namespace kledger {
namespace {

using Count = Option::Count;

Extras extras_in(const Arguments& arguments) {
  return {arguments.has("--notes"), arguments.has("--rank")};
}

// A `--since` is a checkpoint's file, a size, a date or a time.
Freshness freshness_in(const Arguments& arguments) {
  Freshness freshness{arguments.interval("--max-age")};
  if (!arguments.has("--since")) return freshness;
  const std::string since = arguments.text("--since");
  const auto size = parse_decimal(since);
  freshness.since_size = size.value_or(0);
  freshness.since_time = since.size() == 10 ? parse_date(since) : parse_time(since);
  if (size || freshness.since_time) return freshness;
  if (since.empty() || (is_digit(since.front()) && !is_present(since)))
    throw bad_usage("--since takes a size, a date, a time in UTC or a file, not {}",
                    excerpt(since));
  freshness.since = read_checkpoints(since);
  return freshness;
}

void refuse_needless_options(Session& session, const Input& input, const Freshness& freshness) {
  const auto refuse = [&](std::initializer_list<const char*> options, std::string_view subject) {
    for (const char* option : options) {
      if (session.arguments.has(option))
        throw bad_usage("{} does not apply to {}", option, subject);
    }
  };
  if (input.form == Input::Form::ledger) {
    if (freshness.since.empty())
      refuse({"--since"}, "a ledger, unless it names a checkpoint's file");
    refuse({"--proofs", "--save-proofs", "--rank", "--notes", "--max-age", "--strict", "--format",
            "--accept", "--write-accepted"},
           "a ledger, which is audited whole");
  } else if (input.kind == FileKind::proofs) {
    refuse({"--proofs", "--format", "--accept", "--write-accepted"}, name_of(input.kind));
  } else if (input.is_proof()) {
    refuse({"--proofs", "--save-proofs", "--rank", "--notes", "--strict", "--format", "--accept",
            "--write-accepted"},
           name_of(input.kind));
  }
  if (session.is_export())
    refuse({"--proofs", "--save-proofs", "--max-age", "--since"},
           "a catalog export, which nobody has signed");
}

// A fault that the check itself has proven stands, whatever the ledger's alarm.
int conclude(Session& session, CheckReport report, const std::string& place,
             const std::optional<Alarm>& alarm) {
  const bool is_proven_false = report.audit
                                   ? report.exit_code != 0
                                   : std::ranges::any_of(report.rows, &Checked::false_proof);
  if (alarm && is_proven_false) report.warnings.push_back(explain(place, *alarm));
  if (!is_proven_false) heed_alarm(session, place, alarm);
  print_report(session, report);
  for (PlainJson& answer : report.json.is_array()
                               ? std::span(report.json.get_ref<PlainJson::array_t&>())
                               : std::span(&report.json, 1))
    set_if_given(answer, "alarm", alarm);
  if (report.saved_proofs)
    write_output(session.arguments.text("--save-proofs"), *report.saved_proofs);
  return session.finish(report.json, report.exit_code);
}

int verify(Session& session) {
  const Arguments& arguments = session.arguments;
  if (const std::string format = arguments.text("--format", "text");
      format != "text" && (format != "github" || session.wants_json()))
    throw bad_usage("--format is text or github, and does not go with --json");
  std::vector<Input> inputs;
  const std::vector<std::string> given = arguments.list("WHAT");
  for (const std::string& word : given) inputs.push_back(Input::of_word(word, given.size() == 1));
  const Input& first = inputs.front();
  ProgressBar progress("Checking records");
  std::size_t asked = 0;
  const CheckOptions options{
      .extras = extras_in(arguments),
      .freshness = freshness_in(arguments),
      .strict = arguments.has("--strict"),
      .as_documents = arguments.has("--format") || arguments.has("--accept") ||
                      arguments.has("--write-accepted"),
      .proof_files = arguments.list("--proofs"),
      .compares_saved = arguments.has("--ledger"),
      .saves_to = arguments.text("--save-proofs"),
      .accepted = arguments.has("--accept") ? read_accepted(arguments.text("--accept"))
                                            : std::set<std::string>(),
      .accepts_all = arguments.has("--write-accepted"),
      .on_record = [&] { progress.show(++asked); }};
  if (inputs.size() == 1 || session.is_export())
    refuse_needless_options(session, first, options.freshness);
  CheckReport report = check(session, inputs, options);
  if (options.accepts_all)
    write_output(arguments.text("--write-accepted"), accepted_file(report.rows));
  if (first.form == Input::Form::ledger)
    return conclude(session, std::move(report), first.content,
                    reported_alarm(Location(first.content)));
  return conclude(session, std::move(report), session.options().ledger, session.alarm());
}

int audit_command(Session& session) {
  const Arguments& arguments = session.arguments;
  const Location location =
      arguments.has("PLACE") ? Location(arguments.text("PLACE")) : session.ledger().location();
  CheckReport report =
      check_ledger(session, location,
                   arguments.has("--since") ? read_checkpoints(arguments.text("--since"))
                                            : std::vector<Checkpoint>());
  return conclude(session, std::move(report), location.name(), reported_alarm(location));
}

void print_texts(std::string_view part, const std::vector<Text>& texts) {
  for (const Text& text : texts)
    say("{}: {}: {}", text.where().str(), part, replace_all(trim(text.str()), "\n", " "));
}

int read_command(Session& session) {
  Input input = Input::of_path(session.arguments.text("FILE"));
  if (input.unread) read_rest(input.unread, input.content, input.file);
  const Document document =
      read_paper(input.content, session.arguments.text("--name", input.file), input.folder);
  if (session.wants_json()) return session.finish(document);
  print_texts("text", document.paragraphs);
  for (const PaperTable& table : document.tables) {
    const std::size_t headings = table.count_headings();
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      for (const PaperTable::Cell& cell : table.rows[row])
        print_texts(row < headings ? "column" : "cell", {cell.text});
    }
  }
  for (const PaperEntry& note : document.footnotes)
    print_texts("footnote " + note.key, {note.text});
  for (const PaperEntry& entry : document.references)
    print_texts("reference " + entry.key, {entry.text});
  print_texts("listing", document.listings);
  for (const Unread& part : document.unread)
    say("{}: unread: {}: {}", part.where.str(), part.name, part.why);
  return 0;
}

int prove(Session& session) {
  const Arguments& arguments = session.arguments;
  const Ref ref = session.ref_named(arguments.text("REF"));
  const Extras extras = extras_in(arguments);
  const std::string file = arguments.text("--output", "-");
  if (session.is_export())
    throw bad_usage("a catalog export is unsigned, so there is nothing to prove from it");
  session.require_reliable();
  const auto saved = std::make_shared<ProofFile>(file);
  std::string subject = "of " + ref.str();
  bool present = true;
  if (arguments.has("--tlog-proof")) {
    if (extras != Extras()) throw bad_usage("a --tlog-proof cannot prove --notes or --rank");
    const Digest digest = session.resolve(ref.str());
    const std::string text = session.ledger().get("/v1/records/" + digest.str() + "/tlog-proof");
    const TlogProof given = TlogProof::parse(text);
    if (given.included_entry().digest != digest)
      throw refused(code::bad_proof, "the ledger's proof is not about {}", digest.str());
    if (!session.find_trust_file().empty() &&
        session.trust().log_signers(Checkpoint::parse(given.checkpoint)).empty())
      throw refused(code::untrusted_checkpoint,
                    "the proof is not signed by a log key in the trust file");
    saved->add(text);
  } else {
    ProofSource source = session.proofs({.remembers = true, .saves_to = saved});
    const RecordVerdict verdict = source.verdict_on(ref, extras);
    present = verdict.present() != nullptr;
    subject = present ? "of " + verdict.ref.str()
                      : "that " + verdict.ref.str() + " is not in this ledger";
  }
  const std::string proof = std::move(*saved).finish();
  write_output(file, proof);
  if (file == "-") {
    heed_alarm(session);
    return 0;
  }
  if (!session.wants_json()) say("Wrote a proof {} to {} ({} bytes).", subject, file, proof.size());
  return finish_reading(session,
                        {{"file", printable(file)}, {"bytes", proof.size()}, {"present", present}});
}

}  // namespace

Commands auditor_commands() {
  const Option notes{"--notes", nullptr, "Also prove the attestations and reports"};
  const Option rank{"--rank", nullptr, "Also prove the rank"};
  return {
      {"verify",
       "Check what a paper says of the runs that it cites, or a record, or a saved proof",
       "kledger verify paper.pdf --save-proofs paper.proofs",
       {{"WHAT", nullptr,
         "A digest or id; a citation; a paper (PDF, LaTeX or its folder or archive, BibTeX, Word, "
         "Markdown, HTML, a notebook or text); a proof, receipt, pasted page or manifest; or - for "
         "standard input",
         Count::at_least_one},
        {"--strict", nullptr, "Exit 1 on any doubtful claim, and on a run that is in doubt"},
        {"--accept", "FILE",
         "Pass the doubts in this file, until their sentence or record changes"},
        {"--write-accepted", "FILE", "Pass all of today's doubts, and record them for --accept",
         Count::optional, FileKind::accepted},
        {"--format", "FORMAT", "text (the default), or github for annotations in GitHub Actions"},
        notes,
        rank,
        {"--max-age", "TIME", "Refuse a proof older than this, such as 7d"},
        {"--since", "WHEN",
         "Refuse a proof older than a size, a date, or the checkpoints in a file"},
        {"--save-proofs", "FILE", "Save every proof that was used, compressed if FILE ends in .zst",
         Count::optional, FileKind::proofs},
        {"--proofs", "FILE",
         "Check against saved proofs; with --ledger too, say what has changed since", Count::any}},
       heeding_alarm<verify>},
      {"read",
       "Show a paper as `verify` reads it, to see why a number was not checked",
       "kledger read paper.pdf",
       {{"FILE", nullptr, "A paper; - is standard input", Count::required},
        {"--name", "NAME", "Read it as a file of this name"}},
       read_command},
      {"prove",
       "Save a proof that a record is, or is not, in the ledger",
       "kledger prove sha256:9c85ed255343 -o run.proof",
       {ref_argument,
        {"--output", "FILE",
         "Where to write it (default: standard output), compressed if FILE ends in .zst",
         Count::optional, FileKind::proofs},
        notes,
        rank,
        {"--tlog-proof", nullptr,
         "A plain C2SP proof of inclusion, which leaves the lifecycle unknown"}},
       heeding_alarm<prove>},
      {"audit",
       "Check a whole ledger from its files, trusting only the trust file",
       "kledger audit --ledger clone --trust trust",
       {{"PLACE", nullptr, "The same as --ledger"},
        {"--since", "FILE",
         "An earlier checkpoint, receipt or file of proofs that the log must extend"}},
       audit_command},
  };
}

}  // namespace kledger
