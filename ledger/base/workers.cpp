#include "ledger/base/workers.hpp"

#include <algorithm>
#include <csignal>
#include <utility>

#include "ledger/base/pipeline.hpp"

namespace kledger {

Workers& Workers::of_this_thread() {
  thread_local Workers workers;
  return workers;
}

std::size_t Workers::cores() {
  static const auto count = std::clamp<std::size_t>(std::thread::hardware_concurrency(), 2, 16);
  return count;
}

void Workers::post(Task task) {
  const std::scoped_lock posting(mutex_);
  waiting_.push_back(std::move(task));
  posted_.notify_one();
  if (threads_.size() + 1 >= cores()) return;
  threads_.emplace_back([this](const std::stop_token& stop) {
    leave_signals_to_owner();
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
      if (!run_next(lock)) posted_.wait(lock, stop, [this] { return !waiting_.empty(); });
    }
  });
}

bool Workers::help() {
  std::unique_lock lock(mutex_);
  return run_next(lock);
}

bool Workers::run_next(std::unique_lock<std::mutex>& lock) {
  if (waiting_.empty()) return false;
  Task task = std::move(waiting_.front());
  waiting_.pop_front();
  lock.unlock();
  std::exchange(task, {})();
  lock.lock();
  return true;
}

void leave_signals_to_owner() {
  sigset_t ending;
  sigemptyset(&ending);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&ending, signal);
  ::pthread_sigmask(SIG_BLOCK, &ending, nullptr);
}

void side_by_side(const Workers::Task& other, const Workers::Task& own) {
  Pipeline<bool> beside([](bool /*done*/) {});
  beside.add([&other] { return other(), true; });
  own();
  beside.finish();
}

}  // namespace kledger
