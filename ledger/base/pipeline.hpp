#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <future>
#include <thread>
#include <utility>

namespace kledger {

/// Runs tasks on all cores, and hands their results to `consume` in order on the calling thread.
/// Only a few results exist at a time. A task's exception surfaces in its turn.
/// Declare it after whatever its tasks refer to: the destructor waits for them.
template <class Result>
class Pipeline {
 public:
  explicit Pipeline(std::function<void(Result)> consume, std::size_t width = default_width())
      : consume_(std::move(consume)), width_(width) {}

  template <class Task>
  void add(Task task) {
    if (running_.size() >= width_) consume_oldest();
    running_.push_back(std::async(std::launch::async, std::move(task)));
  }

  void finish() {
    while (!running_.empty()) consume_oldest();
  }

  static std::size_t default_width() {
    return std::clamp<std::size_t>(std::thread::hardware_concurrency(), 2, 16) + 1;
  }

 private:
  void consume_oldest() {
    std::future<Result> oldest = std::move(running_.front());
    running_.pop_front();
    consume_(oldest.get());
  }

  std::function<void(Result)> consume_;
  std::size_t width_;
  std::deque<std::future<Result>> running_;
};

}  // namespace kledger
