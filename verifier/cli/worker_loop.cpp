// `kledger worker`. A run goes through three steps, and each leaves a file in the spool:
//
//   run      outcome.json      From here on the harness is never run again.
//   sign     submission.json   From here on only these bytes are sent, so a retry is harmless.
//   send     receipt.json

#include <deque>
#include <set>
#include <thread>

#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"
#include "ledger/system/log.hpp"
#include "verifier/cli/jobs.hpp"
#include "verifier/cli/worker_ledger.hpp"
#include "verifier/worker/confinement.hpp"
#include "verifier/worker/preflight.hpp"
#include "verifier/worker/result.hpp"
#include "verifier/worker/spool.hpp"
#include "verifier/worker/work_list.hpp"

namespace kledger {
namespace {

// A kernel that takes the machine down must not be started for ever.
constexpr std::size_t most_starts_of_a_run = 3;

// After this long, a run that had no source or needed no rerun gets another look.
constexpr std::chrono::hours second_look_after(1);

std::uint64_t positive_option(const Arguments& arguments, const char* name,
                              std::uint64_t fallback) {
  if (arguments.number(name) == 0U) throw bad_usage("{} must be at least 1", name);
  return arguments.number(name).value_or(fallback);
}

Milliseconds poll_interval(const Arguments& arguments) {
  if (arguments.interval("--poll") == Milliseconds(0)) throw bad_usage("--poll must not be 0");
  return arguments.interval("--poll").value_or(std::chrono::minutes(1));
}

std::string how_harness_ended(const Json& outcome, const Facts& result) {
  if (outcome["timedOut"].is_true()) return "the harness timed out";
  if (outcome["overflowed"].is_true()) return "the harness printed too much";
  if (contains(outcome["stdout"].text(), "\"evaluation\""))
    return fmt::format("the harness ended in {}, which may be the fault of the set-up",
                       result.status);
  const std::string_view errors = trim(outcome["stderr"].text());
  return fmt::format("the harness exited with {} and reported no result{}{}",
                     outcome["exitCode"].count(), errors.empty() ? "" : ": ",
                     first_characters(errors.substr(errors.rfind('\n') + 1), 200));
}

// Any other refusal, such as of a revoked key, would be the answer to every result.
bool is_about_one_rerun(const Error& refusal) {
  return std::ranges::any_of(
      std::array{code::unknown_run, code::bad_rerun, code::kind_mismatch, code::too_large},
      [&](Code known) { return refusal.code() == known; });
}

class UnattendedWorker {
 public:
  UnattendedWorker(const Arguments& arguments, SignerPtr signer)
      : arguments_(arguments), signer_(std::move(signer)) {
    if (!confinement_.changes_user()) {
      log_line("warning: without --user, the harness can read your key");
      return;
    }
    if (const Path key = arguments.text("--key"); key.extension() != ".pub")
      confinement_.require_out_of_reach(key, "the key");
    if (const Path agent = environment_variable("SSH_AUTH_SOCK"); !agent.empty())
      confinement_.require_out_of_reach(agent, "the agent");
  }

  PlainJson work() {
    open_spool();
    for (const Digest& run : spool_->runs_in(SpoolStage::active)) {
      if (spool_->read(run, "outcome.json")) commit(run);
    }
    while (started_ < most_jobs_) {
      if (queue_.empty() || std::chrono::steady_clock::now() > survey_due_) survey();
      if (queue_.empty()) {
        if (arguments_.has("--until-idle")) break;
        std::this_thread::sleep_for(poll_);
        continue;
      }
      const Digest run = queue_.front();
      queue_.pop_front();
      if (const auto job = prepare(run)) attempt(*job);
    }
    if (submitted_ == 0 && broken_ > 0) throw stop_as_broken();
    if (submitted_ + sourceless_ == 0)
      log_line("no run on {} that passes the filters needs a rerun by this key",
               enrolment_->product);
    log_line("done: {} submitted, {} broken, {} with no source", counted(submitted_, "rerun"),
             broken_, sourceless_);
    return {{"committed", submitted_},
            {"broken", broken_},
            {"withoutSource", sourceless_},
            {"state", spool_->folder().string()}};
  }

 private:
  void open_spool() {
    enrolment_ = ledger_.enrolment(signer_->public_key(), arguments_.prose("--hardware"));
    asserted_.hardware = enrolment_->product;
    const std::string owner =
        fmt::format("the worker with the key {} for {} in {}", signer_->public_key().fingerprint(),
                    enrolment_->product, enrolment_->origin);
    spool_.emplace(arguments_.has("--state")
                       ? Path(arguments_.text("--state"))
                       : state_folder() / "worker" / Digest::of(owner).hex().substr(0, 16),
                   owner);
    if (confinement_.changes_user())
      confinement_.require_out_of_reach(spool_->folder(), "the worker's state");
    log_line("{} keeps its state in {}", owner, spool_->folder().string());
  }

  void survey() {
    const auto clock = std::chrono::steady_clock::now();
    if (clock > second_look_due_) {
      passed_over_.clear();
      places_.forget_files();
      second_look_due_ = clock + second_look_after;
    }
    // The policy may have changed. The state belongs to the product, so that may not.
    enrolment_ = ledger_.enrolment(signer_->public_key(), enrolment_->product);
    std::vector<Digest> runs = order_work(ledger_.runs_on(enrolment_->product), enrolment_->product,
                                          signer_->public_key());
    std::erase_if(runs, [this](const Digest& run) {
      return passed_over_.contains(run) || broke_here_.contains(run) ||
             spool_->has(SpoolStage::sent, run) || spool_->has(SpoolStage::skipped, run);
    });
    // What broke before this start goes last, so that it cannot keep the worker from other work.
    std::ranges::stable_partition(
        runs, [this](const Digest& run) { return !spool_->has(SpoolStage::broken, run); });
    queue_.assign(runs.begin(), runs.end());
    survey_due_ = std::chrono::steady_clock::now() + poll_;
  }

  std::optional<Job> prepare(const Digest& run) {
    auto wanted = ledger_.job_if_wanted(run, *enrolment_);
    if (wanted && (wanted->job.source() || !needs_source_)) return std::move(wanted->job);
    passed_over_.insert(run);
    if (!wanted) return std::nullopt;
    try {
      if (!wanted->source) throw refused(code::not_found, "it names no source by digest");
      wanted->job.attach_source(places_.fetch(*wanted->source));
      return std::move(wanted->job);
    } catch (const Error& error) {
      ++sourceless_;
      log_line("{} is passed over: {}", run.str(), error.what());
      // A site that is down or busy is not asked for every run at once.
      if (error.failure() == Failure::uncheckable) std::this_thread::sleep_for(poll_);
      return std::nullopt;
    }
  }

  void attempt(const Job& job) {
    if (failures_in_a_row_ >= most_broken_) {
      throw refused(code::stopped,
                    "the harness has reported {} in a row; check the set-up before it submits more",
                    counted(failures_in_a_row_, "failure"));
    }
    const Digest run = job.original();
    const std::string starts = spool_->read(run, "starts").value_or("");
    if (split(starts, '\n').size() > most_starts_of_a_run)
      return set_aside(run, "the worker was stopped each time that it ran this");
    try {
      require_ready_to_run(job, enrolment_->policy, signer_->public_key(), asserted_);
    } catch (const Error& error) {
      return set_aside(run, error.what());
    }
    ++started_;
    spool_->write(run, "job.json", pretty(job.json()));
    spool_->write(run, "starts", starts + format_time(now()) + '\n');
    log_line("{} is running", run.str());
    spool_->write(run, "outcome.json", pretty(run_job(job, harness_, time_limit_, &confinement_)));
    commit(run);
  }

  void commit(const Digest& run) {
    if (!spool_->read(run, "submission.json") && !sign(run)) return;
    const Submission submission =
        Submission::read(parse_json(spool_->read(run, "submission.json").value()));
    Receipt receipt;
    try {
      receipt = ledger_.send(submission);
    } catch (const Error& error) {
      if (!is_about_one_rerun(error))
        throw error.at("the result in " + spool_->folder_of(SpoolStage::active, run).string() +
                       " will be sent at the next start");
      return set_aside(run, fmt::format("the ledger refused the rerun: {}", error.what()));
    }
    // The set-up works, so what broke just before was the fault of those runs.
    for (const Digest& earlier : std::exchange(streak_, {}))
      spool_->move(earlier, SpoolStage::broken, SpoolStage::skipped);
    spool_->write(run, "receipt.json", pretty(receipt.json()));
    spool_->move(run, SpoolStage::active, SpoolStage::sent);
    for (const char* now_public : {"job.json", "submission.json"})
      remove(spool_->folder_of(SpoolStage::sent, run) / now_public);
    ++submitted_;
    const Facts& result = submission.records.front().record.facts;
    // A wrong answer shows that the code ran. Any other failure may be this machine's.
    failures_in_a_row_ =
        result.passed() || result.status.starts_with("incorrect") ? 0 : failures_in_a_row_ + 1;
    log_line("{} is submitted at index {}: {}", run.str(), receipt.position, result.result());
  }

  // Returns false, having set the run aside, if its outcome says nothing about the run itself.
  bool sign(const Digest& run) {
    const Path folder = spool_->folder_of(SpoolStage::active, run);
    const Job job(parse_json(read_file(folder / "job.json"), {folder / "job.json"}));
    const std::string outcome = read_file(folder / "outcome.json");
    std::optional<RerunDraft> made;
    try {
      made = draft_rerun(job, outcome, {"the outcome"}, {}, asserted_);
      if (!made->harness_reported)
        throw refused(code::bad_result, "{}",
                      how_harness_ended(parse_json(outcome), made->records.front().record.facts));
    } catch (const Error& error) {
      set_aside(run, error.what());
      return false;
    }
    const Submission submission = std::move(*made).sign(enrolment_->origin, *signer_);
    if (const Rerun verdict = ledger_.judge(submission);
        !verdict.counts() && !verdict.disagrees()) {
      set_aside(run, fmt::format("the result would not count: {}",
                                 join(Json(names_of(verdict.flaws)).texts(), ", ")));
      return false;
    }
    spool_->write(run, "submission.json", canonical(submission.json()) + '\n');
    return true;
  }

  void set_aside(const Digest& run, const std::string& why) {
    const bool is_runs_fault = submitted_ > 0 && spool_->has(SpoolStage::broken, run);
    const SpoolStage stage = is_runs_fault ? SpoolStage::skipped : SpoolStage::broken;
    spool_->write(run, "why.txt", why + '\n');
    spool_->move(run, SpoolStage::active, stage);
    log_line("{} is not submitted: {}", run.str(), why);
    ++broken_;
    last_fault_ = why;
    broke_here_.insert(run);
    if (!is_runs_fault) streak_.push_back(run);
    if (streak_.size() >= most_broken_) throw stop_as_broken();
  }

  [[nodiscard]] Error stop_as_broken() const {
    return refused(code::stopped,
                   "the set-up seems broken: {} in a row gave nothing to submit. In the last, {}. "
                   "Their output is in {}",
                   counted(streak_.size(), "job"), last_fault_,
                   (spool_->folder() / name_of(SpoolStage::broken)).string());
  }

  const Arguments& arguments_;
  const SignerPtr signer_;
  const std::vector<std::string> harness_ = harness_words(arguments_);
  const Milliseconds time_limit_ = harness_time_limit(arguments_);
  const Milliseconds poll_ = poll_interval(arguments_);
  const std::uint64_t most_broken_ = positive_option(arguments_, "--max-broken", 3);
  const std::uint64_t most_jobs_ = positive_option(arguments_, "--max-jobs", UINT64_MAX);
  const Confinement confinement_{arguments_.text("--user"), arguments_.list("--env")};
  Assertions asserted_ = assertions_in(arguments_);
  SourcePlaces places_ = source_places(arguments_);
  const bool needs_source_ = !places_.empty() || std::ranges::count(harness_, "{source}") > 0;

  WorkerLedger ledger_{arguments_, poll_};
  std::optional<Enrolment> enrolment_;
  std::optional<Spool> spool_;

  std::deque<Digest> queue_;
  std::set<Digest> passed_over_;
  std::set<Digest> broke_here_;
  std::vector<Digest> streak_;  // The runs that broke since the last commit.
  std::string last_fault_;
  std::chrono::steady_clock::time_point survey_due_;
  std::chrono::steady_clock::time_point second_look_due_;
  std::uint64_t started_ = 0;
  std::uint64_t submitted_ = 0;
  std::uint64_t broken_ = 0;
  std::uint64_t failures_in_a_row_ = 0;
  std::uint64_t sourceless_ = 0;
};

}  // namespace

int run_worker(Session& session) {
  if (session.export_file()) throw bad_usage("a catalog export takes no reruns; name a ledger");
  // A bad trust file is no outage, so it is found before anything is retried.
  if (!session.find_trust_file().empty()) session.trust();
  return session.finish(
      UnattendedWorker(session.arguments, session.signer(Session::KeyDefault::none)).work());
}

}  // namespace kledger
