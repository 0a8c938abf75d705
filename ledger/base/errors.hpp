#pragma once

#include <string>
#include <utility>

#include <fmt/core.h>

#include "kledger/error.hpp"

namespace kledger {

template <class... Args>
[[nodiscard]] Error refused(std::string code, fmt::format_string<Args...> text, Args&&... args) {
  return {Failure::refused, std::move(code), fmt::format(text, std::forward<Args>(args)...)};
}

template <class... Args>
[[nodiscard]] Error uncheckable(std::string code, fmt::format_string<Args...> text,
                                Args&&... args) {
  return {Failure::uncheckable, std::move(code), fmt::format(text, std::forward<Args>(args)...)};
}

template <class... Args>
[[nodiscard]] Error bad_usage(fmt::format_string<Args...> text, Args&&... args) {
  return {Failure::usage, "USAGE", fmt::format(text, std::forward<Args>(args)...)};
}

/// For a version or type that a later release may define. Never a sign of tampering.
[[nodiscard]] inline Error upgrade_needed(const std::string& what) {
  return uncheckable("UPGRADE_NEEDED", "{} is unknown to this release; upgrade kledger", what);
}

/// A true but suspect fact. It fails nothing.
struct Warning {
  std::string code;
  std::string message;
};

}  // namespace kledger
