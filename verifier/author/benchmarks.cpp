#include "verifier/author/benchmarks.hpp"

#include <cmath>
#include <map>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/plain.hpp"
#include "verifier/worker/liger.hpp"
#include "verifier/worker/readers.hpp"

namespace kledger {
namespace {

using Benchmarks = std::vector<Benchmark>;

Reading time_of(double ns, std::string statistic, std::size_t samples = 0) {
  return {
      .cases = {{.place = {}, .ns = ns}}, .statistic = std::move(statistic), .samples = samples};
}

Reading failure_of(const std::string& why) {
  return {.status = "runtime_error", .complaint = why};
}

// Each repetition gives its mean. Of several, the median is taken, or else the file's own.
Reading google_benchmark_time(const std::vector<const PlainJson*>& rows) {
  std::map<std::string, std::vector<double>> times;
  for (const PlainJson* row : rows) {
    if (const std::string why = text_of(*row, "error_message") + text_of(*row, "skip_message");
        !why.empty())
      return failure_of(why);
    const auto exponent = time_unit_exponent(text_of(*row, "time_unit"));
    if (const PlainJson& time = member_of(*row, "real_time"); time.is_number() && exponent)
      times[text_of(*row, "aggregate_name")].push_back(time.get<double>() *
                                                       std::pow(10, *exponent));
  }
  if (const std::vector<double>& each = times[""]; !each.empty())
    return time_of(sum_up(each, "median"), each.size() > 1 ? "median" : "mean", each.size());
  for (const char* statistic : {"median", "mean"}) {
    if (!times[statistic].empty()) return time_of(times[statistic].front(), statistic);
  }
  return failure_of("it has no `real_time` with a `time_unit`");
}

Benchmarks google_benchmarks(const PlainJson& file, Milliseconds utc_offset) {
  std::map<std::string, std::vector<const PlainJson*>> by_name;
  for (const PlainJson& row : member_of(file, "benchmarks")) {
    if (!row.contains("big_o") && !row.contains("rms"))
      by_name[text_of(row, row.contains("run_name") ? "run_name" : "name")].push_back(&row);
  }
  const PlainJson& context = member_of(file, "context");
  Benchmarks all;
  for (const auto& [name, rows] : by_name) {
    all.push_back({name, google_benchmark_time(rows), "Google Benchmark",
                   text_of(context, "library_version"),
                   contains(name, "/manual_time") ? "manual" : "wall_clock"});
    all.back().reading.observed_at = parse_local_time(text_of(context, "date"), utc_offset);
  }
  return all;
}

// nvbench writes every number as a text.
std::optional<double> nvbench_summary(const PlainJson& state, std::string_view tag) {
  for (const PlainJson& summary : member_of(state, "summaries")) {
    for (const PlainJson& datum : member_of(summary, "data")) {
      if (text_of(summary, "tag") == tag && text_of(datum, "name") == "value")
        return number_in(text_of(datum, "value"));
    }
  }
  return std::nullopt;
}

bool has_other_size(const PlainJson& state, const Json& workload) {
  const PlainJson& axes = member_of(state, "axis_values");
  return std::any_of(axes.begin(), axes.end(), [&](const PlainJson& axis) {
    const auto wanted = workload["axes"][to_lower(text_of(axis, "name"))].number();
    return wanted && wanted != number_in(text_of(axis, "value"));
  });
}

Benchmarks nvbench_states(const PlainJson& file, const Json& workload) {
  const std::string version =
      text_of(member_of(member_of(member_of(file, "meta"), "version"), "nvbench"), "string");
  Benchmarks all;
  for (const PlainJson& benchmark : member_of(file, "benchmarks")) {
    for (const PlainJson& state : member_of(benchmark, "states")) {
      if (has_other_size(state, workload)) continue;
      const auto seconds = nvbench_summary(state, "nv/cold/time/gpu/mean");
      const double samples =
          std::clamp(nvbench_summary(state, "nv/cold/sample_size").value_or(0), 0.0, 1e15);
      Reading reading =
          seconds ? time_of(*seconds * 1e9, "mean", static_cast<std::size_t>(samples))
                  : failure_of("it has no cold GPU time. " + text_of(state, "skip_reason"));
      for (const PlainJson& device : member_of(file, "devices")) {
        if (member_of(device, "id") != member_of(state, "device")) continue;
        reading.hardware.set_if_given("product", text_of(device, "name"));
        if (const PlainJson& sm = member_of(device, "sm_version"); sm.is_number_unsigned())
          reading.hardware.set("architecture", fmt::format("sm_{}", sm.get<std::uint64_t>() / 10));
      }
      all.push_back({text_of(benchmark, "name") + ' ' + text_of(state, "name"), std::move(reading),
                     "nvbench", version, "device_events"});
    }
  }
  return all;
}

// Liger's workloads do not tell the passes apart, so only a run of Liger's can.
Benchmarks liger_benchmarks(const std::vector<LigerRow>& rows, const Job& job,
                            Milliseconds utc_offset) {
  const std::string& measured = job.spec("run")["sourceNative"]["externalId"].text();
  Benchmarks all;
  for (const LigerRow& row : rows) {
    if (!row.has_sizes_of(job.spec("workload")) ||
        (leaderboard_of(job) == Leaderboard::liger && !contains(measured, '/' + row.pass + '/')))
      continue;
    Reading reading = row.ms > 0 ? time_of(row.ms * 1e6, "median")
                                 : failure_of(row.place.str() + " has no positive median");
    reading.hardware.set_if_given("product", row.gpu);
    reading.observed_at = parse_local_time(row.timestamp, utc_offset);
    all.push_back({fmt::format("{} {} {} {}={} {} {}", row.kernel, row.provider, row.pass,
                               row.x_name, row.x, row.config, row.timestamp),
                   std::move(reading), "Liger-Kernel benchmark", "", "device_events"});
  }
  return all;
}

// Only a list, or a file of one line, may have several on a line, since a table's other columns are
// no times. A comma parts numbers only in a list or before a space, since it may be a decimal mark.
std::vector<double> bare_times(std::string_view text, Place place) {
  constexpr double widest_spread = 1000;
  place.line += std::ranges::count(text.substr(0, text.find_first_not_of(" \t\r\n")), '\n');
  text = trim(text);
  const bool is_list = (text.starts_with('[') && text.ends_with(']')) ||
                       (text.starts_with('(') && text.ends_with(')'));
  const auto lines = split(is_list ? text.substr(1, text.size() - 2) : text, '\n');
  std::vector<double> times;
  for (const std::string_view line : lines) {
    const std::string spaced =
        replace_all(std::string(trim(line)) + ' ', is_list ? "," : ", ", " ");
    const auto numbers = words(spaced);
    for (const std::string_view word : numbers) times.push_back(number_in(word).value_or(0));
    if ((numbers.size() > 1 && lines.size() > 1 && !is_list) ||
        std::any_of(times.end() - std::ssize(numbers), times.end(),
                    [](double time) { return time <= 0; }))
      throw bad_usage(
          "--unit is for bare times, positive and one to a line or in one list, and this has {}",
          excerpt(trim(line)))
          .at(place.str());
    ++place.line;
  }
  if (times.empty() || std::ranges::max(times) > widest_spread * std::ranges::min(times))
    throw refused(
        code::bad_result,
        "these are not repeats of one measurement: there are none, or they differ over {}-fold",
        widest_spread)
        .at(place.file);
  return times;
}

Benchmark stated_times(const Printed& printed, const ResultFile& file) {
  const auto exponent = time_unit_exponent(file.unit);
  if (!exponent) throw bad_usage("--unit is ns, us, ms or s, and not {}", excerpt(file.unit));
  const std::vector<double> times = bare_times(printed.text(), file.place);
  return {"times",
          time_of(sum_up(times, "median") * std::pow(10, *exponent),
                  times.size() > 1 ? "median" : "unspecified", times.size()),
          "unspecified"};
}

Benchmark chosen(Benchmarks all, const ResultFile& file) {
  constexpr std::size_t most_offered = 20;
  if (all.empty())
    throw refused(code::bad_result, "it has no benchmark with the workload's sizes, dtype and pass")
        .at(file.place.file);
  if (std::ranges::count(all, file.benchmark, &Benchmark::name) == 1)
    return *std::ranges::find(all, file.benchmark, &Benchmark::name);
  Benchmarks named;
  std::ranges::copy_if(all, std::back_inserter(named), [&](const Benchmark& each) {
    const std::string spaced = each.name + ' ' + replace_all(each.name, "/", " ");
    const std::vector<std::string_view> own = words(spaced);
    return std::ranges::all_of(words(file.benchmark), [&](std::string_view word) {
      return std::ranges::count(own, word) > 0;
    });
  });
  if (named.size() == 1) return named.front();
  const Benchmarks& offered = named.empty() ? all : named;
  std::vector<std::string> names;
  for (const Benchmark& each : std::span(offered).first(std::min(offered.size(), most_offered)))
    names.push_back('\'' + each.name + '\'');
  throw bad_usage("{} has {}; say which with --benchmark: {}{}", file.place.file,
                  named.empty() ? "no benchmark " + excerpt(file.benchmark)
                                : counted(named.size(), "benchmark") + " that could be meant",
                  join(names, ", "), offered.size() > names.size() ? " and others" : "");
}

// The leaderboards' own formats may be of a whole suite, and are read as a rerun's are.
Benchmark harness_result(const Printed& printed, const ResultFile& file, const Job& job) {
  std::map<std::string, std::string> traces;
  for (const PrintedObject& object : printed.objects()) {
    if (const std::string solution = text_of(object.json, "solution"); !solution.empty())
      traces[solution].append(object.text) += '\n';
  }
  Benchmarks solutions;
  for (const auto& [name, text] : traces) solutions.push_back({name, {}, ""});
  if (solutions.empty() && !file.benchmark.empty())
    throw bad_usage("{} has no named benchmarks, so --benchmark does not apply", file.place.file);
  const std::string text =
      solutions.empty() ? printed.text() : traces.at(chosen(solutions, file).name);
  std::optional<Reading> reading = read_printed(job, Printed(text, file.place), file.utc_offset);
  if (!reading)
    throw refused(code::bad_result,
                  "found no result: no JSON of Google Benchmark or nvbench, no list of times, and "
                  "no output of KernelBot, FlashInfer-Bench, SOL-ExecBench or Liger-Kernel")
        .at(file.place.file);
  const Leaderboard board = leaderboard_of(job);
  const bool is_sol = board == Leaderboard::sol_execbench || contains(text, "\"tolerance\"");
  if (reading->is_trace && board != Leaderboard::flashinfer_bench &&
      board != Leaderboard::sol_execbench)
    reading->statistic = "unspecified";
  const char* harness = reading->is_trace ? (is_sol ? "SOL-ExecBench" : "FlashInfer-Bench")
                        : reading->value  ? "unspecified"
                                          : "KernelBot";
  return {"it", std::move(*reading), harness};
}

// Gives nothing for a format that may be of a suite.
std::optional<Benchmarks> single_times(const Printed& printed, const ResultFile& file,
                                       const Job& job) {
  const Json& workload = job.spec("workload");
  if (!file.unit.empty()) return Benchmarks{stated_times(printed, file)};
  if (const std::string_view text = trim(printed.text());
      !text.empty() &&
      text.find_first_not_of("0123456789.,eE+-[]() \t\r\n") == std::string_view::npos)
    throw bad_usage(
        "these times have no unit; give --unit ns, us, ms or s. Triton's do_bench gives ms");
  for (const PrintedObject& object : printed.objects()) {
    if (object.is_broken() &&
        (contains(object.text, "\"benchmarks\"") || contains(object.text, "\"context\"")))
      throw refused(code::bad_json, "the JSON that starts here is cut off or malformed")
          .at(object.place.str());
    if (member_of(object.json, "benchmarks").is_array())
      return object.json.contains("devices") ? nvbench_states(object.json, workload)
                                             : google_benchmarks(object.json, file.utc_offset);
  }
  const std::vector<LigerRow> rows = liger_rows_in(printed);
  return rows.empty() ? std::nullopt : std::optional(liger_benchmarks(rows, job, file.utc_offset));
}

}  // namespace

Benchmark read_benchmark(const ResultFile& file, const Job& job) {
  const Printed printed(file.bytes, file.place);
  std::optional<Benchmarks> listed = single_times(printed, file, job);
  if (listed && workload_cases(job).size() > 1)
    throw bad_usage(
        "the workload is a suite of {}, and {} gives one time for each benchmark; name a run of "
        "one case",
        counted(workload_cases(job).size(), "case"), file.place.file);
  Benchmark found = listed ? chosen(std::move(*listed), file) : harness_result(printed, file, job);
  if (!found.reading.passed())
    throw refused(code::bad_result, "{} did not pass ({}), so there is no time to record. {}",
                  found.name, found.reading.status, found.reading.complaint)
        .at(file.place.file);
  return found;
}

}  // namespace kledger
