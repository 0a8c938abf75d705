#include "verifier/pasted/display.hpp"

#include <cmath>

#include <fmt/core.h>

#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"
#include "ledger/manifest/measurement.hpp"
#include "verifier/verdict/readable.hpp"
#include "verifier/verdict/sections.hpp"

namespace kledger {
namespace {

std::string signed_fixed(double value, int decimals) {
  return (value < 0 ? "-" : "") + to_fixed(std::abs(value), decimals);
}

std::string value_with_unit(const Json& measurement) {
  const Measurement value{"", "", measurement["unit"].text(),
                          measurement["value"].number().value_or(0)};
  return std::string(trim(value.display()));
}

// Half the interval's width. Only a timing has one, so it is in nanoseconds, and KernelIndex scales
// it to microseconds even where it prints the value in nanoseconds.
std::string spread_text(const Json& primary) {
  const auto low = primary["uncertainty"]["low"].number();
  const auto high = primary["uncertainty"]["high"].number();
  if (!low || !high) return "";
  const double ns = primary["value"].number().value_or(0);
  double divisor = 1e3;
  if (ns >= 1e6) divisor = ns < 1e9 ? 1e6 : 1e9;
  return fmt::format("±{} · ", signed_fixed((*high - *low) / 2 / divisor, 2));
}

}  // namespace

std::string primary_text(const Json& primary) {
  const std::uint64_t samples = primary["sampleCount"].count();
  return fmt::format("{} {}{}{}", value_with_unit(primary), spread_text(primary),
                     primary["statistic"].text(),
                     samples > 0 ? fmt::format(" of {}", samples) : "");
}

std::string kernel_measurement_text(const Json& measurement) {
  const std::uint64_t samples = measurement["sampleCount"].count();
  return value_with_unit(measurement) + (samples > 0 ? fmt::format(" · n={}", samples) : "");
}

std::string serving_measurement_text(const Json& measurement) {
  return with_thousands(measurement["value"].number().value_or(0)) + " " +
         measurement["unit"].text();
}

std::vector<std::string> source_metric_texts(Json metrics) {
  std::vector<std::string> texts;
  if (const auto score = metrics.take("sol_score").number())
    texts.push_back("SOL " + signed_fixed(*score, 4));
  if (const auto speedup = speedup_in(metrics))
    texts.push_back(signed_fixed(*speedup, 2) + "× reference");
  for (const char* shown : {"avg_speedup", "speedup_factor"}) metrics.take(shown);
  if (metrics.has("fast_1_count") && metrics.has("fast_1_total")) {
    texts.push_back(fmt::format("{}/{} cases faster", canonical(metrics.take("fast_1_count")),
                                canonical(metrics.take("fast_1_total"))));
  }
  for (const auto& [name, value] : metrics.members())
    texts.push_back(replace_all(name, "_", " ") + " " + canonical(value));
  return texts;
}

}  // namespace kledger
