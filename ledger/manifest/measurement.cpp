#include "ledger/manifest/measurement.hpp"

#include <cmath>
#include <limits>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"

namespace kledger {
namespace {

std::string display_nanoseconds(double ns) {
  if (ns < 1e3) return format_number(std::floor(ns + 0.5)) + " ns";
  const auto scaled = [ns](double divisor, std::string_view unit) {
    const double value = ns / divisor;
    return fmt::format("{} {}", to_fixed(value, value < 10 ? 2 : 1), unit);
  };
  if (ns < 1e6) return scaled(1e3, "µs");
  return ns < 1e9 ? scaled(1e6, "ms") : scaled(1e9, "s");
}

}  // namespace

std::string Measurement::key() const {
  return fmt::format("{}:{}:{}", metric, statistic, unit);
}

std::string Measurement::display() const {
  if (unit == "ns") return display_nanoseconds(value);
  if (unit == "s" && std::isfinite(value * 1e9)) return display_nanoseconds(value * 1e9);
  return fmt::format("{} {}", format_number(value), unit);
}

Measurement Measurement::in_base_unit() const {
  const auto exponent = time_unit_exponent(unit);
  return exponent ? Measurement{metric, statistic, "ns", value * std::pow(10, *exponent)} : *this;
}

std::optional<int> time_unit_exponent(std::string_view unit) {
  if (unit == "ns") return 0;
  if (unit == "us" || unit == "\u00b5s" || unit == "\u03bcs") return 3;
  if (unit == "ms") return 6;
  if (unit == "s") return 9;
  return std::nullopt;
}

double parse_duration(std::string_view text) {
  const auto problem = [text](std::string_view why) {
    return refused(code::bad_duration, "the duration {} {}", excerpt(text), why);
  };
  if (contains(text, ",")) throw problem("has a comma; write a decimal point and no separators");
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  std::string_view unit = text.substr(number.size());
  if (!consume(unit, " ")) consume(unit, "\u00a0");
  const auto exponent = time_unit_exponent(unit);
  const auto parts = split(number, '.');
  if (!exponent || parts.size() > 2 || !all_digits(parts.front()) || !all_digits(parts.back())) {
    throw problem("is not a number followed by ns, us, ms or s");
  }
  std::string fraction(parts.size() == 2 ? parts[1] : "");
  const auto places = static_cast<std::size_t>(*exponent);
  if (fraction.find_first_not_of('0', places) != std::string::npos) {
    throw problem("is not a whole number of nanoseconds");
  }
  fraction.resize(places, '0');
  std::string digits = std::string(parts[0]) + fraction;
  digits.erase(0, std::min(digits.find_first_not_of('0'), digits.size() - 1));
  const auto nanoseconds = parse_decimal(digits);
  if (!nanoseconds || *nanoseconds >= 1ULL << 53) throw problem("is too long");
  return static_cast<double>(*nanoseconds);
}

std::string to_fixed(double value, int decimals) {
  // An exact tie goes up in JavaScript, and to even in C.
  const double halves = std::ldexp(value, decimals + 1);
  if (std::fmod(halves, 2) == 1) value = std::nextafter(value, std::numeric_limits<double>::max());
  return fmt::format("{:.{}f}", value, decimals);
}

}  // namespace kledger
