#pragma once

#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <utility>

#include "ledger/base/workers.hpp"

namespace kledger {

/// Runs tasks on all cores, and hands their results to `consume` in order on the calling thread.
/// Only a few results exist at a time. A task's exception surfaces in its turn.
/// Declare it after whatever its tasks refer to: the destructor waits for those that have begun.
template <class Result>
class Pipeline {
 public:
  explicit Pipeline(std::function<void(Result)> consume) : consume_(std::move(consume)) {}

  template <class Task>
  void add(Task task) {
    if (pending_.size() >= results_per_core * Workers::cores()) consume_oldest();
    auto packaged = std::make_shared<std::packaged_task<Result()>>(std::move(task));
    pending_.push_back(packaged->get_future());
    workers_.post([packaged] { (*packaged)(); });
  }

  void finish() {
    while (!pending_.empty()) consume_oldest();
  }

 private:
  static constexpr std::size_t results_per_core = 4;

  void consume_oldest() {
    std::future<Result> oldest = std::move(pending_.front());
    pending_.pop_front();
    while (oldest.wait_for(std::chrono::seconds(0)) != std::future_status::ready &&
           workers_.help()) {
    }
    consume_(oldest.get());
  }

  std::function<void(Result)> consume_;
  std::deque<std::future<Result>> pending_;
  Workers workers_;
};

}  // namespace kledger
