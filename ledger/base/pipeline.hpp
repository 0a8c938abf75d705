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
/// Declare it after whatever its tasks refer to: the destructor waits for them.
template <class Result>
class Pipeline : Pinned {
 public:
  explicit Pipeline(std::function<void(Result)> consume) : consume_(std::move(consume)) {}
  ~Pipeline() {
    for (const std::future<Result>& result : pending_) help_until_ready(result);
  }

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

  void help_until_ready(const std::future<Result>& result) {
    while (result.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      if (!workers_.help()) result.wait();
    }
  }

  void consume_oldest() {
    std::future<Result> oldest = std::move(pending_.front());
    pending_.pop_front();
    help_until_ready(oldest);
    consume_(oldest.get());
  }

  std::function<void(Result)> consume_;
  std::deque<std::future<Result>> pending_;
  Workers& workers_ = Workers::of_this_thread();
};

}  // namespace kledger
