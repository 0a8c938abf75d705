#include "ledger/json/print.hpp"
#include "ledger/system/text_file.hpp"
#include "verifier/author/own_run.hpp"
#include "verifier/author/problem_file.hpp"
#include "verifier/cli/citing.hpp"
#include "verifier/cli/jobs.hpp"
#include "verifier/cli/output_guard.hpp"
#include "verifier/cli/terminal.hpp"
#include "verifier/verdict/explain.hpp"
#include "verifier/worker/ledger_queries.hpp"

namespace kledger {
namespace {

Job problem_named(Session& session) {
  const Arguments& arguments = session.arguments;
  if (arguments.has("--like") == arguments.has("--workload"))
    throw bad_usage("give either --like REF, a run of the same workload, or --workload FILE");
  return arguments.has("--like")
             ? prepare_job(session, session.prove(session.ref_named(arguments.text("--like"))))
             : read_problem_file(arguments.text("--workload"));
}

Json protocol_named(Session& session) {
  if (!session.arguments.has("--protocol")) return {};
  const RecordVerdict verdict = session.prove(Ref::parse(session.arguments.text("--protocol")));
  const Present& found = verdict.require_present();
  if (found.kind() != Kind::protocol)
    throw bad_usage("--protocol names a {}", name_of(found.kind()));
  return found.manifest();
}

// Evidence that was trimmed is not the user's file, and so is written beside the bundle.
int write_bundle(Session& session, const OwnRun& run, const std::string& result) {
  const Arguments& arguments = session.arguments;
  const std::string file = arguments.text("--output");
  std::string evidence = arguments.text("RESULT");
  if (evidence == "-" || read_file(evidence) != result || run.evidence().bytes != result) {
    evidence = Path(file).parent_path() /
               fmt::format("evidence-{}.txt", run.evidence().digest.hex().substr(0, 12));
    require_harmless_output(evidence, run.evidence().bytes);
    write_output(evidence, run.evidence().bytes);
  }
  write_output(file, pretty(run.bundle()));
  if (!session.wants_json())
    remark(fmt::format(
        "Wrote the run {0}. To publish it: kledger import {1} --artifact {2} --artifact {3}",
        run.digest().str(), file, evidence, arguments.text("--source")));
  return session.finish(
      {{"digest", run.digest()}, {"file", printable(file)}, {"evidence", printable(evidence)}});
}

int record_result(Session& session) {
  const Arguments& arguments = session.arguments;
  if (arguments.has("--output") && arguments.has("--key"))
    throw bad_usage("a bundle is not signed, so give either -o or --key");
  for (const char* option : {"--title", "--hardware"}) {
    if (trim(arguments.text(option)).empty()) throw bad_usage("{} must not be empty", option);
  }
  const std::string file = arguments.text("RESULT");
  std::string result;
  read_rest(open_input(file), result, input_label(file));
  const Job like = problem_named(session);
  const Assertions asserted = assertions_in(arguments, file);
  const OwnRun run({{result,
                     {input_label(file)},
                     arguments.text("--benchmark"),
                     arguments.text("--unit"),
                     asserted.utc_offset.value_or(Milliseconds())},
                    arguments.prose("--title"),
                    read_file(arguments.text("--source"), limits::artifact_bytes),
                    arguments.text("--source"),
                    asserted,
                    protocol_named(session)},
                   like);
  if (arguments.has("--output")) return write_bundle(session, run, result);

  const auto submission = run.sign(session, *session.signer(Session::KeyDefault::maintainer));
  PlainJson answer{{"digest", run.digest()}};
  if (submission) answer["index"] = session.deliver(*submission).receipt.value().position;
  const RecordVerdict verdict = session.prove(Ref(run.digest()));
  const std::string citation =
      CitationWriter(verdict.require_present(), links_into(session, verdict.as_of), now()).text();
  answer.update(
      {{"evidence", verdict.require_present().run.value().level}, {"citation", citation}});
  if (session.wants_json()) return session.finish(answer);
  say("{}The run's evidence level is {}.", submission ? "" : "It was recorded already. ",
      level_and_tally(*verdict.require_present().run));
  print_lines(citation);
  if (const auto& folder = session.ledger().location().folder();
      folder && !is_present(folder->daemon_address()))
    remark(
        "That link needs `kledger serve` at its address. For a static host, run `kledger export "
        "DIR --proofs`, and then `kledger cite` with `--ledger DIR`.");
  return 0;
}

}  // namespace

Commands author_commands() {
  const auto required = Option::Count::required;
  return {
      {"record",
       "Publish a result of your own, and print its citation",
       "kledger record times.json --like sha256:9c85ed255343 --title Ours --source ours.cu "
       "--hardware B200",
       {{"RESULT", nullptr,
         "JSON of Google Benchmark or nvbench, times from do_bench, or a leaderboard harness's "
         "output; it becomes public",
         required},
        {"--like", "REF", "A run of the same operation and workload"},
        {"--workload", "FILE", "In place of --like, a short description of them"},
        {"--title", "TEXT", "What to call your kernel", required},
        {"--source", "FILE", "Its code, which becomes public", required},
        {"--hardware", "PRODUCT", "The GPU, such as NVIDIA B200", required},
        {"--architecture", "NAME", "Such as sm_100 (default: that of REF, on its product)"},
        form_option,
        {"--utc-offset", "+HH:MM",
         "The zone of a timestamp in RESULT that names none (default: UTC)"},
        {"--benchmark", "NAME", "Which to take, if RESULT has several"},
        {"--unit", "UNIT", "Of bare times: ns, us, ms or s"},
        {"--protocol", "REF", "A protocol in the ledger that you followed"},
        key_option,
        {"--output", "FILE", "Write a bundle for `import` or for KernelIndex, and publish nothing",
         Option::Count::optional, FileKind::bundle}},
       record_result}};
}

}  // namespace kledger
