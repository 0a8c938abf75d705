#include "ledger/writer/sequencer.hpp"

#include "ledger/base/errors.hpp"
#include "ledger/system/log.hpp"

namespace kledger {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t largest_batch = 2048;
constexpr Milliseconds chore_interval(500);
constexpr Milliseconds cosignature_interval(100);
constexpr Milliseconds witness_patience(250);

// Proofs of neighbouring entries take nearly the same hashes, so this reads each only once.
class SnapshotForReceipts final : public Snapshot {
 public:
  using Snapshot::Snapshot;

  [[nodiscard]] Hash subtree_hash(unsigned level, std::uint64_t n) const override {
    const std::uint64_t node = (2 * n + 1) << level;  // Each node has its own such number.
    if (const auto found = hashes_.find(node); found != hashes_.end()) return found->second;
    return hashes_[node] = Snapshot::subtree_hash(level, n);
  }

 private:
  mutable std::unordered_map<std::uint64_t, Hash> hashes_;
};

}  // namespace

Sequencer::Sequencer(const Ledger& ledger, const WriterLock& lock, const Options& options)
    : ledger_(ledger), lock_(lock), options_(options) {
  use_writer(writer_, ledger_, lock_);
  status_.missing_cosignatures = writer_->missing_cosignatures();
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Sequencer::submit(Submission submission, bool enrolled, Callback done) {
  const std::scoped_lock lock(mutex_);
  auto& lane = lanes_[enrolled ? 0 : 1];
  if (lane.size() >= options_.queue_depth)
    throw uncheckable(code::overloaded, "too many submissions are waiting; try again shortly");
  lane.push_back({std::move(submission), std::move(done)});
  arrived_.notify_one();
}

void Sequencer::halt(std::optional<Error> reason) {
  const std::scoped_lock lock(mutex_);
  halted_ = std::move(reason);
}

Sequencer::Status Sequencer::status() const {
  const std::scoped_lock lock(mutex_);
  Status status = status_;
  if (halted_) status.trouble = halted_;
  status.queued = lanes_[0].size() + lanes_[1].size();
  return status;
}

void Sequencer::run(const std::stop_token& stop) {
  for (auto next_chores = Clock::now();;) {
    std::vector<Waiting> batch = take_batch(stop);
    if (!batch.empty()) {
      const auto started = Clock::now();
      commit(std::move(batch));
      std::this_thread::sleep_until(started + options_.batch_interval);
    } else if (stop.stop_requested()) {
      return;
    } else if (Clock::now() < next_chores) {
      with_writer(&Writer::gather_late_cosignatures);
    } else {
      next_chores = Clock::now() + chore_interval;
      attend_to_chores();
    }
  }
}

std::vector<Sequencer::Waiting> Sequencer::take_batch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const bool awaits_witnesses = status_.missing_cosignatures > 0 && !status_.trouble;
  arrived_.wait_for(lock, stop, awaits_witnesses ? cosignature_interval : chore_interval,
                    [this] { return !lanes_[0].empty() || !lanes_[1].empty(); });
  std::vector<Waiting> batch;
  for (auto& lane : lanes_) {
    for (; !lane.empty() && batch.size() < largest_batch; lane.pop_front())
      batch.push_back(std::move(lane.front()));
  }
  return batch;
}

void Sequencer::commit(std::vector<Waiting> batch) {
  std::vector<Submission> submissions;
  submissions.reserve(batch.size());
  for (Waiting& waiting : batch) submissions.push_back(std::move(waiting.submission));
  std::vector<Placement> placements;
  const auto trouble = with_writer(
      [&](Writer& writer) { placements = writer.append(submissions, Writer::OnRefusal::skip); });
  if (!trouble) {
    const std::scoped_lock lock(mutex_);
    ++status_.commits;
  }
  std::optional<SnapshotForReceipts> log;
  const LogOpener open_log = [&]() -> const Snapshot& {
    return log ? *log : log.emplace(ledger_.index());
  };
  for (std::size_t i = 0; i < batch.size(); ++i)
    batch[i].done(trouble ? Placement(*trouble) : placements[i], open_log);
}

void Sequencer::attend_to_chores() {
  // A standby follows the primary by opening again.
  bool overtaken = false;
  if (with_writer([&](Writer& writer) { overtaken = writer.overtaken(); })) return;
  if (overtaken) writer_.reset();
  with_writer([this](Writer& writer) {
    if (is_heartbeat_due(Snapshot(ledger_.index()), options_.heartbeat)) {
      writer.heartbeat();
    } else if (writer.missing_cosignatures() > 0) {
      writer.gather_late_cosignatures();
    }
  });
}

std::optional<Error> Sequencer::with_writer(const std::function<void(Writer&)>& work) {
  if (const std::scoped_lock lock(mutex_); halted_) return halted_;
  std::optional<Error> trouble;
  try {
    use_writer(writer_, ledger_, lock_, [&work](Writer& writer) {
      writer.set_witness_patience(witness_patience);
      work(writer);
    });
  } catch (const Error& error) {
    // Whatever the writer objects to in its own ledger, the submission is not to blame.
    trouble = as_uncheckable(error);
  } catch (const std::exception& error) {
    trouble = uncheckable(code::io_error, "{}", error.what());
  }

  const std::scoped_lock lock(mutex_);
  if (trouble && !status_.trouble) log_line("writing has stopped: {}", trouble->what());
  if (!trouble && status_.trouble) log_line("writing has resumed");
  status_.trouble = trouble;
  if (writer_) status_.missing_cosignatures = writer_->missing_cosignatures();
  return trouble;
}

}  // namespace kledger
