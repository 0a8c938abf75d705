#pragma once

#include <memory>

namespace kledger {

template <auto release>
struct Releaser {
  template <class T>
  void operator()(T* handle) const {
    release(handle);
  }
};

/// A C library's handle, freed by that library's function `release`.
template <class T, auto release>
using Owned = std::unique_ptr<T, Releaser<release>>;

/// A base for types that stay where they were made.
class Pinned {
 public:
  Pinned(const Pinned&) = delete;
  Pinned(Pinned&&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  Pinned& operator=(Pinned&&) = delete;

 protected:
  Pinned() = default;
  ~Pinned() = default;
};

}  // namespace kledger
