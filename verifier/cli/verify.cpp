#include "verifier/cli/verify.hpp"

#include "ledger/base/text.hpp"
#include "ledger/intake/text_file.hpp"
#include "ledger/json/print.hpp"
#include "ledger/log/tlog_proof.hpp"
#include "ledger/rules/authority.hpp"
#include "verifier/cli/print_record.hpp"
#include "verifier/paper/check.hpp"
#include "verifier/paper/read/formats.hpp"
#include "verifier/paper/read/readers.hpp"
#include "verifier/proof/fork.hpp"
#include "verifier/verdict/to_json.hpp"

namespace kledger {
namespace {

// A `--since` is a checkpoint's file, a size, a date or a time.
Freshness freshness_in(const Arguments& arguments) {
  Freshness freshness{arguments.interval("--max-age")};
  const std::string since = arguments.text("--since");
  if (since.empty()) return freshness;
  freshness.since_size = parse_decimal(since).value_or(0);
  freshness.since_time = since.size() == 10 ? parse_date(since) : parse_time(since);
  if (freshness.since_size == 0 && !freshness.since_time) freshness.since = read_checkpoints(since);
  return freshness;
}

void refuse_options(const Arguments& arguments, std::initializer_list<const char*> options,
                    std::string_view subject) {
  for (const char* option : options) {
    if (arguments.has(option)) throw bad_usage("{} does not apply to {}", option, subject);
  }
}

// Saved proofs meet a ledger only if --ledger names it, so that $KLEDGER_LEDGER opens no socket.
ProofSource open_source(Session& session, bool has_saved) {
  const Arguments& arguments = session.arguments;
  const bool live = !has_saved || arguments.has("--ledger");
  if (!live && arguments.has("--save-proofs"))
    throw bad_usage("--save-proofs needs --ledger to get newer proofs from");
  if (session.export_file())
    refuse_options(arguments, {"--proofs", "--save-proofs", "--max-age", "--since"},
                   "a catalog export, which nobody has signed");
  const std::string file = arguments.text("--save-proofs");
  Connection* ledger = live ? &session.ledger() : nullptr;
  return {session.trust(),
          ledger,
          {.freshness = freshness_in(arguments),
           .remembers = true,
           .saves_to = file.empty() ? nullptr : std::make_shared<ProofFile>(file)}};
}

void print_verdict(const Session& session, const Checked& checked) {
  const std::string_view status = name_of(checked.status);
  if (const Present* record = checked.record()) {
    print_line(": " + record->digest.str(), status,
               checked.status == CitationStatus::good && !checked.is_in_doubt() ? Tone::good
                                                                                : Tone::caution);
    print_summary(*record);
    print_warnings(record->warnings);
  } else {
    print_line(fmt::format(": {}: {}.", checked.verdict->ref.str(), checked.detail), status,
               Tone::bad);
  }
  session.print_as_of(checked.verdict->as_of);
}

void print_verdicts(const Session& session, const std::vector<Checked>& results) {
  for (const Checked& result : results) {
    const Present* record = result.record();
    say("{:<18}  {}  {}", name_of(result.status),
        record != nullptr ? record->digest.str() : result.verdict->ref.str(), result.detail);
    for (const std::string& caution : result.cautions) say("  {:<16}  {}", "caution", caution);
  }
  session.print_as_of(std::ranges::min_element(results, {}, [](const Checked& result) {
                        return result.verdict->as_of.size;
                      })->verdict->as_of);
  say("To check a paper against these, pass this file to --proofs.");
}

bool looks_like_proof(std::string_view text) {
  const auto has = [text](const char* key) { return contains(text, fmt::format("\"{}\"", key)); };
  return trim(text).starts_with('{') && (has("lookups") || (has("checkpoint") && has("entries")) ||
                                         contains(text, "\"kledger-proof/"));
}

// Each proof gives its own verdict. A ledger adds what has changed since, and the worse decides.
int verify_saved(Session& session, const PaperInput& input) {
  refuse_options(session.arguments, {"--proofs", "--strict", "--format"}, "a file of proofs");
  ProofSource source = open_source(session, true);
  std::vector<Checked> results;
  PlainJson verdicts;
  read_proofs(input.content, input.unread, input.file, [&](const Json& bundle) {
    verdicts.push_back(
        *results.emplace_back(check_verdict(source.with_doubts(source.add_saved(bundle)))).verdict);
  });
  std::vector<Checked> all = results;
  for (Checked& shown : results) {
    all.push_back(
        check_verdict(source.verdict_on(shown.verdict->ref, extras_in(session.arguments))));
    // People are shown the ledger's later word, unless it is better than the proof's.
    if (!session.wants_json() && source.has_compared() && all.back().status >= shown.status)
      shown = check_verdict(source.with_doubts(*all.back().verdict));
  }
  if (!session.wants_json())
    results.size() == 1 ? print_verdict(session, results.front())
                        : print_verdicts(session, results);
  return conclude(session, source, results.size() == 1 ? verdicts.front() : verdicts,
                  worst_exit_code(all));
}

// A tlog-proof comes with no policy, so nothing says whether an unknown kind was announced.
Entry entry_in(const TlogProof& proof) try {
  return proof.included_entry();
} catch (const Error& error) {
  throw error.code() == code::unknown_type ? upgrade_needed("the kind of this entry") : error;
}

int verify_tlog_proof(Session& session, std::string_view text) {
  refuse_options(session.arguments,
                 {"--proofs", "--save-proofs", "--rank", "--notes", "--strict", "--format"},
                 "a tlog-proof or receipt");
  const TlogProof proof = TlogProof::parse(text);
  const Checkpoint checkpoint = Checkpoint::parse(proof.checkpoint);
  require_signed(checkpoint, session.trust());
  const Entry entry = entry_in(proof);
  // Its checkpoint has no time, and is at least as recent as its entry.
  ProofSource source = open_source(session, true);
  source.require_fresh(checkpoint, entry.at);
  if (!session.wants_json()) {
    print_line(fmt::format(": the {} {} is entry {} of {}, as of size {}.", name_of(entry.kind),
                           entry.digest.str(), proof.index, checkpoint.origin(), checkpoint.size()),
               "included", Tone::good);
    say("Lifecycle unknown: a tlog-proof cannot show that no retraction followed. `kledger prove` "
        "makes a proof that does.");
  }
  return conclude(session, source,
                  {{"present", true},
                   {"digest", entry.digest},
                   {"kind", entry.kind},
                   {"index", proof.index},
                   {"metadata", entry.listing ? entry.listing->json()["metadata"] : Json()},
                   {"lifecycle", "unknown"},
                   {"asOf", {{"origin", checkpoint.origin()}, {"size", checkpoint.size()}}}},
                  0);
}

// What checks itself with no ledger: a proof, a receipt, or a mirror's evidence of a fork.
bool is_checked_offline(const PaperInput& input) {
  const std::string_view text = trim(input.content);
  return input.unread || text.starts_with("c2sp.org/tlog-proof") || looks_like_proof(text) ||
         (text.starts_with('{') && (contains(text, fmt::format("\"{}", Fork::format)) ||
                                    contains(text, "\"c2sp.org/tlog-proof")));
}

int verify_offline(Session& session, const PaperInput& input) {
  const std::string_view text = input.content;
  if (input.unread || looks_like_proof(text)) return verify_saved(session, input);
  if (!trim(text).starts_with('{')) return verify_tlog_proof(session, text);
  const Json json = parse_json(text, {input.file});
  if (json["format"].text() == Fork::format)
    throw refused(code::fork, "proven: {}", Fork::verify(json, session.trust()).summary());
  return verify_tlog_proof(session, Receipt::read(json).proof);
}

bool names_a_file(const std::string& word) {
  const std::string extension = Path(word).extension();
  return !contains(word, "://") && extension.size() > 1 && extension.size() <= 11 &&
         is_lower(extension[1]) && words(word).size() == 1;
}

bool is_name(const std::string& subject) {
  return subject != "-" && !is_present(subject) && !names_a_file(subject) &&
         words(subject).size() <= 1 && (Ref::read(subject) || !contains(subject, "://"));
}

// A paper's folder may be a git clone too, so a clone is a ledger only if it has no paper.
bool is_ledger_folder(const std::string& subject) {
  return is_present(subject) && std::filesystem::is_directory(subject) &&
         (is_present(LedgerFolder{subject}.repository()) ||
          is_present(Path(subject) / checkpoint_path) || is_present(Path(subject) / "tile") ||
          papers_in(subject).empty());
}

PaperInput read_subject(const std::string& subject) {
  if (is_name(subject)) return {"KernelIndex record " + Ref::parse(subject).str(), ""};
  if (subject != "-" && !is_present(subject) && !names_a_file(subject)) return {subject, ""};
  if (is_ledger_folder(subject))
    throw bad_usage("{} holds no paper, and a ledger is verified on its own", subject);
  if (is_present(subject) && std::filesystem::is_directory(subject)) {
    for (const Path& other : other_latex_documents(subject))
      remark(fmt::format("warning: {} is another document, and is checked only if you name it",
                         other.string()));
  }
  return read_paper_or_first_proof(subject);
}

}  // namespace

Extras extras_in(const Arguments& arguments) {
  return {arguments.has("--notes"), arguments.has("--rank")};
}

int conclude(Session& session, const ProofSource& source, PlainJson answer, int exit_code) {
  PlainJson changes = PlainJson::array();
  for (const auto& [ref, differences] : source.changes()) {
    changes.push_back({{"ref", ref.str()}, {"differences", differences}});
    if (!session.wants_json())
      print_line(
          fmt::format(" since the saved proof of {}: {}.", ref.str(), join(differences, "; ")),
          "changed", Tone::caution);
  }
  if (source.has_compared() && changes.empty() && !session.wants_json())
    say("Nothing that the saved proofs cover has changed.");
  for (const std::string& unchecked : source.unchecked()) remark("warning: " + unchecked);
  if (answer.is_object() && source.has_compared()) answer["changes"] = changes;
  if (answer.is_object() && !source.unchecked().empty()) answer["unchecked"] = source.unchecked();
  if (const auto alarm = warn_of_alarm_at_source(session)) {
    if (answer.is_object()) answer["alarm"] = *alarm;
    if (answer.is_array()) {
      for (PlainJson& verdict : answer) verdict["alarm"] = *alarm;
    }
  }
  if (const auto file = session.export_file(); file && answer.is_object())
    answer["unsignedExport"] = printable(*file);
  if (ProofFile* saved = source.saves_to())
    write_output(session.arguments.text("--save-proofs"), std::move(*saved).finish());
  return session.finish(answer, exit_code);
}

int verify(Session& session) {
  const Arguments& arguments = session.arguments;
  const std::vector<std::string> subjects = arguments.list("WHAT");
  if (const std::string format = arguments.text("--format", "text");
      format != "text" && (format != "github" || session.wants_json()))
    throw bad_usage("--format is text or github, and does not go with --json");
  if (subjects.size() == 1 && is_ledger_folder(subjects.front())) {
    refuse_options(
        arguments,
        {"--proofs", "--save-proofs", "--rank", "--notes", "--max-age", "--strict", "--format"},
        "a ledger, which is audited whole");
    return audit_and_report(session, Location(subjects.front()));
  }
  const bool one_name =
      subjects.size() == 1 && is_name(subjects.front()) && !arguments.has("--format");
  std::vector<PaperInput> inputs;
  for (const std::string& subject : subjects) {
    if (!one_name) inputs.push_back(read_subject(subject));
    if (one_name || !is_checked_offline(inputs.back())) continue;
    if (subjects.size() > 1)
      throw bad_usage("{} is a proof; verify it on its own, or pass it to --proofs",
                      inputs.back().file);
    return verify_offline(session, inputs.back());
  }
  if (!one_name && !arguments.has("--proofs") && !session.has_ledger() &&
      std::ranges::none_of(inputs, has_anything_to_check))
    throw refused(code::no_citation, "{} is not a proof, and has no KernelIndex citation",
                  inputs.front().file);

  ProofSource source = open_source(session, arguments.has("--proofs"));
  for (const std::string& file : arguments.list("--proofs")) {
    read_proofs("", open_input(file), input_label(file),
                [&](const Json& bundle) { source.add_saved(bundle); });
  }
  if (!one_name) return verify_documents(session, source, inputs);
  const Checked checked = check_verdict(
      source.with_doubts(source.verdict_on(Ref::parse(subjects.front()), extras_in(arguments))));
  if (!session.wants_json()) print_verdict(session, checked);
  return conclude(session, source, *checked.verdict, exit_code_of(checked.status));
}

}  // namespace kledger
