#pragma once

#include <string>
#include <utility>

#include <fmt/core.h>

#include "kledger/error.hpp"
#include "ledger/base/codes.hpp"

namespace kledger {

template <class... Args>
[[nodiscard]] Error refused(Code code, fmt::format_string<Args...> text, Args&&... args) {
  return {Failure::refused, code, fmt::format(text, std::forward<Args>(args)...)};
}

template <class... Args>
[[nodiscard]] Error uncheckable(Code code, fmt::format_string<Args...> text, Args&&... args) {
  return {Failure::uncheckable, code, fmt::format(text, std::forward<Args>(args)...)};
}

template <class... Args>
[[nodiscard]] Error bad_usage(fmt::format_string<Args...> text, Args&&... args) {
  return {Failure::usage, code::usage, fmt::format(text, std::forward<Args>(args)...)};
}

/// The same cause, where it proves nothing about what was to be checked.
[[nodiscard]] inline Error as_uncheckable(const Error& error) {
  return {Failure::uncheckable, error.code(), error.what()};
}

/// For a version that a later release may define. It is never a sign of tampering.
[[nodiscard]] inline Error upgrade_needed(const std::string& what) {
  return uncheckable(code::upgrade_needed, "{} is unknown to this release; upgrade kledger", what);
}

/// For a kind or type that the ledger's format lacks. Only a policy can announce a later format, so
/// this is a fault.
[[nodiscard]] inline Error unknown_type(const std::string& what) {
  return refused(code::unknown_type, "{} is not part of the ledger's format", what);
}

/// A true but suspect fact. It fails nothing.
struct Warning {
  Code code;
  std::string message;
};

}  // namespace kledger
