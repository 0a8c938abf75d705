#include "verifier/web/readable.hpp"

#include <cmath>

#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"
#include "verifier/pasted/display.hpp"

namespace kledger {
namespace {

// Measurement::display() scales these itself.
bool is_scaled_time(const Measurement& measured) {
  return measured.unit == "ns" || measured.unit == "s";
}

std::string unit_with_slash(const std::string& unit) {
  return unit.ends_with("_s") ? unit.substr(0, unit.size() - 2) + "/s" : unit;
}

}  // namespace

std::string detailed_value(const Measurement& measured) {
  if (is_scaled_time(measured)) return measured.display();
  const bool is_ordinary = measured.value >= 1 && measured.value < 1e15;
  return (is_ordinary ? with_thousands(measured.value) : format_number(measured.value)) + ' ' +
         unit_with_slash(measured.unit);
}

std::string readable_value(const Measurement& measured) {
  Measurement rounded = measured;
  if (!is_scaled_time(measured) && measured.value >= 1000)
    rounded.value = std::round(measured.value);
  return detailed_value(rounded);
}

std::string readable_result(const Facts& run) {
  return run.primary ? readable_value(*run.primary) : run.status;
}

std::string readable_failure(const Facts& run) {
  // A serving run that succeeded is "valid".
  if (!run.primary || run.passed() || run.status == "valid") return "";
  return replace_all(run.status, "_", " ");
}

std::string readable_unit(const Measurement& measured) {
  const std::string shown = readable_value(measured);
  return shown.substr(shown.find(' ') + 1);
}

std::string readable_metric(const Measurement& measured) {
  std::string metric = measured.metric;
  // KernelIndex ends a metric's name with its unit, and calls a figure of no statistic "reported".
  if (metric.ends_with("_tps") || metric.ends_with('_' + measured.unit))
    metric.erase(metric.rfind('_'));
  const std::string statistic = measured.statistic == "reported" ? "" : measured.statistic + ' ';
  return statistic + replace_all(metric, "_", " ");
}

std::string readable_disagreement(const Rerun& rerun, const Facts& original) {
  const Facts& result = rerun.result_facts;
  if (!result.passed()) return "did not pass (" + replace_all(result.status, "_", " ") + ')';
  // A rerun that passed disagrees only if both runs have a value.
  const double claimed = original.primary.value().value;
  const double found = result.primary.value().value;
  const double percent = std::abs((found - claimed) / claimed) * 100;
  const std::string gap = percent < 1e15 ? to_fixed(percent, percent < 10 ? 2 : 0) + "% " : "";
  return fmt::format("measured {}, {}{} {}", readable_result(result), gap,
                     found > claimed ? "above" : "below", readable_result(original));
}

}  // namespace kledger
