#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "ledger/base/owned.hpp"

namespace kledger {

/// A thread for each core but the owner's. They start as tasks arrive, with the owner's priority.
/// They last as long as the owner, since an allocator is slow to reuse what an ended thread made.
class Workers : Pinned {
 public:
  using Task = std::function<void()>;

  static Workers& of_this_thread();
  static std::size_t cores();

  /// `task` must not throw.
  void post(Task task);
  /// Runs the next task on the calling thread. False if none is waiting.
  bool help();

 private:
  bool run_next(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;  // Guards `waiting_`, and is not held while a task runs.
  std::condition_variable_any posted_;
  std::deque<Task> waiting_;
  std::vector<std::jthread> threads_;
};

/// Keeps SIGINT, SIGTERM and SIGHUP from the calling thread. A thread that works for another calls
/// it, since the other may be holding them back until it has ended a program that it started.
void leave_signals_to_owner();

/// Runs `other` on another core, if one is free, and `own` on this thread. Returns when both have.
void side_by_side(const Workers::Task& other, const Workers::Task& own);

}  // namespace kledger
