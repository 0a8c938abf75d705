#include "verifier/paper/compare.hpp"

#include <cmath>

#include "ledger/manifest/comparison.hpp"
#include "ledger/manifest/hardware.hpp"
#include "verifier/paper/vocabulary.hpp"
#include "verifier/verdict/doubts.hpp"
#include "verifier/verdict/readable.hpp"
#include "verifier/verdict/sections.hpp"

namespace kledger {
namespace {

// How far "about" reaches.
constexpr double rough_share = 0.1;
constexpr double gross_share = 0.25;  // No hedge covers this much.
constexpr double slack_of_a_bound = 0.01;

// The slack covers binary rounding only, so that a value exactly half way is right both ways.
bool rounds_to(double actual, const PrintedNumber& printed) {
  if (printed.value == 0) return actual == 0;
  return std::abs(actual - printed.value) <= printed.last_digit / 2 + std::abs(actual) * 1e-12;
}

// "8,800" may be 8,840 to two digits.
PrintedNumber without_last_zeros(PrintedNumber printed, double actual) {
  while (printed.is_whole && printed.last_digit < printed.value / 2 &&
         printed.last_digit * 10 <= actual * rough_share &&
         std::fmod(std::round(printed.value / printed.last_digit), 10) == 0)
    printed.last_digit *= 10;
  return printed;
}

Agreement::Level level_of(Mention::Hedge hedge, const PrintedNumber& printed, double actual) {
  using enum Mention::Hedge;
  const double excess = (actual - printed.value) / actual;
  const bool is_rounded = rounds_to(actual, without_last_zeros(printed, actual));
  // "Under 1 ms" is false of 1.07 ms, though that rounds to 1.
  if (hedge == at_most    ? excess <= slack_of_a_bound
      : hedge == at_least ? excess >= -slack_of_a_bound
                          : is_rounded || (hedge == about && std::abs(excess) <= rough_share))
    return printed.is_unlikely ? Agreement::may_differ : Agreement::agrees;
  // "12.5" may be 12.55 cut off.
  const bool is_cut =
      printed.value > 0 && actual >= printed.value && actual < printed.value + printed.last_digit;
  return is_cut || (hedge != exactly && std::abs(excess) < gross_share) ? Agreement::may_differ
                                                                        : Agreement::differs;
}

Agreement::Level level_of(const Mention& mention, double actual) {
  Agreement::Level level = mention.readings.empty() ? Agreement::may_differ : Agreement::differs;
  for (const PrintedNumber& printed : mention.readings)
    level = std::min(level, level_of(mention.hedge, printed, actual));
  return level;
}

// A number with no unit may be in any.
Agreement::Level level_in_any_unit(const Mention& mention, double actual) {
  Agreement::Level level = Agreement::may_differ;
  for (const double scale : {1.0, 1e3, 1e6, 1e9})
    level = std::min(level, level_of(mention, actual / scale));
  return level;
}

// The primary measurement first, and then every other that the run states.
std::vector<Measurement> measurements_of(const Present& run) {
  std::vector<Measurement> all;
  if (run.facts.primary) all.push_back(*run.facts.primary);
  for (const auto& [statistic, value] : run.spec["timing"]["latencyNs"].members()) {
    if (const auto number = value.number()) all.push_back({"latency", statistic, "ns", *number});
  }
  for (const Json& other : run.spec["measurements"].items())
    all.push_back({other["metric"].text(), other["statistic"].text(), other["unit"].text(),
                   other["value"].number().value_or(0)});
  return all;
}

// Turns a serving run's rates into those of one of its accelerators.
std::vector<Measurement> for_each_accelerator(std::vector<Measurement> all, const Present& run) {
  const std::uint64_t count = accelerators_in(run.spec);
  for (Measurement& measured : all) {
    if (time_unit_exponent(measured.unit)) continue;
    measured.value /= static_cast<double>(count);
    measured.statistic = fmt::format("for each of {} GPUs", count);
  }
  return all;
}

std::string statistic_called(std::string_view word) {
  if (word.starts_with("geo")) return "geomean";
  if (word == "average") return "mean";
  return std::string(word.starts_with("m") && word.ends_with("imum") ? word.substr(0, 3) : word);
}

// Sources disagree on which mean is which, so to swap those two is no sure error.
Agreement::Level level_of_statistic(const Mention& mention, const Measurement& measured) {
  const std::string said = statistic_called(mention.statistic);
  const std::string actual = statistic_called(measured.statistic);
  const auto is_unnamed = [](const std::string& name) {
    return name.empty() || name == "unspecified" || name == "reported";
  };
  if (said == actual || is_unnamed(said) || is_unnamed(actual)) return Agreement::agrees;
  if (said.ends_with("mean") && actual.ends_with("mean"))
    return mention.statistic_is_label ? Agreement::may_differ : Agreement::agrees;
  return mention.statistic_is_label ? Agreement::differs : Agreement::may_differ;
}

// A citation gives its metric by KernelIndex's name for it, or in the words of `cite`.
bool names_another_metric(const Mention& mention, const Measurement& measured,
                          const std::vector<Measurement>& all) {
  if (contains(mention.metric, "_"))
    return letters_and_digits(mention.metric) != letters_and_digits(measured.metric);
  return !mention.metric.empty() && mention.metric != metric_in_words(measured) &&
         std::ranges::count(all, mention.metric, metric_in_words) > 0;
}

std::optional<Agreement> compare_value(const Mention& mention, const Present& run,
                                       const std::vector<Measurement>& all) {
  if (all.empty()) {
    if (!mention.is_speed()) return std::nullopt;
    // KernelIndex prints a run that measured nothing as zero.
    if (!mention.readings.empty() && mention.readings.front().value == 0) return std::nullopt;
    return Agreement{Agreement::differs,
                     fmt::format("no value, since its status is {}", run.facts.status)};
  }
  std::optional<Agreement> best;
  for (const Measurement& measured : all) {
    const Measurement base = measured.in_base_unit();
    if (base.unit != mention.word && !mention.word.empty()) continue;
    const Agreement::Level of_statistic = level_of_statistic(mention, measured);
    Agreement::Level level = (mention.word.empty() ? level_in_any_unit(mention, base.value)
                                                   : level_of(mention, base.value));
    // A number for a statistic that the record lacks may be the authors' own.
    if (level == Agreement::differs && of_statistic == Agreement::may_differ &&
        !mention.statistic_is_label)
      level = of_statistic;
    if (level == Agreement::agrees) level = of_statistic;
    // A minimum is not what a run "takes".
    const bool is_unnamed_extra = level == Agreement::agrees && mention.statistic.empty() && best &&
                                  measured.metric == all.front().metric;
    if (is_unnamed_extra && best->level > Agreement::agrees)
      return Agreement{Agreement::may_differ, fmt::format("{}, and that figure as its {}",
                                                          best->recorded, measured.statistic)};
    if (is_unnamed_extra) continue;
    const bool is_other_metric = names_another_metric(mention, measured, all);
    if (is_other_metric) level = Agreement::differs;
    if (best && best->level <= level) continue;
    best = {level, fmt::format("{} ({}{})", detailed_value(measured),
                               is_other_metric ? measured.metric + ", " : "", measured.statistic)};
  }
  if (!best && mention.statistic_is_label)
    return Agreement{Agreement::may_differ, detailed_value(all.front())};
  if (best && best->level == Agreement::agrees && run.kind() == Kind::benchmark_run &&
      !run.facts.passed())
    return Agreement{Agreement::may_differ,
                     fmt::format("{}, but its status is {}", best->recorded, run.facts.status)};
  const auto reference_ms = run.spec["sourceNative"]["metrics"]["reference_latency_ms"].number();
  if (best && best->level > Agreement::agrees && reference_ms &&
      level_of(mention, *reference_ms * 1e6) == Agreement::agrees)
    return Agreement{Agreement::may_differ, best->recorded + ", and that figure for its reference"};
  return best;
}

// A rate that is right for one of the run's GPUs is no sure error, even where nothing says so.
std::optional<Agreement> compare_value(const Mention& mention, const Present& run) {
  const std::vector<Measurement> all = measurements_of(run);
  auto whole = compare_value(mention, run, all);
  if (accelerators_in(run.spec) < 2) return whole;
  auto share = compare_value(mention, run, for_each_accelerator(all, run));
  if (mention.rate_of == Mention::RateOf::one_gpu) return share;
  if (!whole || !share || share->level >= whole->level) return whole;
  if (mention.rate_of == Mention::RateOf::either) return share;
  return Agreement{Agreement::may_differ, whole->recorded + ", and that figure for each GPU"};
}

std::optional<Agreement> compare_metric(const Mention& mention, std::optional<double> actual,
                                        const std::string& recorded) {
  if (!actual) return std::nullopt;
  return Agreement{level_of(mention, *actual), recorded};
}

// A product that only holds the word, as GB200 holds B200, may be what was meant.
std::optional<Agreement> compare_hardware(const Mention& mention, const std::string& product) {
  static const Pattern gpu = pattern_of(R"(\b<GPU>\b)");
  const auto named = gpu.find_all(product);
  if (named.empty()) return std::nullopt;
  if (likeness_of(mention.word, product) != Likeness::other)
    return Agreement{Agreement::agrees, product};
  Agreement::Level level = Agreement::differs;
  for (const auto& match : named) {
    const std::string_view word = match.groups[0];
    if (contains(word, mention.word) || contains(mention.word, word)) level = Agreement::may_differ;
  }
  return Agreement{level, product};
}

Agreement compare_evidence(const Mention& mention, const Present& record) {
  const Level said = parse_name<Level>(mention.word).value();
  const Level level = record.run->level;
  const std::string recorded(name_of(level));
  if (level < said && record.run->level_in_export >= said)
    return {Agreement::may_differ, recorded + ", though the export claims more"};
  if (level < said)
    return {said == Level::reproducible ? Agreement::may_differ : Agreement::differs, recorded};
  const std::vector<Doubt> doubts = doubts_about(record);
  if (said < Level::verified || doubts.empty()) return {Agreement::agrees, recorded};
  return {Agreement::may_differ, fmt::format("{}, though {}", recorded, doubts.front().finding)};
}

// A rank is of this ledger's group today, and the paper may mean another field or another day.
std::optional<Agreement> compare_rank(const Mention& mention, const Present& run) {
  if (!run.placing || !run.placing->group) return std::nullopt;
  if (!run.placing->rank) return Agreement{Agreement::may_differ, "no rank"};
  const bool same = mention.readings.front().value == static_cast<double>(*run.placing->rank);
  return Agreement{same ? Agreement::agrees : Agreement::may_differ,
                   "rank " + rank_text(*run.placing)};
}

// What a value may have been before it was rounded.
struct Spread {
  double low;
  double high;

  static Spread of(const Mention& printed) {
    const PrintedNumber number =
        printed.readings.empty() ? PrintedNumber{} : printed.readings.front();
    return {number.value - number.last_digit / 2, number.value + number.last_digit / 2};
  }

  // An author may have worked from the value as KernelIndex shows it.
  static Spread of(const Measurement& measured) {
    const double value = measured.in_base_unit().value;
    const std::vector<Mention> shown = find_mentions(measured.display());
    const auto [low, high] = std::minmax(
        {value, shown.empty() || shown[0].readings.empty() ? value : shown[0].readings[0].value});
    return {low, high};
  }
};

// "20% faster" is said both of a ratio of 1.2 and of a time that is a fifth less.
Agreement::Level level_of_relation(const Mention& mention, Spread a, Spread b) {
  if (a.low <= 0 || b.low <= 0 || mention.readings.empty()) return Agreement::may_differ;
  if (a.high < b.high) std::swap(a, b);
  const Spread ratio{a.low / b.high, a.high / b.low};
  std::vector<Spread> meanings{ratio, {1 / ratio.high, 1 / ratio.low}};
  if (mention.word == "%")
    meanings = {{ratio.low - 1, ratio.high - 1}, {1 - 1 / ratio.low, 1 - 1 / ratio.high}};
  if (mention.kind == ClaimKind::difference) meanings = {{a.low - b.high, a.high - b.low}};
  Agreement::Level level = Agreement::differs;
  for (const Spread& meant : meanings)
    level = std::min(level, level_of(mention, std::clamp(mention.readings.front().value, meant.low,
                                                         meant.high)));
  return level;
}

std::string relation_in_words(const Mention& mention, const Measurement& a, double b) {
  Measurement gap = a.in_base_unit();
  const double ratio = gap.value / b;
  gap.value = std::abs(gap.value - b);
  return mention.kind == ClaimKind::difference ? "a difference of " + detailed_value(gap)
                                               : to_fixed(std::max(ratio, 1 / ratio), 2) + "×";
}

}  // namespace

bool is_printed_as(const Measurement& value, const Mention& printed) {
  const Measurement base = value.in_base_unit();
  return base.unit == printed.word && !printed.readings.empty() &&
         rounds_to(base.value, printed.readings.front());
}

std::optional<Agreement> compare(const Mention& mention, const Present& run) {
  if (!run.run) return std::nullopt;
  const auto speedup = speedup_of(run);
  const auto score = score_of(run).number();
  switch (mention.kind) {
    case ClaimKind::value:
      return compare_value(mention, run);
    case ClaimKind::speedup:
      if (mention.word == "%") return std::nullopt;
      if (speedup && *speedup > 0 && mention.direction == Mention::Direction::slower)
        return compare_metric(mention, 1 / *speedup,
                              to_fixed(1 / *speedup, 2) + "× slower than its reference");
      return compare_metric(mention, speedup,
                            to_fixed(std::abs(speedup.value_or(0)), 2) + "× its reference");
    case ClaimKind::score:
      return compare_metric(mention, score, "SOL " + to_fixed(std::abs(score.value_or(0)), 4));
    case ClaimKind::hardware:
      return compare_hardware(mention, run.run->hardware);
    case ClaimKind::evidence:
      return compare_evidence(mention, run);
    case ClaimKind::rank:
      return compare_rank(mention, run);
    default:
      return std::nullopt;
  }
}

std::optional<Agreement> compare(const Mention& mention, const Present& subject,
                                 const Present& object) {
  const auto& a = subject.facts.primary;
  const auto& b = object.facts.primary;
  if (!a || !b || a->value <= 0 || b->value <= 0) return std::nullopt;
  const bool is_faster = time_unit_exponent(a->unit) ? a->value < b->value : a->value > b->value;
  const std::string recorded =
      fmt::format("{} {} ({} against {})", relation_in_words(mention, *a, b->in_base_unit().value),
                  is_faster ? "faster" : "slower", detailed_value(*a), detailed_value(*b));
  const bool is_fraction = mention.kind == ClaimKind::speedup && mention.word.empty() &&
                           !mention.readings.empty() && mention.readings.front().value <= 1;
  const bool is_backwards =
      mention.direction == (is_faster ? Mention::Direction::slower : Mention::Direction::faster) &&
      a->value != b->value && !is_fraction;
  const Agreement::Level level = mention.readings.empty()
                                     ? Agreement::agrees
                                     : level_of_relation(mention, Spread::of(*a), Spread::of(*b));
  return Agreement{is_backwards ? std::max(level, Agreement::may_differ) : level, recorded};
}

std::optional<Agreement> compare(const Mention& mention, const Present* run,
                                 std::span<const Mention> values,
                                 std::span<const Mention> instead) {
  std::optional<Agreement> best;
  for (const Mention& value : values) {
    for (const Mention& other : instead) {
      if (level_of_relation(mention, Spread::of(other), Spread::of(value)) == Agreement::agrees)
        return Agreement{Agreement::agrees, ""};
    }
    if (run == nullptr || !run->facts.primary || run->facts.primary->value <= 0 ||
        Spread::of(value).low <= 0)
      continue;
    const Measurement& own = *run->facts.primary;
    if (own.in_base_unit().unit != value.word) continue;
    const Agreement::Level level = level_of_relation(mention, Spread::of(own), Spread::of(value));
    if (!best || level < best->level)
      best = {level, fmt::format("{} ({} against the paper's {})",
                                 relation_in_words(mention, own, value.readings.front().value),
                                 detailed_value(own), value.quoted)};
  }
  return best;
}

}  // namespace kledger
