#include "verifier/report/sections.hpp"

#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"
#include "verifier/report/describe.hpp"
#include "verifier/report/explain.hpp"

namespace kledger {
namespace {

constexpr std::string_view absent = "not in this ledger";

std::string plain(const Json& value) {
  if (value.is_text()) return value.text();
  if (!value.is_array()) return value.is_null() ? "" : canonical(value);
  std::vector<std::string> items;
  for (const Json& item : value.items()) items.push_back(plain(item));
  return join(items, ", ");
}

void add(Rows& rows, std::string_view label, const std::string& value) {
  if (!value.empty()) rows.emplace_back(label, value);
}

// One row for each scalar or list of scalars, labelled by its path.
void flatten(Rows& rows, const std::string& path, const Json& value) {
  if (value.is_object()) {
    for (const auto& [key, member] : value.members())
      flatten(rows, path.empty() ? key : fmt::format("{}.{}", path, key), member);
  } else if (value.item(0).is_object()) {
    for (std::size_t i = 0; i < value.items().size(); ++i)
      flatten(rows, fmt::format("{}[{}]", path, i), value.item(i));
  } else {
    add(rows, path, plain(value));
  }
}

Section section_of(std::string title, const Json& spec) {
  Section section{std::move(title)};
  flatten(section.rows, "", spec);
  if (spec.is_null()) section.remark = fmt::format("Its manifest is {}.", absent);
  return section;
}

std::string named(const Json& reference) {
  return reference.has("spec") ? title_in(reference["metadata"])
                               : fmt::format("{} ({})", absent, reference["digest"].text());
}

std::string workload_label(const Json& reference) {
  const Json& spec = reference["spec"];
  if (!spec.has("cases")) return named(reference);
  return fmt::format("suite of {} · {} {}", counted(spec["cases"].items().size(), "case"),
                     spec["aggregation"]["statistic"].text(), spec["aggregation"]["metric"].text());
}

Section identity(const Json& record) {
  Section section{"Identity"};
  const Json& references = record["references"];
  for (const auto& [role, reference] : references.members()) {
    if (role != "protocol" && role != "environment")
      add(section.rows, role, role == "workload" ? workload_label(reference) : named(reference));
  }
  const Json& revision = references["implementation"]["spec"]["projectRevision"];
  add(section.rows, "project", record["project"].text());
  add(section.rows, "revision", revision["commit"].text_or(revision["version"].text()));
  add(section.rows, "comparison key", record["comparisonKey"].text());
  add(section.rows, "cohort key", record["cohortKey"].text());
  add(section.rows, "source", record["source"].text());
  add(section.rows, "external id", record["manifest"]["spec"]["sourceNative"]["externalId"].text());
  add(section.rows, "rerun of", record["rerunOf"].text());
  add(section.rows, "kind", record["kind"].text());
  add(section.rows, "id", plain(record["ids"]));
  add(section.rows, "digest", record["digest"].text());
  for (const char* key : {"published", "attribution", "license"})
    add(section.rows, key, record[key].text());
  flatten(section.rows, "label", record["metadata"]["labels"]);
  return section;
}

Section correctness(const Json& spec) {
  if (spec.has("correctness"))
    return section_of("Correctness", Json(spec["correctness"]).set("status", spec["status"]));
  return {"Correctness",
          {},
          fmt::format("Marked {} by the source; the correctness policy was not published.",
                      spec["status"].text())};
}

Section workload(const Json& reference) {
  Json spec = reference["spec"];
  spec.take("cases");
  return section_of("Workload", spec);
}

Section measurements(const Json& spec) {
  Section section{"Measurements"};
  for (const auto& [statistic, value] : spec["timing"]["latencyNs"].members()) {
    std::vector<std::string> shown;
    for (const Json& ns : value.is_array() ? value.items() : Json::Array(1, value))
      shown.push_back(Measurement{"", "", "ns", ns.number().value_or(0)}.display());
    add(section.rows, "latency · " + statistic, join(shown, " to "));
  }
  add(section.rows, "samples", plain(spec["timing"]["samples"]));
  for (const Json& m : spec["measurements"].items()) {
    add(section.rows, m["metric"].text() + " · " + m["statistic"].text(),
        Measurement{"", "", m["unit"].text(), m["value"].number().value_or(0)}.display());
  }
  if (section.rows.empty()) section.remark = "The run measured nothing.";
  return section;
}

Section protocol(const Json& reference) {
  Json spec = reference["spec"];
  const std::string harness(
      trim(spec["harness"]["name"].text() + ' ' + spec["harness"]["version"].text()));
  if (Json* more = spec.find("harness")) more->take("name"), more->take("version");
  Section section = section_of("Protocol", spec);
  if (!harness.empty()) section.rows.insert(section.rows.begin(), {"harness", harness});
  return section;
}

Section environment(const Json& reference) {
  Json spec = reference["spec"];
  Json* hardware = spec.find("hardware");
  if (hardware == nullptr) return section_of("Environment", spec);
  const std::string product = hardware->take("product").text();
  const std::string architecture = hardware->take("architecture").text();
  Section section = section_of("Environment", spec);
  section.rows.insert(section.rows.begin(),
                      {"hardware", fmt::format("{} ({})", product, architecture)});
  return section;
}

Section artifacts(const Json& record) {
  const Json& spec = record["manifest"]["spec"];
  Section section{"Artifacts"};
  add(section.rows, "source",
      record["references"]["implementation"]["spec"]["source"]["contentDigest"].text());
  add(section.rows, "timing samples", spec["timing"]["rawSamples"]["digest"].text());
  add(section.rows, "raw samples", spec["evidence"]["rawSamples"]["digest"].text());
  add(section.rows, "logs", spec["evidence"]["logs"]["digest"].text());
  if (section.rows.empty()) section.remark = "No artifacts published with this run.";
  return section;
}

}  // namespace

std::string rank_line(const Json& record) {
  if (record["rank"].is_number())
    return fmt::format("{} of {} in this ledger", record["rank"].count(), record["rankOf"].count());
  std::vector<std::string> reasons;
  for (const Json& code : record["unranked"].items())
    reasons.emplace_back(explain_reason(code.text()));
  return reasons.empty() ? "" : "none: " + join(reasons, "; ");
}

std::string sol_line(const Json& record) {
  const Json& metrics = record["manifest"]["spec"]["sourceNative"]["metrics"];
  std::vector<std::string> parts;
  if (const auto score = metrics["sol_score"].number())
    parts.push_back("SOL " + to_fixed(*score, 4));
  if (const auto speedup = metrics["avg_speedup"].number())
    parts.push_back(to_fixed(*speedup, 2) + "× reference");
  if (metrics.has("fast_1_count") && metrics.has("fast_1_total")) {
    parts.push_back(fmt::format("{}/{} cases faster", plain(metrics["fast_1_count"]),
                                plain(metrics["fast_1_total"])));
  }
  return join(parts, " · ");
}

Rows headline_rows(const Json& record) {
  Rows rows;
  if (!record.has("evidence")) return rows;
  const Json& primary = record["primary"];
  add(rows, "result",
      primary.is_null()
          ? record["status"].text()
          : fmt::format("{} ({})", primary["display"].text(), primary["statistic"].text()));
  add(rows, "", sol_line(record));
  add(rows, "observed", record["manifest"]["spec"]["observedAt"].text().substr(0, 10));
  const char* comparison =
      record["sourceNative"].is_true() ? " (source-native comparison)" : " (strict comparison)";
  add(rows, "rank", rank_line(record) + (record["rank"].is_number() ? comparison : ""));
  add(rows, "evidence",
      fmt::format("{}: {}", record["evidence"].text(), record["evidenceReason"].text()));
  add(rows, "next level needs", join(record["nextLevelLacks"].texts(), "; "));
  add(rows, "lifecycle", record["lifecycle"].text());
  return rows;
}

std::vector<Section> sections_of(const Json& record) {
  const Json& spec = record["manifest"]["spec"];
  const Json& references = record["references"];
  const std::string& kind = record["kind"].text();
  if (kind == "BenchmarkRun") {
    return {identity(record),
            correctness(spec),
            workload(references["workload"]),
            measurements(spec),
            protocol(references["protocol"]),
            environment(references["environment"]),
            artifacts(record)};
  }
  if (kind == "ServingRun") {
    return {identity(record),
            measurements(spec),
            section_of("Topology", spec["topology"]),
            section_of("Harness", spec["harness"]),
            section_of("Model", references["model"]["spec"]),
            section_of("Configuration", references["configuration"]["spec"]),
            workload(references["workload"])};
  }
  if (kind == "Artifact") return {identity(record)};
  return {identity(record), kind == "Statement" ? section_of("Statement", record["statement"])
                                                : section_of("Specification", spec)};
}

Rows note_rows(const Json& note) {
  Rows rows;
  add(rows, "note", note["note"].text());
  const Json& measured = note["measured"];
  if (!measured.is_null())
    add(rows, "measured",
        Measurement{"", "", measured["unit"].text(), measured["value"].number().value_or(0)}
            .display());
  add(rows, "environment", note["environment"].text());
  add(rows, "evidence", note["evidenceUrl"].text());
  add(rows, "digest", note["digest"].text());
  return rows;
}

std::string event_summary(const Json& event) {
  if (event["event"].text() != "listing")
    return event["event"].text() + (event.has("reason") ? ": " + event["reason"].text() : "");
  const std::string title = title_in(event["listing"]["metadata"]);
  return fmt::format("listed{}{}", title.empty() ? "" : " as " + excerpt(title),
                     event["stands"].is_true() ? "" : " by a key since revoked");
}

}  // namespace kledger
