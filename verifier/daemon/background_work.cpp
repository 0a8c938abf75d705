#include "verifier/daemon/background_work.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include "ledger/base/errors.hpp"
#include "ledger/store/consolidate.hpp"
#include "ledger/system/interruption.hpp"
#include "ledger/system/log.hpp"
#include "verifier/audit/audit.hpp"

namespace kledger {
namespace {

constexpr Milliseconds house_interval(200);
constexpr Milliseconds recheck_interval(5000);
constexpr std::size_t most_writer_packs = 32;
constexpr int audit_niceness = 15;

}  // namespace

BackgroundWork::BackgroundWork(const Ledger& ledger, std::function<Trust()> trust,
                               const Options& options, Listener listener)
    : ledger_(ledger),
      trust_(std::move(trust)),
      options_(options),
      listener_(std::move(listener)),
      auditor_([this](const std::stop_token& stop) { keep_auditing(stop); }),
      housekeeper_([this](const std::stop_token& stop) { keep_house(stop); }) {}

BackgroundWork::Status BackgroundWork::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

void BackgroundWork::keep_auditing(const std::stop_token& stop) {
  ::setpriority(PRIO_PROCESS, static_cast<id_t>(::gettid()), audit_niceness);
  while (!stop.stop_requested()) {
    attempt([&] { audit_once(stop); });
    const Status now = status();
    rest(stop, now.failure || now.trouble ? std::min(recheck_interval, options_.audit_interval)
                                          : options_.audit_interval);
  }
}

void BackgroundWork::audit_once(const std::stop_token& stop) {
  // What has been served must be a prefix of what is stored, so it is read first.
  const Checkpoint served = Checkpoint::parse(Snapshot(ledger_.index()).checkpoint());
  AuditReport report;
  FileTreePtr files;
  report.findings.check([&] { files = ledger_.location().files(); });
  // A new log key is in the trust file before it signs a commit, so the files were opened first.
  const Trust trust = trust_();
  try {
    const bool comparable = !trust.log_signers(served).empty();
    if (files)
      report = audit(*files, trust,
                     {comparable ? std::vector{served} : std::vector<Checkpoint>(), Quorum::ignored,
                      ledger_.index().folder(), stop, &ledger_.index()});
  } catch (const Error& error) {
    if (error.code() == code::erasure_under_way &&
        read_checkpoint(*ledger_.location().files()).size() > read_checkpoint(*files).size())
      return audit_once(stop);
    report.findings.fail(
        error.code() == code::too_old ? refused(code::rolled_back, "{}", error.what()) : error);
  }
  // Content is checked last. The log is sound without it, and so may grow.
  std::optional<Error> failure;
  std::optional<Error> withheld;
  try {
    report.findings.require_ok();
  } catch (const Error& error) {
    error.code() == code::content_withheld
        ? withheld =
              uncheckable(code::content_withheld, "{}", report.findings.failures.front().message)
        : failure = uncheckable(code::audit_failed, "{}", error.what());
  }
  listener_.on_verdict(failure);
  const std::scoped_lock lock(mutex_);
  if (failure && !status_.failure) log_line("the audit failed: {}", failure->what());
  status_ = {now(),
             report.checkpoint ? report.checkpoint->size() : 0,
             failure,
             std::nullopt,
             report.findings.failures,
             withheld};
}

void BackgroundWork::keep_house(const std::stop_token& stop) {
  for (; !stop.stop_requested(); rest(stop, house_interval)) {
    if (ledger_.index().is_damaged()) return listener_.on_index_damaged();
    if (status().failure) continue;
    const auto& repository = ledger_.location().repository();
    const bool done = attempt([&] {
      if (options_.is_writer && repository) {
        consolidate(*repository, most_writer_packs);
      } else {
        ledger_.refresh(Ledger::Growth::only_forward);
      }
    });
    if (!done) rest(stop, recheck_interval);
  }
}

bool BackgroundWork::attempt(const std::function<void()>& chore) {
  std::optional<Error> trouble;
  try {
    chore();
    return true;
  } catch (const Error& error) {
    trouble = error;
  } catch (const std::exception& error) {
    trouble = uncheckable(code::io_error, "{}", error.what());
  }
  const std::scoped_lock lock(mutex_);
  if (!status_.trouble && trouble->code() != code::stopped)
    log_line("background work failed: {}", trouble->what());
  status_.trouble = trouble;
  return false;
}

}  // namespace kledger
