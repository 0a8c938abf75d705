#include "verifier/pasted/model.hpp"

#include <set>
#include <span>

#include "ledger/base/text.hpp"
#include "ledger/base/time.hpp"
#include "ledger/manifest/comparison.hpp"
#include "verifier/pasted/findings.hpp"

namespace kledger {
namespace {

// A row's label, and the paths in a `spec` of the words that make its value.
struct RowSource {
  std::string_view label;
  std::string_view paths;
};

constexpr auto protocol_rows = std::to_array<RowSource>({
    {"harness", "harness.name harness.version"},
    {"timer", "measurement.timer"},
    {"synchronization", "measurement.synchronization"},
    {"compileIncluded", "measurement.compileIncluded"},
    {"warmupIterations", "measurement.warmupIterations"},
    {"measuredIterations", "measurement.measuredIterations"},
    {"samples", "measurement.samples"},
    {"inputRegeneration", "measurement.inputRegeneration"},
    {"primaryStatistic", "measurement.primaryStatistic"},
    {"outlierPolicy", "measurement.outlierPolicy"},
    {"correctnessReference", "correctness.reference"},
    {"comparabilityFamily", "comparability.family"},
});

constexpr auto environment_rows = std::to_array<RowSource>({
    {"gpuCount", "hardware.count"},
    {"memoryBytes", "hardware.memoryBytes"},
    {"operatingSystem", "software.operatingSystem"},
    {"driver", "software.driver"},
    {"cudaToolkit", "software.cudaToolkit"},
    {"framework", "software.framework.name software.framework.version"},
    {"compiler", "software.compiler"},
    {"clocksLocked", "settings.clocksLocked"},
    {"persistenceMode", "settings.persistenceMode"},
    {"imageDigest", "imageDigest"},
});

constexpr auto tolerance_rows = std::to_array<RowSource>({
    {"comparator", "correctness.comparator"},
    {"definition comparator", "correctness.comparator"},  // The site's newer label.
    {"description", "correctness.description"},
    {"maxAbsoluteError", "correctness.maxAbsoluteError"},
    {"maxRelativeError", "correctness.maxRelativeError"},
    {"requiredMatchedRatio", "correctness.requiredMatchedRatio"},
    {"nanPolicy", "correctness.nanPolicy"},
    {"infinityPolicy", "correctness.infinityPolicy"},
});

constexpr auto latency_statistics = std::to_array<RowSource>({
    {"median", "median"},
    {"mean", "mean"},
    {"p05", "p05"},
    {"p95", "p95"},
    {"min", "minimum"},
    {"max", "maximum"},
    {"mad", "mad"},
});

Json model_row(std::string_view label, Json value) {
  return Json::object({{"key", label}, {"value", std::move(value)}});
}

// Joins the values at the dotted `paths`. Returns null if there is none.
Json words_at(const Json& spec, std::string_view paths) {
  std::vector<std::string> found;
  for (const std::string_view path : words(paths)) {
    const Json* value = &spec;
    for (const std::string_view key : split(path, '.')) value = &(*value)[key];
    if (!value->is_null()) found.push_back(shown_text(*value));
  }
  return found.empty() ? Json() : Json(join(found, " "));
}

Json model_rows(const Json& spec, std::span<const RowSource> sources) {
  Json rows = Json::array();
  for (const auto& [label, paths] : sources) rows.push(model_row(label, words_at(spec, paths)));
  return rows;
}

// A pasted manifest is as good as the ledger's, since the run names it by its digest.
Json named_spec(const Present& run, Part part, const Inputs& pasted) {
  for (const Reference& reference : references_of(run.facts)) {
    const Candidate* candidate = reference.part == part ? pasted.find(reference.digest) : nullptr;
    if (candidate != nullptr && reference.accepts(candidate->record.kind()))
      return parse_json(candidate->record.bytes).take("spec");
  }
  return run.spec_of(part);
}

std::string bracketed_list(const Json& numbers) {
  std::vector<std::string> texts;
  for (const Json& number : numbers.items()) texts.push_back(shown_text(number));
  return "[" + join(texts, ", ") + "]";
}

// Types that compute come before those that only index or mask, and three are shown at most.
std::string dtype_label(const Json& tensors) {
  std::set<std::string> declared;
  for (const auto& [name, tensor] : tensors.members()) declared.insert(tensor["dtype"].text());
  if (declared.erase("float4_e2m1fn_x2") > 0) declared.insert("fp4");
  std::vector<std::string> shown(declared.begin(), declared.end());
  const auto only_indexes = [](std::string_view type) {
    return type.starts_with("int") || type.starts_with("uint") || type.starts_with("index") ||
           type == "bool";
  };
  if (!std::ranges::all_of(shown, only_indexes)) std::erase_if(shown, only_indexes);
  const std::size_t more = shown.size() - std::min<std::size_t>(shown.size(), 3);
  shown.resize(shown.size() - more);
  return join(shown, "/") + (more > 0 ? fmt::format(" +{}", more) : "");
}

std::string workload_label(const Json& spec) {
  std::vector<std::string> parts;
  if (spec.has("cases")) {
    std::vector<std::string> aggregation{spec["aggregation"]["statistic"].text(),
                                         spec["aggregation"]["metric"].text()};
    std::erase(aggregation, "unspecified");
    parts = {fmt::format("suite of {} cases", spec["cases"].items().size()),
             join(aggregation, " ")};
  } else {
    for (const auto& [name, size] : spec["axes"].members())
      parts.push_back(fmt::format("{} = {}", name, shown_text(size)));
    parts.push_back(dtype_label(spec["tensors"]));
  }
  std::erase(parts, "");
  return join(parts, " · ");
}

Json workload_model(const Json& spec) {
  if (spec.is_null()) return Json::object();
  Json tensors = Json::array();
  for (const auto& [name, tensor] : spec["tensors"].members()) {
    std::string text = tensor["dtype"].text() + " " + bracketed_list(tensor["shape"]);
    if (tensor.has("strides")) text += " strides " + bracketed_list(tensor["strides"]);
    if (tensor.has("alignmentBytes")) text += " align " + shown_text(tensor["alignmentBytes"]);
    tensors.push(model_row(name, text));
  }
  return Json::object({{"label", workload_label(spec)},
                       {"axes", Json::object(spec["axes"].members())},
                       {"tensors", tensors},
                       {"tolerance", model_rows(spec, tolerance_rows)}});
}

Json measurement_model(const Measurement& measurement, const Json& samples) {
  return Json::object({{"metric", measurement.metric},
                       {"statistic", measurement.statistic},
                       {"unit", measurement.unit},
                       {"value", measurement.value},
                       {"sampleCount", samples}});
}

Json measurements_model(const Json& spec) {
  Json all = Json::array();
  const Json& timing = spec["timing"];
  for (const auto& [statistic, member] : latency_statistics) {
    if (const auto ns = timing["latencyNs"][member].number())
      all.push(
          measurement_model({"latency", std::string(statistic), "ns", *ns}, timing["samples"]));
  }
  for (Json other : spec["measurements"].items())
    all.push(other.set("sampleCount", other["sampleCount"]));
  return all;
}

// KernelIndex gives a run that measured nothing a value of 0, with no unit.
Json primary_model(const Present& run) {
  const Json& samples = run.spec.has("timing") ? run.spec["timing"]["samples"]
                                               : run.spec["measurements"].item(0)["sampleCount"];
  const auto& interval = run.facts.confidence95;
  return measurement_model(run.facts.primary.value_or(Measurement{"none", "value", ""}), samples)
      .set("uncertainty",
           interval ? Json::object({{"low", interval->low}, {"high", interval->high}}) : Json());
}

Json correctness_model(const Present& run) {
  const Json& given = run.spec["correctness"];
  if (given.is_null()) return {};
  return Json::object({{"comparator", given["comparator"]},
                       {"maxAbsoluteError", given["maximumAbsoluteError"]},
                       {"maxRelativeError", given["maximumRelativeError"]},
                       {"matchedRatio", given["matchedRatio"]},
                       {"passed", run.facts.passed()}});
}

Json kernel_model(const Present& run, const Inputs& pasted, const Json& observed) {
  Json source = Json::object({{"observedAt", observed}});
  source.set_if_given("name", run.description.source)
      .set_if_given("license", run.description.license);
  const Json& metrics = run.spec["sourceNative"]["metrics"];
  Json model = Json::object({
      {"primary", primary_model(run)},
      {"cohort",
       Json::object({{"profile", run.facts.source_native ? "source_native" : "strict_exact"}})},
      {"project", Json::object().set_if_given("name", run.description.project)},
      {"workload",
       workload_model(named_spec(run, Part::workload, pasted)).set("digest", run.facts.workload)},
      {"correctness", correctness_model(run)},
      {"provenance", Json::object({{"source", source}})},
      {"sourceNativeMetrics", metrics.members().empty() ? Json() : metrics},
  });
  if (const Json spec = named_spec(run, Part::implementation, pasted); !spec.is_null()) {
    const Json& revision = spec["projectRevision"];
    model.set(
        "implementation",
        Json::object({{"revision", revision[revision.has("commit") ? "commit" : "version"]}}));
  }
  if (const Json spec = named_spec(run, Part::protocol, pasted); !spec.is_null())
    model.set("protocol", model_rows(spec, protocol_rows));
  if (const Json spec = named_spec(run, Part::environment, pasted); !spec.is_null()) {
    Json rows = model_rows(spec, environment_rows);
    rows.push(model_row("gpu", fmt::format("{} ({})", spec["hardware"]["product"].text(),
                                           spec["hardware"]["architecture"].text())));
    model.set("environment", rows);
  }
  return model;
}

Json stack_model(const Json& configuration, const Oracle& ask) {
  const Answer answer = ask(Ref(configuration["stackDigest"].digest()), {});
  const auto* verdict = std::get_if<RecordVerdict>(&answer);
  const Present* stack = verdict != nullptr ? verdict->present() : nullptr;
  if (stack == nullptr) return {};
  const Json& metadata = stack->description.metadata;
  const Json& version = stack->spec["revision"]["version"];
  return Json::object(
      {{"name", metadata["title"].text_or(version.text_or(metadata["name"].text()))},
       {"version", version}});
}

Json serving_model(const Present& run, const Inputs& pasted, const Oracle& ask) {
  const Json& topology = run.spec["topology"];
  Json model = Json::object({
      {"cohort",
       Json::object({{"qualityPolicy", run.spec["qualityPolicy"]},
                     {"scenario", run.spec["sourceNative"]["scenario"].text_or("unspecified")}})},
      {"topology", Json::object({{"acceleratorModel", topology["acceleratorModel"]},
                                 {"perNode", topology["acceleratorsPerNode"]},
                                 {"nodes", topology["nodeCount"]},
                                 {"total", accelerators_in(run.spec)}})},
      {"harness", words_at(run.spec, "harness.name harness.version")},
      {"caveats", run.spec["caveats"].items()},
  });
  if (const Json spec = named_spec(run, Part::model, pasted); !spec.is_null()) {
    model.set("model", Json::object({{"license", spec["license"]}})
                           .set_if_given("name", description_of(run, Part::model).title()));
  }
  if (const Json spec = named_spec(run, Part::workload, pasted); !spec.is_null()) {
    model.set("workload", Json::object({{"streaming", spec["streaming"]},
                                        {"loadGeneration", spec["loadGeneration"]}})
                              .set_if_given("name", description_of(run, Part::workload).title()));
  }
  if (const Json spec = named_spec(run, Part::configuration, pasted); !spec.is_null()) {
    Json facts = Json::array();
    for (const auto& [name, value] : spec["options"].members()) facts.push(model_row(name, value));
    model.set("configuration", Json::object({{"dtype", spec["dtype"]},
                                             {"quantization", spec["quantization"]},
                                             {"facts", facts}}));
    model.set_if_given("stack", stack_model(spec, ask));
  }
  return model;
}

}  // namespace

Json derive_model(const Present& run, const Inputs& pasted, const Oracle& ask) {
  const std::string& written = run.spec["observedAt"].text();
  const auto time = parse_time(written);
  const Json observed = time ? format_time(*time) : written;
  Json model = run.kind() == Kind::serving_run ? serving_model(run, pasted, ask)
                                               : kernel_model(run, pasted, observed);
  model.set("measurements", measurements_model(run.spec))
      .set("run",
           Json::object(
               {{"digest", run.digest}, {"status", run.facts.status}, {"observedAt", observed}}));
  return model;
}

Description description_of(const Present& run, Part part) {
  const auto named = std::ranges::find(run.references, part, &NamedManifest::part);
  return named != run.references.end() && named->found ? named->found->description : Description();
}

std::string topology_text(const Json& topology) {
  const std::uint64_t nodes = topology["nodes"].count();
  return fmt::format("{}× {}{}", topology["perNode"].count(), topology["acceleratorModel"].text(),
                     nodes > 1 ? fmt::format(" × {} nodes", nodes) : "");
}

}  // namespace kledger
