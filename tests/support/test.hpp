#pragma once

#include <functional>
#include <random>
#include <string>

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/parse.hpp"
#include "ledger/json/print.hpp"

template <>
struct Catch::StringMaker<kledger::Json> {
  static std::string convert(const kledger::Json& value) { return kledger::canonical(value); }
};

namespace kledger::test {

/// The code of the Error that `action` throws, or "none".
inline std::string code_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code();
  }
  return "none";
}

inline std::vector<Json> parse_json_lines(std::string_view text) {
  std::vector<Json> values;
  for (const std::string_view line : split(trim(text), '\n')) values.push_back(parse_json(line));
  return values;
}

/// Seeded, and the same on every standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t bound) { return engine_() % bound; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  const auto& pick(const auto& from) { return from[below(std::size(from))]; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace kledger::test
