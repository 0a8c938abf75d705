#include "verifier/worker/trace.hpp"

#include <algorithm>
#include <set>

#include <re2/re2.h>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"

namespace kledger {
namespace {

struct Trace {
  const PrintedObject* object;

  [[nodiscard]] std::string text(const char* name) const { return text_of(object->json, name); }
  [[nodiscard]] const PlainJson& workload() const { return member_of(object->json, "workload"); }
  [[nodiscard]] const PlainJson& evaluation(const char* name) const {
    return member_of(member_of(object->json, "evaluation"), name);
  }
  [[nodiscard]] Error error(std::string_view why) const {
    return refused(code::bad_trace, "{}", why).at(object->place.str());
  }
};

using Traces = std::vector<Trace>;

// Keeps the traces that are `wanted` if there are any, and says whether there are.
bool prefer(Traces& traces, const auto& wanted) {
  if (std::ranges::none_of(traces, wanted)) return false;
  std::erase_if(traces, [&](const Trace& trace) { return !wanted(trace); });
  return true;
}

void require_only_one(const Traces& traces, const char* member) {
  const std::string first = traces.front().text(member);
  for (const Trace& trace : traces) {
    if (trace.text(member) == first) continue;
    throw trace.error(fmt::format("either {} or {} could be the run's {}; keep only one",
                                  excerpt(first), excerpt(trace.text(member)), member));
  }
}

void keep_own_problem(const Job& job, Traces& traces) {
  const std::string& problem = job.spec("run")["sourceNative"]["benchmark"].text();
  if (problem.empty()) return require_only_one(traces, "definition");
  const auto is_named = [](std::string_view name) {
    return [name](const Trace& trace) { return trace.text("definition") == name; };
  };
  if (prefer(traces, is_named(problem))) return;
  // The leaderboard puts a problem's number before its name.
  const std::string_view number = split(problem, '_').front();
  if (all_digits(number) && number != problem &&
      prefer(traces, is_named(std::string_view(problem).substr(number.size() + 1))))
    return;
  throw traces.front().error(fmt::format("it is of the problem {}, and the run is of {}",
                                         excerpt(traces.front().text("definition")),
                                         excerpt(problem)));
}

// Only FlashInfer-Bench publishes the names of its solutions.
void keep_own_solution(const Job& job, Traces& traces) {
  const std::string& name = job.json()["implementation"]["metadata"]["title"].text();
  if (prefer(traces, [&](const Trace& trace) { return trace.text("solution") == name; })) return;
  if (leaderboard_of(job) == Leaderboard::flashinfer_bench && !name.empty()) {
    throw traces.front().error(fmt::format("it is of the solution {}, and the run is of {}",
                                           excerpt(traces.front().text("solution")),
                                           excerpt(name)));
  }
  require_only_one(traces, "solution");
}

// Cases of FlashInfer-Bench may share their axes and differ in their inputs. KernelIndex ends the
// names of a run and of its workload with the start of the case's UUID.
void keep_own_inputs(const Job& job, Traces& traces) {
  bool is_id_known = false;
  for (const char* role : {"run", "workload"}) {
    const std::string_view id = split(job.json()[role]["metadata"]["name"].text(), '-').back();
    if (id.size() != 8 || !all_hex(id)) continue;
    is_id_known = true;
    const auto has_id = [id](const Trace& trace) {
      return text_of(trace.workload(), "uuid").starts_with(id);
    };
    if (prefer(traces, has_id)) return;
  }
  if (!is_id_known) return;
  // Random inputs of one shape are one case, whatever its UUID.
  std::erase_if(traces, [](const Trace& trace) {
    const PlainJson& inputs = member_of(trace.workload(), "inputs");
    return std::any_of(inputs.begin(), inputs.end(), [](const PlainJson& input) {
      return text_of(input, "type") == "safetensors";
    });
  });
}

MeasuredCase case_in(const Trace& trace) {
  const PlainJson& axes = member_of(trace.workload(), "axes");
  if (!axes.is_object()) throw trace.error("its workload has no axes");
  MeasuredCase measured{.place = trace.object->place, .omits_constant_axes = true};
  for (const auto& [name, size] : axes.items()) {
    if (!size.is_number()) throw trace.error("its axis " + excerpt(name) + " is not a number");
    measured.axes[to_lower(name)] = size.get<double>();
  }
  measured.status = to_lower(text_of(member_of(trace.object->json, "evaluation"), "status"));
  if (measured.status == "reward_hack") measured.status = "suspected_reward_hack";
  const PlainJson& ms = member_of(trace.evaluation("performance"), "latency_ms");
  if (ms.is_number()) measured.ns = ms.get<double>() * 1e6;
  return measured;
}

void require_understood(const Trace& trace, const MeasuredCase& measured) {
  static const std::set<std::string> statuses{
      "passed",        "invalid_reference", "incorrect_shape", "incorrect_numerical",  "timeout",
      "runtime_error", "compile_error",     "incorrect_dtype", "suspected_reward_hack"};
  if (!statuses.contains(measured.status))
    throw trace.error("unknown status " + excerpt(measured.status));
  if (measured.status == "passed" && measured.ns <= 0) {
    throw trace.error("a passed case needs a positive performance.latency_ms, and this has " +
                      printable(dump(member_of(trace.evaluation("performance"), "latency_ms"))));
  }
}

// Both harnesses write the machine's local time, with no zone.
std::optional<Time> time_of(const Trace& trace, std::optional<Milliseconds> utc_offset) {
  const std::string written = text_of(member_of(trace.object->json, "evaluation"), "timestamp");
  const auto time = parse_local_time(written, utc_offset);
  const bool has_own_zone =
      written.size() > 6 && parse_utc_offset(written.substr(written.size() - 6));
  if (!time && (utc_offset || has_own_zone) && !written.empty())
    throw trace.error("its timestamp " + excerpt(written) + " cannot be read");
  return time;
}

void take_environment(Reading& reading, const Traces& traces) {
  const PlainJson& machine = traces.front().evaluation("environment");
  for (const Trace& trace : traces) {
    if (trace.evaluation("environment") != machine)
      throw trace.error("its environment is not that of the run's other cases");
  }
  reading.hardware.set_if_given("product", text_of(machine, "hardware"));
  Json libraries = Json::object();
  for (const auto& [name, version] : member_of(machine, "libs").items()) {
    if (version.is_null()) continue;
    libraries.set(replace_all(replace_all(to_lower(name), "-", "_"), ".", "_"),
                  version.is_string() ? version.get<std::string>() : dump(version));
  }
  reading.software.set("libraries", std::move(libraries));
}

// One file serves many runs, and evidence may back only one, so each keeps its own lines.
void take_excerpt(Reading& reading, const Job& job, const Traces& own, bool has_others) {
  const bool is_licensed = leaderboard_of(job) == Leaderboard::sol_execbench ||
                           own.front().workload().contains("tolerance");
  if (!is_licensed && !has_others) return;
  for (const Trace& trace : own) {
    if (is_licensed) {
      PlainJson line = trace.object->json;
      line["workload"] = PlainJson::object({{"axes", trace.workload()["axes"]}});
      reading.excerpt += without_licensed_details(dump(line)) + '\n';
    } else {
      reading.excerpt.append(trace.object->text).append("\n");
    }
  }
  reading.trimmed = "all but the traces of this run";
  if (is_licensed) reading.trimmed += ", and their UUIDs, inputs and tolerances";
}

}  // namespace

std::optional<Reading> read_trace(const Job& job, const Printed& printed,
                                  std::optional<Milliseconds> utc_offset) {
  Traces traces;
  for (const PrintedObject& object : printed.objects()) {
    if (object.json.contains("definition") && member_of(object.json, "workload").is_object())
      traces.push_back({&object});
  }
  if (traces.empty()) return std::nullopt;
  const std::size_t all = traces.size();
  if (!prefer(traces, [](const Trace& trace) { return !trace.evaluation("status").is_null(); }))
    throw traces.front().error("this is a workload with no evaluation");
  keep_own_problem(job, traces);
  keep_own_solution(job, traces);
  std::erase_if(traces, [&](const Trace& trace) { return !is_of_workload(job, case_in(trace)); });
  if (leaderboard_of(job) == Leaderboard::flashinfer_bench) keep_own_inputs(job, traces);

  std::vector<MeasuredCase> reported;
  std::set<std::string> uuids;
  for (const Trace& trace : traces) {
    require_understood(trace, reported.emplace_back(case_in(trace)));
    const std::string uuid = text_of(trace.workload(), "uuid");
    if (!uuid.empty() && !uuids.insert(uuid).second)
      throw trace.error("this case is in the trace twice; keep only the rerun's own");
  }
  Reading reading{.is_trace = true};
  for (const std::size_t index : pick_cases(job, reported, printed.place())) {
    reading.cases.push_back(reported[index]);
    if (reading.passed() && reported[index].status != "passed") {
      reading.status = reported[index].status;
      reading.complaint =
          split(trim(text_of(member_of(traces[index].object->json, "evaluation"), "log")), '\n')
              .back();
    }
    reading.observed_at = std::max(reading.observed_at, time_of(traces[index], utc_offset));
  }
  reading.line = traces.back().object->place.line;

  take_environment(reading, traces);
  take_excerpt(reading, job, traces, traces.size() < all);
  return reading;
}

std::string without_licensed_details(std::string text) {
  static const RE2 uuid("(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}");
  static const RE2 tolerance(
      R"(((?:[ar]tol|required_matched_ratio|max_error_cap)[\\"']*\s*[:=]\s*)[0-9][0-9.eE+-]*)");
  RE2::GlobalReplace(&text, uuid, "trimmed");
  RE2::GlobalReplace(&text, tolerance, R"(\1null)");
  return text;
}

}  // namespace kledger
