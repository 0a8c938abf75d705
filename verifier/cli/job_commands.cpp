#include <unistd.h>

#include "ledger/base/bytes.hpp"
#include "ledger/base/text.hpp"
#include "ledger/intake/text_file.hpp"
#include "ledger/json/print.hpp"
#include "ledger/log/layout.hpp"
#include "verifier/cli/jobs.hpp"
#include "verifier/worker/job_folder.hpp"

namespace kledger {
namespace {

std::string fetch_from_anywhere(Session& session, SourcePlaces& places, const NamedSource& source) {
  auto held = held_artifact(session, source.digest);
  return held ? std::move(*held) : places.fetch(source);
}

int prepare_job_command(Session& session) {
  const Arguments& arguments = session.arguments;
  if (arguments.has("--output") == arguments.has("--folder"))
    throw bad_usage("give either -o FILE, or --folder FOLDER for a job with its source");
  SourcePlaces places = source_places(arguments);
  if (!places.empty() && !arguments.has("--folder"))
    throw bad_usage("a job file holds no source, so --sources and --site need --folder");
  const RecordVerdict verdict = session.prove(Ref::parse(arguments.text("REF")));
  Job job = prepare_job(session, verdict);
  if (arguments.has("--output")) {
    write_output(arguments.text("--output"), pretty(job.json()));
    return session.finish({{"original", job.original()}});
  }
  const Path folder = arguments.text("--folder");
  if (const auto source = NamedSource::of(verdict.require_present()))
    job.attach_source(fetch_from_anywhere(session, places, *source));
  write_job_folder(job, folder);
  const std::string code = (folder / source_in_folder(job)).string();
  if (!session.wants_json()) {
    say("Wrote the job to {}. {}", folder.string(),
        job.source() ? fmt::format("Its source, {}, matches its digest.", code)
                     : "The run names no source by digest, so the job has none.");
  }
  return session.finish({{"original", job.original()},
                         {"folder", folder.string()},
                         {"source", job.source() ? PlainJson(code) : PlainJson()}});
}

int run_job_command(Session& session) {
  const Arguments& arguments = session.arguments;
  const std::string path = arguments.text("JOB");
  const Job job = std::filesystem::is_directory(path)
                      ? read_job_folder(path)
                      : Job(parse_json(read_text(path), {input_label(path)}));
  const Json outcome = run_job(job, harness_words(arguments), harness_time_limit(arguments));
  write_output(arguments.text("--output"), pretty(outcome));
  remark(fmt::format(
      "The command {}. Sign the outcome elsewhere with `kledger rerun {} --result`.",
      outcome["timedOut"].is_true() ? "timed out" : "exited with " + canonical(outcome["exitCode"]),
      outcome["original"].text()));
  return session.finish({{"original", outcome["original"]},
                         {"exitCode", outcome["exitCode"]},
                         {"timedOut", outcome["timedOut"]}});
}

NamedSource artifact_named(Session& session, const Ref& ref) {
  const RecordVerdict verdict = session.prove(ref);
  if (verdict.present() == nullptr && ref.form() == Ref::Form::digest) {
    if (!session.arguments.has("--site")) return {ref.digest()};
    throw refused(code::not_found,
                  "the ledger does not hold {}, and a site finds code only by its run or "
                  "implementation; name one of those",
                  ref.str());
  }
  const Present& record = verdict.require_present();
  if (record.kind() == Kind::artifact) return {record.digest};
  if (auto source = NamedSource::of(record)) return std::move(*source);
  throw refused(code::not_found, "{} is no artifact, and this {} names no source by digest",
                ref.str(), name_of(record.kind()));
}

int print_artifact(Session& session) {
  const Arguments& arguments = session.arguments;
  SourcePlaces places = source_places(arguments);
  const NamedSource named = artifact_named(session, Ref::parse(arguments.text("REF")));
  const std::string bytes = fetch_from_anywhere(session, places, named);
  PlainJson answer{{"digest", named.digest}, {"sizeBytes", bytes.size()}};
  const std::string file = arguments.text("--output", "-");
  if (file != "-" && file != "/dev/stdout") {
    write_output(file, bytes);
    answer["file"] = file;
    return session.finish(answer);
  }
  if (session.wants_json()) {
    answer["base64"] = to_base64(bytes);
    print_json(answer);
  } else if (::isatty(STDOUT_FILENO) != 0) {
    print_lines(bytes);
  } else {
    // A pipe gets the very bytes, so that they still hash to the digest.
    std::ignore = std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  }
  return 0;
}

}  // namespace

Job prepare_job(Session& session, const RecordVerdict& run) {
  const Present& found = run.require_present();
  std::optional<RecordVerdict> operation;
  if (found.run && found.run->workload)
    operation = session.prove(Ref(found.run->workload->operation));
  return Job::prepare(run, operation ? operation->present() : nullptr);
}

Forecast forecast_of(Session& session, const Submission& rerun) {
  const bool trusts = !session.find_trust_file().empty();
  ProofSource proofs(trusts ? std::optional(session.trust()) : std::nullopt, &session.ledger(),
                     {.quorum = Quorum::ignored});
  return forecast_rerun(rerun, [&](const Digest& record) {
    return std::make_shared<Proof>(proofs.require_proof(Ref(record), {}));
  });
}

std::optional<std::string> held_artifact(Session& session, const Digest& digest) {
  const RecordVerdict verdict = session.prove(Ref(digest));
  const Present* record = verdict.present();
  if (record == nullptr || record->kind() != Kind::artifact) return std::nullopt;
  std::string bytes =
      session.ledger().get('/' + record_path(record->first, digest, Kind::artifact));
  if (Digest::of(bytes) != digest) {
    throw refused(code::digest_mismatch, "what the ledger gave for {} hashes to {}", digest.str(),
                  Digest::of(bytes).str());
  }
  return bytes;
}

SourcePlaces source_places(const Arguments& arguments) {
  return {arguments.list("--sources"), arguments.text("--site")};
}

std::vector<std::string> harness_words(const Arguments& arguments) {
  if (!arguments.has(trailing_command))
    throw bad_usage("give the harness after --, as in `-- ./harness {{job}}`");
  return arguments.list(trailing_command);
}

Milliseconds harness_time_limit(const Arguments& arguments) {
  return arguments.interval("--timeout").value_or(std::chrono::hours(1));
}

Commands job_commands() {
  const auto any = Option::Count::any;
  const auto required = Option::Count::required;
  const Option timeout{"--timeout", "TIME", "The command's time limit (default: 1h)"};
  const Option command{
      trailing_command, nullptr,
      "After --: the harness, in which {job}, {folder} and {source} become the job's paths", any};
  const Option sources{"--sources", "FOLDER", "Look here for a file with the source's digest", any};
  const Option site{"--site", "URL", "Ask this KernelIndex site for a source that is not at hand"};
  return {
      {"job prepare",
       "Write the job for a run, as a file or as a folder with its source",
       "kledger job prepare sha256:9c85ed255343 --folder job --sources kernels",
       {ref_argument,
        {"--output", "FILE", "The job file"},
        {"--folder", "FOLDER", "A new folder, for the job's manifests and its source"},
        sources,
        site},
       prepare_job_command},
      {"job run",
       "Run a job, with no ledger and no key",
       "kledger job run job.json -o outcome.json -- ./harness {job}",
       {{"JOB", nullptr, "A file or a folder from `job prepare`", required},
        command,
        {"--output", "FILE", "The outcome, for `rerun --result`", required},
        timeout},
       run_job_command},
      {"artifact",
       "Print an artifact, or the source of a run or an implementation",
       "kledger artifact sha256:6c043f231be1 --sources kernels -o submission.py",
       {ref_argument, {"--output", "FILE", "Write it to FILE"}, sources, site},
       print_artifact},
      {"worker",
       "Find runs to rerun, run them and submit the results, unattended",
       "kledger worker --key runner.key --hardware B200 --user harness -- ./harness {job}",
       {command,
        {key_option.name, key_option.value, key_option.help, required},
        {"--hardware", "PRODUCT", "This machine's product, one that the key is approved for",
         required},
        {"--from", "WORDS", "Take only runs from this source, such as KernelBot"},
        {"--search", "WORDS", "Take only runs with these words in their title, name or project"},
        {"--architecture", "NAME", "Such as sm_100 (default: each run's)"},
        {"--utc-offset", "+HH:MM", "The zone of a trace's timestamps, which are then used"},
        {"--user", "NAME", "Run the harness as this user, who must not reach the key; needs root"},
        {"--env", "NAME[=VALUE]", "Add a variable to the harness's clean environment", any},
        sources,
        site,
        timeout,
        {"--state", "FOLDER", "Where it keeps what it has tried (default: under $XDG_STATE_HOME)"},
        {"--poll", "TIME", "How often to look for new work (default: 1m)"},
        {"--max-broken", "N", "Stop after N broken set-ups in a row (default: 3)"},
        {"--max-jobs", "N", "Stop after N jobs"},
        {"--until-idle", nullptr, "Stop when no work is left"}},
       run_worker},
  };
}

}  // namespace kledger
