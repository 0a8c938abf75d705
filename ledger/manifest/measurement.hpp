#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kledger {

struct Measurement {
  std::string metric;
  std::string statistic;
  std::string unit;
  double value = 0;

  /// `<metric>:<statistic>:<unit>`: only values with one key can be compared.
  [[nodiscard]] std::string key() const;

  /// As KernelIndex shows it: `257.9 µs`, `8840.42 tokens_s`.
  [[nodiscard]] std::string display() const;

  /// Returns a time in nanoseconds, and any other measurement as it is.
  [[nodiscard]] Measurement in_base_unit() const;
};

/// Nanoseconds in one `unit`, as a power of ten, if it is `ns`, `us`, `µs`, `μs`, `ms` or `s`.
std::optional<int> time_unit_exponent(std::string_view unit);

/// Reads `0.008 ms` as nanoseconds, in exact decimal arithmetic. Throws `BAD_DURATION`.
double parse_duration(std::string_view text);

/// JavaScript's `toFixed`, for a value that is not negative.
std::string to_fixed(double value, int decimals);

}  // namespace kledger
