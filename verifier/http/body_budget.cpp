#include "verifier/http/body_budget.hpp"

namespace kledger {

std::shared_ptr<const std::string> BodyBudget::hold(std::string body, const std::string& name) {
  // A compressed body may have far more room than it fills.
  if (body.capacity() > body.size() + smallest_counted) body.shrink_to_fit();
  const std::size_t size = body.size();
  const std::scoped_lock lock(mutex_);
  std::erase_if(named_, [](const auto& named) { return named.second.expired(); });
  if (const auto twin = named_.find(name); twin != named_.end()) {
    if (auto shared = twin->second.lock()) return shared;
  }
  // What is held already decides, so that no body is too large ever to be sent.
  if (held_ >= (size > 2 * limits::mib ? most_ / 3 * 2 : most_)) return nullptr;
  held_ += size;
  std::shared_ptr<const std::string> kept(new std::string(std::move(body)),
                                          [this, size](const std::string* sent) {
                                            delete sent;
                                            const std::scoped_lock releasing(mutex_);
                                            held_ -= size;
                                          });
  if (!name.empty()) named_[name] = kept;
  return kept;
}

std::size_t BodyBudget::held() const {
  const std::scoped_lock lock(mutex_);
  return held_;
}

}  // namespace kledger
