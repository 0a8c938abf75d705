// A run goes through three steps, and each leaves a file in the spool:
//
//   run      outcome.json      This is never measured again. A miss adds outcome-2 and outcome-3.
//   sign     submission.json   From here on only these bytes are sent, so a retry is harmless.
//   send     receipt.json

#include "verifier/worker/unattended.hpp"

#include <deque>
#include <set>
#include <thread>

#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"
#include "ledger/system/log.hpp"
#include "ledger/writer/screening.hpp"
#include "verifier/worker/preflight.hpp"
#include "verifier/worker/readers.hpp"
#include "verifier/worker/repeats.hpp"
#include "verifier/worker/spool.hpp"
#include "verifier/worker/work_list.hpp"
#include "verifier/worker/worker_ledger.hpp"

namespace kledger {
namespace {

// A kernel that takes the machine down must not be started for ever.
constexpr std::size_t most_starts_of_a_run = 3;

// A lab may lack the code of thousands of runs.
constexpr std::uint64_t most_lacks_logged = 10;
// After this long, a run that had no source or needed no rerun gets another look.
constexpr std::chrono::hours second_look_after(1);

// Any other refusal, such as of a revoked key, would be the answer to every result.
bool is_about_one_rerun(const Error& refusal) {
  return std::ranges::any_of(std::array{code::unknown_run, code::bad_rerun, code::kind_mismatch,
                                        code::too_large, code::holds_secret},
                             [&](Code known) { return refusal.code() == known; });
}

std::string numbered(std::string_view file, std::size_t earlier) {
  return earlier == 0 ? fmt::format("{}.json", file) : fmt::format("{}-{}.json", file, earlier + 1);
}

// What the harness last printed, if other runs may take their cases from it.
struct MeasuredSuite {
  Digest digest{};
  Digest implementation{};
  std::vector<HarnessOutcome> outcomes{};
};

class UnattendedWorker {
 public:
  UnattendedWorker(WorkerOptions options, const Signer& signer, Harness harness)
      : options_(std::move(options)), signer_(signer), harness_(std::move(harness)) {}

  WorkDone work() {
    open_spool();
    for (const Digest& run : spool_->runs_in(SpoolStage::active)) {
      if (spool_->read(run, "outcome.json")) commit(run, nullptr);
    }
    while (started_ < options_.most_jobs) {
      if (queue_.empty() || std::chrono::steady_clock::now() > survey_due_) survey();
      if (queue_.empty()) {
        if (options_.until_idle) break;
        std::this_thread::sleep_for(options_.poll);
        continue;
      }
      if (const auto job = prepare(take_next())) attempt(*job);
    }
    if (done_.submitted == 0 && done_.broken > 0) throw stop_as_broken();
    if (done_.submitted + done_.sourceless == 0)
      log_line("no run on {} that passes the filters needs a rerun by this key",
               enrolment_->product);
    log_line("done: {} submitted, {} broken, {} with no source", counted(done_.submitted, "rerun"),
             done_.broken, done_.sourceless);
    return done_;
  }

 private:
  void open_spool() {
    enrolment_ = ledger_.enrolment(signer_.public_key(), options_.asserted.hardware);
    options_.asserted.hardware = enrolment_->product;
    const std::string owner =
        fmt::format("the worker with the key {} for {} in {}", signer_.public_key().fingerprint(),
                    enrolment_->product, enrolment_->origin);
    done_.state = options_.state.empty()
                      ? state_folder() / "worker" / Digest::of(owner).hex().substr(0, 16)
                      : options_.state;
    spool_.emplace(done_.state, owner);
    harness_.keep_from(done_.state, "the worker's state");
    log_line("{} keeps its state in {}", owner, spool_->folder().string());
  }

  void survey() {
    const auto clock = std::chrono::steady_clock::now();
    if (clock > second_look_due_) {
      passed_over_.clear();
      options_.places.forget_files();
      second_look_due_ = clock + second_look_after;
    }
    // The policy may have changed. The state belongs to the product, so that may not.
    enrolment_ = ledger_.enrolment(signer_.public_key(), enrolment_->product);
    const std::vector<Json> rows =
        rows_for(harness_.leaderboard(), ledger_.runs_on(enrolment_->product, options_.filters));
    for (const Json& row : rows)
      implementations_[row["digest"].digest()] = row["implementation"].digest();
    std::vector<Digest> runs = order_work(rows, enrolment_->product, signer_.public_key());
    std::erase_if(runs, [this](const Digest& run) {
      return passed_over_.contains(run) || broke_here_.contains(run) ||
             spool_->has(SpoolStage::sent, run) || spool_->has(SpoolStage::skipped, run);
    });
    // What broke before this start goes last, so that it cannot keep the worker from other work.
    std::ranges::stable_partition(
        runs, [this](const Digest& run) { return !spool_->has(SpoolStage::broken, run); });
    queue_.assign(runs.begin(), runs.end());
    survey_due_ = std::chrono::steady_clock::now() + options_.poll;
  }

  // The runs that the last suite may cover go first, while its output is at hand.
  Digest take_next() {
    auto next = std::ranges::find_if(queue_, [this](const Digest& run) {
      return !suite_.outcomes.empty() && implementations_[run] == suite_.implementation;
    });
    if (next == queue_.end()) next = queue_.begin();
    const Digest run = *next;
    queue_.erase(next);
    return run;
  }

  std::optional<Job> prepare(const Digest& run) {
    std::optional<WorkerLedger::Wanted> wanted;
    try {
      wanted = ledger_.job_if_wanted(run, *enrolment_);
    } catch (const Error& error) {
      if (error.code() != code::code_retracted) throw;
      log_line("{} is passed over: {}", run.str(), error.what());
    }
    passed_over_.insert(run);
    if (!wanted || !harness_.takes(wanted->job)) return std::nullopt;
    Job& job = wanted->job;
    try {
      if (!job.source() && needs_source_) wanted->fetch_source(options_.places);
      if (const Digest suite = harness_.suite_of(job); suite != suite_.digest)
        suite_ = {suite, job.facts().implementation};
      if (harness_.problems() != nullptr)
        std::ignore = require_right_card(job, machine_, options_.asserted);
      passed_over_.erase(run);
      return std::move(job);
    } catch (const Error& error) {
      if (error.failure() == Failure::usage) throw;
      if (++done_.sourceless <= most_lacks_logged)
        log_line(
            "{} is passed over: {}{}", run.str(), error.what(),
            done_.sourceless == most_lacks_logged ? ". Further such runs are only counted" : "");
      // A site that is down or busy is not asked for every run at once.
      if (error.failure() == Failure::uncheckable) std::this_thread::sleep_for(options_.poll);
      return std::nullopt;
    }
  }

  void attempt(const Job& job) {
    // One wrong case fails all of its suite's runs, and says no more of the card than one does.
    if (misses_in_a_row_ >= options_.most_broken && suite_.outcomes.empty()) {
      throw refused(code::stopped,
                    "{} in a row did not agree; check the set-up before it submits more",
                    counted(misses_in_a_row_, "job"));
    }
    const Digest run = job.original();
    const std::string starts = spool_->read(run, "starts").value_or("");
    if (split(starts, '\n').size() > most_starts_of_a_run)
      return set_aside(run, "the worker was stopped each time that it ran this");
    try {
      require_ready_to_run(job, enrolment_->policy, signer_.public_key(), options_.asserted);
    } catch (const Error& error) {
      return set_aside(run, error.what());
    }
    ++started_;
    spool_->write(run, "job.json", pretty(job.json()));
    spool_->write(run, "starts", starts + format_time(now()) + '\n');
    const bool is_measured = !suite_.outcomes.empty();
    // A faulty or throttled card misses too, and would put one run after another in doubt.
    if (const auto missed = commit(run, &job); missed && !is_measured)
      misses_in_a_row_ = *missed ? misses_in_a_row_ + 1 : 0;
  }

  HarnessOutcome measure(const Job& job, std::size_t earlier) {
    const auto covers_job = [&job](const HarnessOutcome& outcome) {
      return names_cases_of(job, Printed(outcome.output, {}));
    };
    if (earlier < suite_.outcomes.size() && covers_job(suite_.outcomes[earlier])) {
      HarnessOutcome shared = suite_.outcomes[earlier];
      shared.original = job.original();
      return shared;
    }
    suite_.outcomes.resize(std::min(earlier, suite_.outcomes.size()));
    log_line("{} is running{}", job.original().str(),
             earlier > 0 ? " again, since it did not agree" : "");
    HarnessOutcome outcome = harness_.run(job);
    if (earlier == suite_.outcomes.size() && covers_job(outcome))
      suite_.outcomes.push_back(outcome);
    return outcome;
  }

  // Returns whether the first measurement missed, if anything was submitted. With no `job` at hand,
  // it goes only as far as the spool's files take it.
  std::optional<bool> commit(const Digest& run, const Job* job) {
    if (!spool_->read(run, "submission.json") && !sign(run, job)) return std::nullopt;
    std::vector<Submission> submissions;
    const std::string lines = spool_->read(run, "submission.json").value();
    for (const std::string_view line : split(trim(lines), '\n'))
      submissions.push_back(Submission::read(parse_json(line)));
    std::vector<Receipt> receipts;
    try {
      receipts = ledger_.send(submissions);
    } catch (const Error& error) {
      if (!is_about_one_rerun(error))
        throw error.at("the result in " + spool_->folder_of(SpoolStage::active, run).string() +
                       " will be sent at the next start");
      set_aside(run, fmt::format("the ledger refused the rerun: {}", error.what()));
      return std::nullopt;
    }
    // The set-up works, so what broke just before was the fault of those runs.
    for (const Digest& earlier : std::exchange(streak_, {}))
      spool_->move(earlier, SpoolStage::broken, SpoolStage::skipped);
    for (std::size_t i = 0; i < receipts.size(); ++i)
      spool_->write(run, numbered("receipt", i).c_str(), pretty(receipts[i].json()));
    spool_->move(run, SpoolStage::active, SpoolStage::sent);
    for (const char* now_public : {"job.json", "submission.json"})
      remove(spool_->folder_of(SpoolStage::sent, run) / now_public);
    done_.submitted += submissions.size();
    const auto result_of = [](const Submission& sent) { return sent.records.front().record.facts; };
    for (std::size_t i = 0; i < receipts.size(); ++i)
      log_line("{} is submitted at index {}: {}", run.str(), receipts[i].position,
               result_of(submissions[i]).result());
    return submissions.size() > 1;
  }

  // Returns false, having set the run aside, if an outcome says nothing about the run itself.
  bool sign(const Digest& run, const Job* runnable) try {
    const Path folder = spool_->folder_of(SpoolStage::active, run);
    const Job job(parse_json(read_file(folder / "job.json"), {folder / "job.json"}));
    const auto next = [&](std::size_t earlier) -> std::optional<Submission> {
      const Path file = folder / numbered("outcome", earlier);
      if (!is_present(file) && runnable == nullptr) return std::nullopt;
      if (!is_present(file))
        spool_->write(run, file.filename().c_str(), measure(*runnable, earlier).str());
      const HarnessOutcome outcome = HarnessOutcome::read(parse_json(read_file(file), {file}));
      Submission submission =
          draft_rerun(job, outcome, {}, options_.asserted).sign(enrolment_->origin, signer_);
      require_no_secret(submission);
      return submission;
    };
    const auto judge = [this](const Submission& submission) {
      Rerun verdict = ledger_.judge(submission);
      if (verdict.takes_part()) return verdict;
      throw refused(code::bad_result, "the result would not count: {}",
                    join(Json(names_of(verdict.flaws)).texts(), ", "));
    };
    std::string lines;
    for (const Submission& submission : measure_enough(next, judge))
      lines += canonical(submission.json()) + '\n';
    if (!lines.empty()) spool_->write(run, "submission.json", lines);
    return !lines.empty();
  } catch (const Error& error) {
    if ((error.failure() == Failure::uncheckable && error.code() != code::cannot_start) ||
        error.code() == code::not_a_runner)
      throw;
    suite_.outcomes.clear();
    set_aside(run, error.what());
    return false;
  }

  void set_aside(const Digest& run, const std::string& why) {
    const bool is_runs_fault = done_.submitted > 0 && spool_->has(SpoolStage::broken, run);
    const SpoolStage stage = is_runs_fault ? SpoolStage::skipped : SpoolStage::broken;
    spool_->write(run, "why.txt", why + '\n');
    spool_->move(run, SpoolStage::active, stage);
    log_line("{} is not submitted: {}", run.str(), why);
    ++done_.broken;
    last_fault_ = why;
    broke_here_.insert(run);
    if (!is_runs_fault) streak_.push_back(run);
    if (streak_.size() >= options_.most_broken) throw stop_as_broken();
  }

  [[nodiscard]] Error stop_as_broken() const {
    return refused(code::stopped,
                   "the set-up seems broken: {} in a row gave nothing to submit. In the last, {}. "
                   "Their output is in {}",
                   counted(streak_.size(), "job"), last_fault_,
                   (spool_->folder() / name_of(SpoolStage::broken)).string());
  }

  WorkerOptions options_;
  const Signer& signer_;
  Harness harness_;
  const bool needs_source_ = options_.needs_source(harness_);
  const Machine machine_ = harness_.problems() != nullptr ? harness_.machine() : Machine();

  WorkerLedger ledger_{options_.ledger, options_.poll};
  std::optional<Enrolment> enrolment_;
  std::optional<Spool> spool_;

  std::deque<Digest> queue_;
  std::map<Digest, Digest> implementations_;  // By run.
  MeasuredSuite suite_;
  std::set<Digest> passed_over_;
  std::set<Digest> broke_here_;
  std::vector<Digest> streak_;  // The runs that broke since the last commit.
  std::string last_fault_;
  std::chrono::steady_clock::time_point survey_due_;
  std::chrono::steady_clock::time_point second_look_due_;
  std::uint64_t started_ = 0;
  WorkDone done_;
  std::uint64_t misses_in_a_row_ = 0;
};

}  // namespace

WorkDone work_unattended(WorkerOptions options, const Signer& signer, Harness harness) {
  return UnattendedWorker(std::move(options), signer, std::move(harness)).work();
}

}  // namespace kledger
