#include <cerrno>

#include <unistd.h>

#include "ledger/base/text.hpp"
#include "ledger/index/resident_limit.hpp"
#include "ledger/intake/corrections_file.hpp"
#include "ledger/intake/import.hpp"
#include "ledger/intake/intake.hpp"
#include "ledger/json/print.hpp"
#include "ledger/system/text_file.hpp"
#include "ledger/writer/screening.hpp"
#include "verifier/cli/alarm_warning.hpp"
#include "verifier/cli/import_report.hpp"
#include "verifier/cli/session.hpp"

namespace kledger {
namespace {

using Count = Option::Count;

constexpr std::size_t mapped_while_importing = 64 * limits::mib;

ShelvedInputs read_everything(const Arguments& arguments, const Path& scratch_folder) {
  if (!arguments.has("FILE") && !arguments.has("--artifact"))
    throw bad_usage("give a FILE to import, or --artifact FILE");
  ShelvedInputs inputs = read_inputs(arguments.list("FILE"), scratch_folder);
  try {
    if (!arguments.has("--partial")) inputs.require_no_cut_export();
  } catch (const Error& error) {
    throw refused(code::truncated, "{}; if you cut it on purpose, pass --partial", error.what());
  }
  if (arguments.has("--allow-unknown-fields")) inputs.allow_unknown_fields();
  if (!inputs.unknown_fields.empty()) {
    throw refused(code::unknown_field,
                  "{}; if KernelIndex has added it, pass --allow-unknown-fields",
                  inputs.unknown_fields.front().message);
  }
  for (const Shelved& candidate : inputs.candidates) {
    if (candidate.listing.has_metadata) continue;
    throw refused(code::invalid_manifest, "$.metadata: this field is missing")
        .at(inputs.shelf->place(candidate.record).str());
  }
  for (const std::string& file : arguments.list("--artifact")) {
    try {
      inputs.add_artifact(make_artifact(read_file(file, limits::artifact_bytes)), {file});
    } catch (const Error& error) {
      throw error.code() == code::kind_mismatch ? error.at(file) : error;
    }
  }
  return inputs;
}

std::vector<Correction> read_waiting_corrections(const std::string& file) {
  std::vector<Correction> waiting;
  if (!is_present(file)) return waiting;
  split_json_values(read_text(file), {input_label(file)},
                    [&](std::string_view line, const Place& place) {
                      waiting.push_back(read_correction(parse_json(line, place), place));
                    });
  return waiting;
}

void leave_corrections(const std::string& file, const std::vector<Correction>& left) {
  if (left.empty()) {
    std::filesystem::remove(file);
  } else {
    write_durably(file, write_corrections(left));
  }
}

// Returns the last receipt, unless nothing was sent.
std::optional<Receipt> sign_and_deliver(Session& session, ImportPlan& plan,
                                        const std::string& origin, const Signer& signer) {
  const std::string file = session.arguments.text("--output");
  std::string lines;
  std::optional<Receipt> last;
  sign_import(plan, origin, signer, [&](const std::vector<Submission>& batch) {
    if (file.empty()) {
      last = session.send(batch).back();
      return;
    }
    for (const Submission& submission : batch) {
      require_no_secret(submission);
      lines += canonical(submission.json()) + '\n';
    }
  });
  file.empty() ? session.ledger().finish_writing() : write_output(file, lines);
  if (!file.empty() && file != "-" && !session.wants_json())
    remark(fmt::format("Wrote the signed submissions to {}; `kledger submit` sends them.", file));
  return last;
}

// The plan turns upstream's ids into the digests that it supersedes, so a URL's copy must be the
// trusted ledger.
void require_trusted_copy(Session& session, const Snapshot& log) {
  if (session.ledger().location().is_remote() && !session.find_trust_file().empty())
    require_trusted(Checkpoint::parse(log.checkpoint()), log.policies(), session.trust(),
                    Quorum::ignored);
}

ImportPlan plan_against_ledger(Session& session, ShelvedInputs inputs, const Signer* signer) {
  const Snapshot log(session.ledger().ledger().index());
  require_trusted_copy(session, log);
  const Arguments& arguments = session.arguments;
  const Policy& policy = log.policies().latest();
  const bool is_author = signer != nullptr && policy.grants(signer->public_key(), Role::author) &&
                         !policy.grants(signer->public_key(), Role::publisher);
  ImportPlan plan =
      plan_import(std::move(inputs), log,
                  {.allow_older = arguments.has("--allow-older"),
                   .leave_corrections = arguments.has("--corrections"),
                   .waiting = read_waiting_corrections(arguments.text("--corrections")),
                   .author = is_author ? std::optional(signer->public_key()) : std::nullopt});
  if (plan.superseded > 0) session.require_trust_to_resolve("an id that the input supersedes");
  if (signer != nullptr) plan.require_roles(signer->public_key(), policy);
  return plan;
}

int import_files(Session& session) {
  const Arguments& arguments = session.arguments;
  const bool dry_run = arguments.has("--dry-run");
  if (dry_run && arguments.has("--output"))
    throw bad_usage("--dry-run writes nothing, so it takes no --output");
  const bool lands = !dry_run && !arguments.has("--output");
  const std::string corrections_file = arguments.text("--corrections");
  if (arguments.has("--corrections") &&
      (corrections_file.empty() || corrections_file == "-" ||
       (is_present(corrections_file) && !std::filesystem::is_regular_file(corrections_file))))
    throw bad_usage("--corrections takes the name of an ordinary file");
  if (!dry_run && !corrections_file.empty() &&
      ::access(std::filesystem::absolute(corrections_file).parent_path().c_str(), W_OK) != 0)
    throw io_error("write", corrections_file, errno);
  Connection& ledger = session.ledger();
  const SignerPtr signer = dry_run && !arguments.has("--key")
                               ? nullptr
                               : session.signer(Session::KeyDefault::maintainer);
  ShelvedInputs inputs = read_everything(arguments, index_folder(ledger.location()));
  if (lands) ledger.begin_writing();
  // New keys fall all over the index that is there, so to drop its pages would only thrash.
  const QueryIndex& index = ledger.ledger().index();
  const ResidentLimit limit(index,
                            mapped_while_importing + (Snapshot(index).size() * 4 * limits::kib));
  ImportPlan plan = plan_against_ledger(session, std::move(inputs), signer.get());
  const ImportReport report(plan, lands, corrections_file);
  const auto receipt =
      dry_run ? std::nullopt : sign_and_deliver(session, plan, session.origin(), *signer);
  if (!dry_run && !corrections_file.empty()) leave_corrections(corrections_file, plan.left);

  if (!session.wants_json() && arguments.text("--output") != "-") report.print();
  PlainJson answer = report.json();
  answer["dryRun"] = dry_run;
  if (receipt) answer.update({{"index", receipt->position}, {"digest", receipt->digest}});
  return session.finish(answer);
}

int last_import(Session& session) {
  const Snapshot log(session.ledger().ledger().index());
  require_trusted_copy(session, log);
  const auto last = last_export_in(log);
  if (!session.wants_json()) print_last_export(last);
  return finish_reading(session, {{"lastExport", last}});
}

int heartbeat(Session& session) {
  const Milliseconds idle = session.arguments.interval("--if-idle").value_or(Milliseconds());
  Connection& ledger = session.ledger();
  if (ledger.location().is_remote() || session.is_export())
    throw bad_usage("pass --ledger a ledger folder; a daemon appends its own heartbeats");
  ledger.begin_writing();
  const bool is_due = !session.arguments.has("--if-idle") ||
                      is_heartbeat_due(Snapshot(ledger.ledger().index()), idle);
  const bool appended = is_due && ledger.append_heartbeat();
  ledger.finish_writing();
  const Snapshot log(ledger.ledger().index());
  const std::uint64_t size = log.size();
  const Time as_of = log.entry(size - 1).at;
  if (!session.wants_json()) {
    const char* why_not = is_due ? "The daemon appends its own heartbeats" : "No heartbeat is due";
    say("{}. The ledger has {} entries, as of {}.", appended ? "Appended a heartbeat" : why_not,
        size, format_time(as_of));
  }
  return session.finish({{"appended", appended}, {"size", size}, {"asOf", as_of}});
}

}  // namespace

Commands publisher_commands() {
  return {
      {"import",
       "Publish manifests, run pages or a catalog export",
       "kledger import catalog.jsonl.zst --ledger my-ledger",
       {{"FILE", nullptr,
         "Whatever `digest` reads, its URL, or KernelIndex's latest.json; - is standard input",
         Count::any},
        {"--artifact", "FILE", "Source, samples or logs, stored as they are under their digest",
         Count::any},
        {"--dry-run", nullptr, "Check everything, and write nothing"},
        {"--allow-unknown-fields", nullptr, "Take fields that this release's schemas lack"},
        {"--corrections", "FILE",
         "Leave retractions and supersessions in FILE, for a maintainer to import"},
        {"--allow-older", nullptr, "Let an older export replace newer listings"},
        {"--partial", nullptr, "Take an export that was cut on purpose"},
        key_option,
        output_option},
       import_files},
      {"last-import",
       "Say which catalog export was imported last",
       "kledger last-import --ledger my-ledger",
       {},
       last_import},
      {"heartbeat",
       "Append an entry, so that readers see that a ledger with no daemon is alive",
       "kledger heartbeat --ledger my-ledger --if-idle 12h",
       {{"--if-idle", "TIME", "Only if nothing has been appended for this long"}},
       heartbeat},
  };
}

}  // namespace kledger
