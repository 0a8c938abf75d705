#include "verifier/http/work_queue.hpp"

#include <utility>

#include "ledger/base/errors.hpp"

namespace kledger {

WorkQueue::WorkQueue(std::size_t threads, std::size_t most_waiting) : most_waiting_(most_waiting) {
  while (threads_.size() < threads)
    threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
}

void WorkQueue::submit(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  if (waiting_.size() >= most_waiting_)
    throw uncheckable(code::overloaded, "too many slow requests are waiting; try again shortly");
  waiting_.push_back(std::move(task));
  arrived_.notify_one();
}

Response WorkQueue::defer(std::function<Response()> handler) {
  return {.later = [this, handler = std::move(handler)](const Response::Reply& reply) {
    submit([handler, reply] { reply(guarded(handler)); });
  }};
}

void WorkQueue::serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (arrived_.wait(lock, stop, [this] { return !waiting_.empty(); }) &&
         !stop.stop_requested()) {
    std::function<void()> task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
  }
}

}  // namespace kledger
