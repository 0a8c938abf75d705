#include <unistd.h>

#include "ledger/base/bytes.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"
#include "ledger/system/text_file.hpp"
#include "verifier/cli/jobs.hpp"
#include "verifier/cli/output_guard.hpp"
#include "verifier/worker/job_folder.hpp"
#include "verifier/worker/readiness.hpp"
#include "verifier/worker/unattended.hpp"

namespace kledger {
namespace {

void require_one_harness(const Arguments& arguments) {
  if (arguments.has(trailing_command) == arguments.has("--harness"))
    throw bad_usage(
        "give either --harness NAME, or your own after --, as in `-- ./harness {{job}}`");
  if (arguments.has("--problems") && !arguments.has("--harness"))
    throw bad_usage("--problems goes with --harness; --read lets your own harness see a folder");
}

std::shared_ptr<const Problems> problems_in(const Arguments& arguments) {
  if (!arguments.has("--harness")) return nullptr;
  const std::string name =
      arguments.choice("--harness", {"kernelbot", "flashinfer", "sol-execbench", "liger"});
  auto problems = std::make_shared<Problems>(parse_name<Leaderboard>(name).value(),
                                             arguments.list("--problems"));
  problems->takes_whole_suites = !arguments.has("REF") && !arguments.has("JOB");
  for (const std::string option : {"--source", "--sources", "--site"}) {
    const bool is_used = problems->harness == Leaderboard::kernelbot ||
                         (problems->harness == Leaderboard::sol_execbench && option != "--site");
    if (arguments.has(option) && !is_used)
      throw bad_usage("--harness {} has no use for {}", name, option);
    std::ranges::copy(arguments.list(option), std::back_inserter(problems->solutions));
  }
  return problems;
}

int prepare_job_command(Session& session) {
  const Arguments& arguments = session.arguments;
  if (arguments.has("--output") == arguments.has("--folder"))
    throw bad_usage("give either -o FILE, or --folder FOLDER for a job with its source");
  SourcePlaces places = source_places(arguments);
  if (!places.empty() && !arguments.has("--folder"))
    throw bad_usage("a job file holds no source, so --sources and --site need --folder");
  const RecordVerdict verdict = session.prove(session.ref_named(arguments.text("REF")));
  Job job = prepare_job(session, verdict);
  require_code_unretracted(session, job);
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
  Job job = std::filesystem::is_directory(path)
                ? read_job_folder(path)
                : Job(parse_json(read_text(path), {input_label(path)}));
  const Harness harness = harness_in(session);
  if (arguments.has("--source") && harness.leaderboard() != Leaderboard::sol_execbench)
    job.attach_source(read_file(arguments.text("--source"), limits::artifact_bytes));
  const HarnessOutcome outcome = harness.run(job);
  write_output(arguments.text("--output"), outcome.str());
  remark(
      fmt::format("The command {}. Sign the outcome elsewhere with `kledger rerun {} --result`.",
                  outcome.timed_out ? "timed out" : fmt::format("exited with {}", outcome.status),
                  outcome.original.str()));
  return session.finish({{"original", outcome.original},
                         {"exitCode", outcome.status},
                         {"timedOut", outcome.timed_out}});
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
  const NamedSource named = artifact_named(session, session.ref_named(arguments.text("REF")));
  const std::string bytes = fetch_from_anywhere(session, places, named);
  PlainJson answer{{"digest", named.digest}, {"sizeBytes", bytes.size()}};
  const std::string file = arguments.text("--output", "-");
  if (file != "-") {
    require_harmless_output(file, bytes);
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

Milliseconds poll_interval(const Arguments& arguments) {
  if (arguments.interval("--poll") == Milliseconds(0)) throw bad_usage("--poll must not be 0");
  return arguments.interval("--poll").value_or(std::chrono::minutes(1));
}

int check_worker(Session& session, WorkerOptions options, const PublicKey& key) {
  require_one_harness(session.arguments);
  const Readiness found =
      Readiness::of(std::move(options), key, !session.arguments.has("--no-sandbox"),
                    session.arguments.list("--env"),
                    [&](bool is_enclosed) { return harness_in(session, is_enclosed); });
  PlainJson answer{
      {"ok", found.is_ready()}, {"wanted", found.wanted}, {"possible", found.possible}};
  for (const auto& [name, is_ready, detail] : found.parts) {
    answer["checks"].push_back({{"name", name}, {"ok", is_ready}, {"detail", detail}});
    if (!session.wants_json())
      print_line(fmt::format("{}{:<10} {}", is_ready ? "       " : "  ", name, detail),
                 is_ready ? "ok" : "missing", is_ready ? Tone::good : Tone::bad);
  }
  return session.finish(answer, found.is_ready() ? 0 : 1);
}

int run_worker(Session& session) {
  const Arguments& arguments = session.arguments;
  if (session.is_export()) throw bad_usage("a catalog export takes no reruns; name a ledger");
  // A bad trust file is no outage, so it is found before anything is retried.
  if (!session.find_trust_file().empty()) session.trust();
  WorkerOptions options{.ledger = session.options(),
                        .asserted = assertions_in(arguments),
                        .places = source_places(arguments),
                        .state = arguments.text("--state"),
                        .poll = poll_interval(arguments),
                        .most_broken = arguments.positive("--max-broken").value_or(3),
                        .most_jobs = arguments.positive("--max-jobs").value_or(UINT64_MAX),
                        .until_idle = arguments.has("--until-idle")};
  if (arguments.has("--from")) options.filters["source"] = arguments.text("--from");
  if (arguments.has("--search")) options.filters["search"] = arguments.text("--search");
  const SignerPtr signer = session.signer(Session::KeyDefault::none);
  if (arguments.has("--check"))
    return check_worker(session, std::move(options), signer->public_key());
  const WorkDone done = work_unattended(std::move(options), *signer, harness_in(session));
  return session.finish({{"committed", done.submitted},
                         {"broken", done.broken},
                         {"withoutSource", done.sourceless},
                         {"state", done.state.string()}});
}

}  // namespace

SourcePlaces source_places(const Arguments& arguments) {
  return {arguments.list("--sources"), arguments.text("--site")};
}

std::vector<Option> with_harness_options(std::vector<Option> options) {
  const auto any = Option::Count::any;
  options.insert(
      options.end(),
      {{trailing_command, nullptr,
        "After --: the harness, in which {job}, {folder} and {source} become the job's paths", any},
       {"--harness", "NAME",
        "In place of a command: kernelbot, flashinfer, sol-execbench or liger"},
       {"--problems", "FOLDER", "That harness's clone or dataset; give it twice if they are apart",
        any},
       {"--timeout", "TIME", "The harness's time limit (default: 1h)"},
       {"--env", "NAME[=VALUE]", "Add a variable to the harness's clean environment", any},
       {"--read", "PATH", "Let the harness read this too, such as a dataset", any},
       {"--no-sandbox", nullptr,
        "Run it without bubblewrap; only if you isolate jobs by other means"}});
  return options;
}

Harness harness_in(Session& session, bool may_use_sandbox) {
  const Arguments& arguments = session.arguments;
  require_one_harness(arguments);
  const std::vector<std::string> readable =
      may_use_sandbox ? arguments.list("--read") : std::vector<std::string>();
  Harness harness({.command = arguments.list(trailing_command),
                   .problems = problems_in(arguments),
                   .time_limit = arguments.interval("--timeout").value_or(std::chrono::hours(1)),
                   .uses_sandbox = may_use_sandbox && !arguments.has("--no-sandbox"),
                   .variables = arguments.list("--env"),
                   .readable = {readable.begin(), readable.end()},
                   .user = arguments.text("--user")});
  if (const Path key = arguments.text("--key"); !key.empty() && key.extension() != ".pub")
    harness.keep_from(key, "the key");
  if (session.has_ledger())
    harness.keep_from(LedgerFolder{session.options().ledger}.secrets(), "the ledger's keys");
  return harness;
}

Commands job_commands() {
  const auto required = Option::Count::required;

  return {
      {"job prepare",
       "Write the job for a run, as a file or as a folder with its source",
       "kledger job prepare sha256:9c85ed255343 --folder job --sources kernels",
       {ref_argument,
        {"--output", "FILE", "The job file", Option::Count::optional, FileKind::job},
        {"--folder", "FOLDER", "A new folder, for the job's manifests and its source"},
        sources_option,
        site_option},
       prepare_job_command},
      {"job run", "Run a job, with no ledger and no key",
       "kledger job run job.json -o outcome.json -- ./harness {job}",
       with_harness_options({{"JOB", nullptr, "A file or a folder from `job prepare`", required},
                             source_option,
                             {"--output", "FILE", "The outcome, for `rerun --result`", required,
                              FileKind::outcome}}),
       run_job_command},
      {"artifact",
       "Print an artifact, or the source of a run or an implementation",
       "kledger artifact sha256:6c043f231be1 --sources kernels -o submission.py",
       {ref_argument, {"--output", "FILE", "Write it to FILE"}, sources_option, site_option},
       print_artifact},
      {"worker", "Find runs to rerun, run them and submit the results, unattended",
       "kledger worker --key runner.key --hardware H100 --harness liger --problems Liger-Kernel",
       with_harness_options(
           {{key_option.name, key_option.value, key_option.help, required},
            {"--hardware", "PRODUCT", "This machine's product, one that the key is approved for",
             required},
            {"--from", "WORDS", "Take only runs from this source, such as KernelBot"},
            {"--search", "WORDS",
             "Take only runs with these words in their title, name or project"},
            {"--architecture", "NAME", "Such as sm_100 (default: each run's)"},
            form_option,
            {"--utc-offset", "+HH:MM", "The zone of a trace's timestamps, which are then used"},
            {"--user", "NAME", "Also run the harness as this user; needs root"},
            sources_option,
            site_option,
            {"--state", "FOLDER",
             "Where it keeps what it has tried (default: under $XDG_STATE_HOME)"},
            {"--poll", "TIME", "How often to look for new work (default: 1m)"},
            {"--max-broken", "N", "Stop after N broken jobs, or N misses, in a row (default: 3)"},
            {"--max-jobs", "N", "Stop after N jobs"},
            {"--check", nullptr,
             "Run nothing: say what is missing, and how many runs could be done"},
            {"--until-idle", nullptr, "Stop when no work is left"}}),
       run_worker},
  };
}

}  // namespace kledger
