#include "ledger/base/text.hpp"
#include "ledger/log/tlog_proof.hpp"
#include "verifier/audit/audit.hpp"
#include "verifier/cli/verify.hpp"
#include "verifier/paper/read/document_json.hpp"
#include "verifier/paper/read/formats.hpp"

namespace kledger {
namespace {

using Count = Option::Count;

constexpr std::size_t warnings_shown = 3;

std::string counts_line(const std::map<std::string_view, std::uint64_t>& counts) {
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [name, count] : counts) parts.push_back(fmt::format("{} {}", count, name));
  return join(parts, ", ");
}

void print_report(const AuditReport& report) {
  const auto print = [](const Finding& finding, const char* lead, Tone tone) {
    print_line(fmt::format("{}: {} [{}]",
                           finding.position ? fmt::format(" at entry {}", *finding.position) : "",
                           finding.message, finding.code),
               lead, tone);
  };
  for (const Finding& failure : report.findings.failures) print(failure, "FAILED", Tone::bad);
  if (!report.findings.ok() || !report.checkpoint) return;
  print_line(fmt::format(": {} entries of {}, as of {}", report.checkpoint->size(),
                         report.checkpoint->origin(), report.as_of),
             "ok", Tone::good);
  print_field("records", counts_line(report.kinds));
  print_field("evidence", counts_line(report.evidence));
  std::map<std::string_view, std::uint64_t> warnings;
  for (const Finding& warning : report.findings.warnings) {
    if (++warnings[warning.code] <= warnings_shown) print(warning, "warning", Tone::caution);
  }
  if (!warnings.empty())
    say("Warnings fail nothing; --json lists them all: {}.", counts_line(warnings));
}

int audit_command(Session& session) {
  return audit_and_report(session, session.arguments.has("PLACE")
                                       ? Location(session.arguments.text("PLACE"))
                                       : session.ledger().location());
}

void print_texts(std::string_view part, const std::vector<Text>& texts) {
  for (const Text& text : texts)
    say("{}: {}: {}", text.where().str(), part, replace_all(trim(text.str()), "\n", " "));
}

int read_command(Session& session) {
  const PaperInput input = read_paper_input(session.arguments.text("FILE"));
  const Document document =
      read_paper(input.content, session.arguments.text("--name", input.file), input.folder);
  if (session.wants_json()) return session.finish(document);
  print_texts("text", document.paragraphs);
  for (const PaperTable& table : document.tables) {
    print_texts("column", table.headings);
    for (const std::vector<Text>& row : table.rows) print_texts("cell", row);
  }
  for (const PaperEntry& note : document.footnotes)
    print_texts("footnote " + note.key, {note.text});
  for (const PaperEntry& entry : document.references)
    print_texts("reference " + entry.key, {entry.text});
  print_texts("listing", document.listings);
  return 0;
}

int prove(Session& session) {
  const Arguments& arguments = session.arguments;
  const Ref ref = Ref::parse(arguments.text("REF"));
  const Extras extras = extras_in(arguments);
  const std::string file = arguments.text("--output", "-");
  if (session.export_file())
    throw bad_usage("a catalog export is unsigned, so there is nothing to prove from it");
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
    const bool checks =
        session.ledger().location().is_remote() && !session.find_trust_file().empty();
    ProofSource source(checks ? std::optional(session.trust()) : std::nullopt, &session.ledger(),
                       {.remembers = true, .saves_to = saved});
    const RecordVerdict verdict = source.verdict_on(ref, extras);
    present = verdict.present() != nullptr;
    subject = present ? "of " + verdict.ref.str()
                      : "that " + verdict.ref.str() + " is not in this ledger";
  }
  const std::string proof = std::move(*saved).finish();
  write_output(file, proof);
  if (file == "-") {
    warn_of_alarm_at_source(session);
    return 0;
  }
  if (!session.wants_json()) say("Wrote a proof {} to {} ({} bytes).", subject, file, proof.size());
  return finish_reading(session,
                        {{"file", printable(file)}, {"bytes", proof.size()}, {"present", present}});
}

}  // namespace

int audit_and_report(Session& session, const Location& location) {
  AuditOptions options;
  if (session.arguments.has("--since"))
    options.since = read_checkpoints(session.arguments.text("--since"));
  const bool own_trust = session.find_trust_file().empty() && location.folder();
  const Trust trust =
      own_trust ? Trust::parse(read_file(location.folder()->trust())) : session.trust();
  const AuditReport report = audit(*location.files(), trust, options);
  if (!session.wants_json()) print_report(report);
  PlainJson answer = report;
  set_if_given(answer, "alarm", warn_of_alarm(session, location));
  return session.finish(answer, report.findings.ok() ? 0 : 1);
}

Commands auditor_commands() {
  const Option notes{"--notes", nullptr, "Also prove the attestations and reports"};
  const Option rank{"--rank", nullptr, "Also prove the rank"};
  return {
      {"verify",
       "Check what a paper says of the runs that it cites, or a record, or a saved proof",
       "kledger verify paper.pdf --save-proofs paper.proofs",
       {{"WHAT", nullptr,
         "A digest or id; a citation; a paper (PDF, LaTeX or its folder, BibTeX, Word, Markdown, "
         "HTML, a "
         "notebook or text); a proof, "
         "receipt, pasted page or manifest; or - for standard input",
         Count::at_least_one},
        {"--strict", nullptr, "Fail on a doubtful claim too"},
        {"--format", "FORMAT", "text (the default), or github for annotations in GitHub Actions"},
        notes,
        rank,
        {"--max-age", "TIME", "Refuse a proof older than this, such as 7d"},
        {"--since", "WHEN",
         "Refuse a proof older than a size, a date, or the checkpoints in a file"},
        {"--save-proofs", "FILE",
         "Save every proof that was used, compressed if FILE ends in .zst"},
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
         "Where to write it (default: standard output), compressed if FILE ends in .zst"},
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
