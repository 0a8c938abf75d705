#include "verifier/paper/vocabulary.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

namespace kledger {
namespace {

// The words that a pattern may name.
constexpr auto vocabulary = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"NUMBER",
     R"((?:\d+\.\d{3}(?: \d{3})* \d{1,3}|\d+(?:[,.]\d+)*|\.\d+)(?:[eE][-+]?\d+| ?[×x·] ?10\^?-\d+| ?[×x·] ?10\^\d+)?)"},
    {"ERROR", R"((?: ?(?:±|\+/-) ?[\d.]+%?\)?|\(\d+\))?)"},
    {"TIME", R"((?i:(?:[nuµm] ?|nano|micro|milli)?sec(?:ond)?s?|[nuµm]s|µ s|s))"},
    {"RATE",
     R"((?i:(?:[km]|thousand|million)? ?(?:output |generated )?(?:tok(?:en)?s?(?: ?/ ?| per |_| )s(?:ec(?:ond)?)?|tps|t/s)))"},
    {"STATISTIC",
     R"((?i:geometric mean|geo-?mean|mean|median|average|min(?:imum)?|max(?:imum)?|p\d\d(?:\.\d+)?|unspecified|reported))"},
    {"FASTER",
     R"(faster|quicker|speed-?ups?|as fast|outperform\w*|beats?|(?:higher|more) throughput|(?:lower|less) (?:latency|time))"},
    {"SLOWER",
     R"(slower|slow-?down|longer|as slow|as long|(?:lower|less) throughput|(?:higher|more) (?:latency|time))"},
    {"OTHER_UNIT",
     R"((?:(?i:[kmgtpe]?fl?op/?s?|tops|[kmgt]i?b(?:/s|ps)?|fps|qps|[mg]hz|(?:samples|images|img|queries|req\w*|frames)/s\w*|min(?:utes)?|hours?|days)|[km]?[WJ])\b|%)"},
    {"GPU",
     R"((?:GB|GH|B|H|A|V|P)[1-8]00|H20|L40S?|L4|T4|A10G?|A40|B[567]0|MI\d{3}[AX]?|RTX (?:PRO )?\d{4})"},
    {"PER_GPU", R"((?i:(?:/ ?|per[ -])(?:GPU|accel|device|chip)))"},
    {"KERNEL",
     R"((?:result|kernel|entry|submission|implementation|solution|run|time|latency|score|baseline)s?)"},
});

struct Unit {
  const char* spelling;
  const char* word;
  double scale;
};

// The first that matches counts.
constexpr auto units = std::to_array<Unit>({
    {"(?i)(?:k|thousand) ?<RATE>", "tokens_s", 1e3},
    {"(?i)(?:m|million) ?<RATE>", "tokens_s", 1e6},
    {"<RATE>", "tokens_s", 1},
    {"(?i)n(?:ano)? ?s(?:ec.*)?", "ns", 1},
    {"(?i)(?:u|µ|micro) ?s(?:ec.*)?", "ns", 1e3},
    {"(?i)m(?:illi)? ?s(?:ec.*)?", "ns", 1e6},
    {"<TIME>", "ns", 1e9},
});

}  // namespace

Pattern pattern_of(std::string expression) {
  for (const auto& [name, words] : vocabulary)
    expression = replace_all(expression, fmt::format("<{}>", name), fmt::format("(?:{})", words));
  return Pattern(expression);
}

double to_double(std::string_view digits) {
  double value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

std::vector<PrintedNumber> readings_of(std::string_view printed, double scale) {
  static const Pattern parts(R"(^([\d,. ]*\d)(?:[eE]\+?(-?\d+)|.*10\^?(-?\d+))?$)");
  static const Pattern grouped(R"([1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|\d*\.?\d+)");
  static const Pattern continental(R"(\d+,\d+|[1-9]\d{0,2}(?:\.\d{3})+,\d+)");
  const auto match = parts.find(printed);
  if (!match) return {};
  const std::string digits = replace_all(match->groups[1], " ", "");
  scale *= std::pow(10, to_double(match->groups[2]) + to_double(match->groups[3]));
  std::vector<PrintedNumber> readings;
  const auto add = [&](const std::string& plain) {
    const std::size_t decimals = plain.size() - std::min(plain.find('.'), plain.size() - 1) - 1;
    readings.push_back({to_double(plain) * scale,
                        scale * std::pow(10, -static_cast<double>(decimals)), decimals == 0});
  };
  if (grouped.is(digits)) add(replace_all(digits, ",", ""));
  if (continental.is(digits)) add(replace_all(replace_all(digits, ".", ""), ",", "."));
  if (readings.size() == 2) readings.back().is_unlikely = true;
  return readings;
}

std::vector<PrintedNumber> readings_with_dots(std::string_view printed, double scale) {
  static const Pattern dotted(R"([1-9]\d{0,2}(?:\.\d{3})+)");
  return dotted.is(printed) ? readings_of(replace_all(printed, ".", ""), scale)
                            : std::vector<PrintedNumber>();
}

std::pair<std::string, double> unit_of(std::string_view printed) {
  static const auto spellings = [] {
    std::vector<Pattern> all;
    for (const Unit& unit : units) all.push_back(pattern_of(unit.spelling));
    return all;
  }();
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (spellings[i].is(printed)) return {units[i].word, units[i].scale};
  }
  return {std::string(printed), 1};
}

}  // namespace kledger
