#include "verifier/verdict/readable.hpp"

#include <cmath>
#include <limits>

#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"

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

std::string with_thousands(double value) {
  const double size = std::abs(value);
  std::string text = format_number(size);
  const std::size_t point = text.find('.');
  if (contains(text, "e") || (point != std::string::npos && text.size() - point > 4)) {
    text = to_fixed(std::nextafter(size, std::numeric_limits<double>::max()), 3);
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
  }
  for (std::size_t end = std::min(text.find('.'), text.size()); end > 3; end -= 3)
    text.insert(end - 3, ",");
  return (value < 0 ? "-" : "") + text;
}

std::string readable_name(std::string_view name) {
  return replace_all(name, "_", " ");
}

std::string readable_setting(std::string_view name, const Json& value) {
  return fmt::format("{}={}", name, value.text_or(canonical(value)));
}

std::string readable_axes(const Json& axes) {
  std::vector<std::string> all;
  for (const auto& [name, size] : axes.members()) all.push_back(readable_setting(name, size));
  return join(all, ", ");
}

std::string detailed_value(const Measurement& measured) {
  if (is_scaled_time(measured)) return measured.display();
  const bool is_ordinary = measured.value >= 1 && measured.value < 1e15;
  return (is_ordinary ? with_thousands(measured.value) : format_number(measured.value)) + ' ' +
         unit_with_slash(measured.unit);
}

std::string readable_value(const Measurement& measured) {
  Measurement rounded = measured;
  if (!is_scaled_time(measured) && measured.value >= 100) {
    const double steps = measured.value >= 1000 ? 1 : 10;
    rounded.value = std::round(measured.value * steps) / steps;
  }
  return detailed_value(rounded);
}

std::string readable_result(const Facts& run) {
  return run.primary ? readable_value(*run.primary) : readable_name(run.status);
}

std::string detailed_result(const Facts& run) {
  return run.primary ? detailed_value(*run.primary) : readable_name(run.status);
}

bool has_failed(const Facts& run) {
  // A serving run that succeeded is "valid".
  return !run.passed() && run.status != "valid";
}

std::string readable_failure(const Facts& run) {
  return run.primary && has_failed(run) ? readable_name(run.status) : "";
}

std::string readable_unit(const Measurement& measured) {
  const std::string shown = readable_value(measured);
  return shown.substr(shown.find(' ') + 1);
}

std::string metric_in_words(const Measurement& measured) {
  std::string metric = measured.metric;
  // KernelIndex ends a metric's name with its unit.
  const std::string unit = metric.ends_with("_tps") ? "_tps" : '_' + measured.unit;
  if (metric.ends_with(unit)) metric.resize(metric.size() - unit.size());
  return readable_name(metric);
}

std::string readable_metric(const Measurement& measured) {
  const bool has_statistic =
      measured.statistic != "reported" && measured.statistic != "unspecified";
  return (has_statistic ? measured.statistic + ' ' : "") + metric_in_words(measured);
}

std::string readable_disagreement(const Rerun& rerun, const Facts& original) {
  const Facts& result = rerun.result_facts;
  if (!result.passed()) return "did not pass (" + readable_name(result.status) + ')';
  // A rerun that passed disagrees only if both runs have a value.
  const double claimed = original.primary.value().value;
  const double found = result.primary.value().value;
  const double percent = std::abs((found - claimed) / claimed) * 100;
  const std::string gap = percent < 1e15 ? to_fixed(percent, percent < 10 ? 2 : 0) + "% " : "";
  return fmt::format("measured {}, {}{} {}", readable_result(result), gap,
                     found > claimed ? "above" : "below", readable_result(original));
}

}  // namespace kledger
