#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "ledger/writer/writer.hpp"

namespace kledger {

/// A Writer on a thread of its own, which commits whatever has arrived as one batch. After a
/// failed write it reopens the writer, and appends nothing until that succeeds. Thread-safe.
class Sequencer : Pinned {
 public:
  struct Options {
    Milliseconds batch_interval{5};  ///< The least time from one commit's start to the next.
    Milliseconds heartbeat = std::chrono::hours(24);
    std::size_t queue_depth = 4096;  ///< For each of the two lanes.
  };

  struct Status {
    std::optional<Error> trouble;  ///< Why it is not appending.
    std::size_t queued = 0;
    std::uint64_t commits = 0;
    std::size_t missing_cosignatures = 0;
  };

  /// Called on the sequencer's thread, once the outcome is durable. A whole batch shares the log
  /// that `open_log` gives, and so the hashes that its receipts have in common.
  using LogOpener = std::function<const Snapshot&()>;
  using Callback = std::function<void(const Placement&, const LogOpener& open_log)>;

  /// Throws what opening the writer throws.
  Sequencer(const Ledger& ledger, const WriterLock& lock, const Options& options);

  /// Commits what is queued.
  ~Sequencer() = default;

  /// Throws `OVERLOADED` if the lane is full. Enrolled keys have their own, which is served first.
  void submit(Submission submission, bool enrolled, Callback done);

  /// Refuses every write for this reason, until it is lifted with nothing.
  void halt(std::optional<Error> reason);

  [[nodiscard]] Status status() const;

 private:
  struct Waiting {
    Submission submission;
    Callback done;
  };

  void run(const std::stop_token& stop);
  std::vector<Waiting> take_batch(const std::stop_token& stop);
  void commit(std::vector<Waiting> batch);
  void attend_to_chores();

  /// Runs `work` on an open writer, and returns what went wrong.
  std::optional<Error> with_writer(const std::function<void(Writer&)>& work);

  const Ledger& ledger_;
  const WriterLock& lock_;
  Options options_;
  std::unique_ptr<Writer> writer_;

  // Guards the lanes, `halted_` and `status_`, which request threads share with the writing one.
  // It is never held across a commit, so that submit() and status() never wait for the disk.
  mutable std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::array<std::deque<Waiting>, 2> lanes_;
  std::optional<Error> halted_;
  Status status_;
  std::jthread thread_;
};

}  // namespace kledger
