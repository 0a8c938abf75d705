#include "ledger/manifest/normalise.hpp"

#include "ledger/base/errors.hpp"
#include "ledger/manifest/measurement.hpp"

namespace kledger {
namespace {

Json* descend(Json& from, std::initializer_list<std::string_view> keys) {
  Json* at = &from;
  for (const std::string_view key : keys) at = at != nullptr ? at->find(key) : nullptr;
  return at;
}

void normalise_duration(Json* value, std::string_view path, std::string_view key,
                        std::vector<Violation>& violations) {
  if (value == nullptr || !value->is_text()) return;
  try {
    *value = parse_duration(value->text());
  } catch (const Error& error) {
    violations.push_back({fmt::format("$.spec.{}{}", path, key), error.what()});
  }
}

void normalise_latency(Json& latency, std::vector<Violation>& violations) {
  for (const char* key : {"median", "mean", "p05", "p95", "minimum", "maximum", "mad"}) {
    normalise_duration(latency.find(key), "timing.latencyNs.", key, violations);
  }
  Json* interval = latency.find("confidence95");
  if (interval == nullptr || interval->items().size() != 2) return;
  Json::Array ends = interval->items();
  normalise_duration(&ends.front(), "timing.latencyNs.confidence95", "[0]", violations);
  normalise_duration(&ends.back(), "timing.latencyNs.confidence95", "[1]", violations);
  *interval = std::move(ends);
}

void normalise_set(Json* list) {
  if (list == nullptr || !list->is_array() || !std::ranges::all_of(list->items(), &Json::is_text))
    return;
  std::vector<std::string> texts = list->texts();
  std::ranges::sort(texts, utf16_less);
  texts.erase(std::ranges::unique(texts).begin(), texts.end());
  *list = texts;
}

}  // namespace

std::vector<Violation> normalise(Kind kind, Json& spec) {
  std::vector<Violation> violations;
  if (kind == Kind::benchmark_run) {
    if (Json* latency = descend(spec, {"timing", "latencyNs"}))
      normalise_latency(*latency, violations);
  } else if (kind == Kind::protocol) {
    normalise_duration(descend(spec, {"measurement", "warmupDuration"}), "measurement.",
                       "warmupDuration", violations);
  } else if (kind == Kind::implementation) {
    for (const char* key :
         {"hardwareArchitectures", "productsTested", "axes", "dtypes", "layouts"}) {
      normalise_set(descend(spec, {"support", key}));
    }
  }
  return violations;
}

}  // namespace kledger
