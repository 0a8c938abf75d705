#include "verifier/verdict/sections.hpp"

#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"
#include "verifier/verdict/explain.hpp"
#include "verifier/verdict/readable.hpp"
#include "verifier/verdict/verdict.hpp"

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
  if (!value.empty()) rows.push_back({std::string(label), value});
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

Field field_for(const NamedManifest& named) {
  const std::string label(name_of(named.part));
  if (!named.found)
    return {label, fmt::format("{} ({})", absent, named.digest.str()),
            Field::Shows::what_is_missing};
  const Json& spec = named.found->spec;
  if (!spec.has("cases"))
    return {label, named.found->description.title(), Field::Shows::text, named.digest};
  return {
      label,
      fmt::format("suite of {} · {} {}", counted(spec["cases"].items().size(), "case"),
                  spec["aggregation"]["statistic"].text(), spec["aggregation"]["metric"].text()),
      Field::Shows::text, named.digest};
}

void add(Rows& rows, std::string_view label, const std::optional<Digest>& digest) {
  if (digest) add(rows, label, digest->str());
}

Section identity(const Present& record) {
  Section section{"Identity"};
  Rows& rows = section.rows;
  const Description& listed = record.description;
  for (const NamedManifest& named : record.references) {
    if (named.part == Part::protocol || named.part == Part::environment) continue;
    rows.push_back(field_for(named));
    if (named.part == Part::implementation && !named.found)
      rows.push_back({"revision", "not known without the implementation's manifest",
                      Field::Shows::what_is_missing});
  }
  const Json& revision = record.spec_of(Part::implementation)["projectRevision"];
  add(rows, "project", listed.project);
  add(rows, "revision", revision["commit"].text_or(revision["version"].text()));
  if (record.run && record.run->comparison_key)
    rows.push_back(
        {"comparison key", record.run->comparison_key->str(), Field::Shows::comparison_key});
  add(rows, "cohort key", record.cohort_key);
  add(rows, "source", listed.source);
  add(rows, "external id", record.spec["sourceNative"]["externalId"].text());
  if (record.run) add(rows, "rerun of", record.run->rerun_of);
  add(rows, "kind", std::string(name_of(record.kind())));
  add(rows, "id", join(listed.ids, ", "));
  add(rows, "digest", record.digest.str());
  add(rows, "published", listed.published);
  add(rows, "attribution", listed.attribution);
  add(rows, "license", listed.license);
  flatten(rows, "label", listed.metadata["labels"]);
  return section;
}

Section statement_section(const LoggedStatement& logged) {
  const Statement& statement = *logged.statement;
  Section section{"Statement"};
  Rows& rows = section.rows;
  add(rows, "event", std::string(statement.type().name));
  add(rows, "at", format_time(logged.at));
  for (const PublicKey& key : statement.signed_by) add(rows, "signer", key.fingerprint());
  for (const Subject& subject : statement.subjects) add(rows, "subject", subject.digest.str());
  if (logged.ruling) add(rows, "ruling", std::string(name_of(*logged.ruling)));
  if (logged.hidden) {
    section.remark = note_text(logged);
  } else {
    flatten(rows, "", logged.fields());
  }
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

Section workload(Json spec) {
  spec.take("cases");
  return section_of("Workload", spec);
}

// A suite has a row for each case, and not one for each axis of each.
std::vector<Section> suite_sections(const Present& suite) {
  Json spec = suite.spec;
  const Json cases = spec.take("cases");
  Section listed{"Cases"};
  for (const Json& one : cases.items()) {
    add(listed.rows, std::to_string(listed.rows.size() + 1),
        fmt::format("{} ({})", readable_axes(one["axes"]), one["externalId"].text()));
  }
  return {identity(suite), section_of("Specification", spec), listed};
}

Section measurements(Kind kind, const Json& spec) {
  Section section{"Measurements"};
  for (const auto& [statistic, value] : spec["timing"]["latencyNs"].members()) {
    std::vector<std::string> shown;
    for (const Json& ns : value.is_array() ? value.items() : Json::Array(1, value))
      shown.push_back(Measurement{"", "", "ns", ns.number().value_or(0)}.display());
    add(section.rows, "latency · " + statistic, join(shown, " to "));
  }
  add(section.rows, "samples", plain(spec["timing"]["samples"]));
  for (const Json& m : spec["measurements"].items()) {
    const Measurement measured{m["metric"].text(), m["statistic"].text(), m["unit"].text(),
                               m["value"].number().value_or(0)};
    add(section.rows,
        kind == Kind::serving_run ? readable_metric(measured)
                                  : measured.metric + " · " + measured.statistic,
        detailed_value(measured));
  }
  if (section.rows.empty()) section.remark = "The run measured nothing.";
  return section;
}

Section protocol(Json spec) {
  const std::string harness(
      trim(spec["harness"]["name"].text() + ' ' + spec["harness"]["version"].text()));
  if (Json* more = spec.find("harness")) more->take("name"), more->take("version");
  Section section = section_of("Protocol", spec);
  if (!harness.empty()) section.rows.insert(section.rows.begin(), {"harness", harness});
  return section;
}

Section environment(Json spec) {
  Json* hardware = spec.find("hardware");
  if (hardware == nullptr) return section_of("Environment", spec);
  const std::string product = hardware->take("product").text();
  const std::string architecture = hardware->take("architecture").text();
  Section section = section_of("Environment", spec);
  section.rows.insert(section.rows.begin(),
                      {"hardware", fmt::format("{} ({})", product, architecture)});
  return section;
}

Section artifacts(const Present& record, const Holds& holds) {
  Section section{"Artifacts"};
  std::vector<std::string> held;
  std::vector<std::string> only_named;
  for (const auto& [role, digest] : artifacts_of(record)) {
    add(section.rows, role, digest.str());
    if (holds) (holds(digest) ? held : only_named).emplace_back(role);
  }
  add(section.rows, "held by the ledger", join(held, ", "));
  add(section.rows, "only named, not held", join(only_named, ", "));
  if (section.rows.empty()) section.remark = "No artifacts published with this run.";
  return section;
}

}  // namespace

std::vector<NamedArtifact> artifacts_of(const Present& run) {
  if (run.kind() != Kind::benchmark_run) return {};
  std::vector<NamedArtifact> named;
  const auto name = [&named](const char* role, const Json& digest) {
    if (const auto parsed = Digest::parse(digest.text())) named.push_back({role, *parsed});
  };
  name("source", run.spec_of(Part::implementation)["source"]["contentDigest"]);
  name("timing samples", run.spec["timing"]["rawSamples"]["digest"]);
  name("raw samples", run.spec["evidence"]["rawSamples"]["digest"]);
  name("logs", run.spec["evidence"]["logs"]["digest"]);
  return named;
}

std::string rank_text(const Placing& placing) {
  return fmt::format("{} of {} in this ledger", placing.rank.value(), placing.group.value().ranked);
}

std::optional<double> speedup_in(const Json& metrics) {
  const auto average = metrics["avg_speedup"].number();
  return average ? average : metrics["speedup_factor"].number();
}

std::string observed_date(const Present& run) {
  return run.spec["observedAt"].text().substr(0, 10);
}

std::string sol_line(const Present& run) {
  const Json& metrics = run.spec["sourceNative"]["metrics"];
  std::vector<std::string> parts;
  if (const auto score = metrics["sol_score"].number())
    parts.push_back("SOL " + to_fixed(*score, 4));
  if (const auto speedup = speedup_of(run)) parts.push_back(to_fixed(*speedup, 2) + "× reference");
  if (metrics.has("fast_1_count") && metrics.has("fast_1_total")) {
    parts.push_back(fmt::format("{}/{} cases faster", plain(metrics["fast_1_count"]),
                                plain(metrics["fast_1_total"])));
  }
  return join(parts, " · ");
}

Rows headline_rows(const Present& record) {
  Rows rows;
  if (!record.run) return rows;
  const auto& primary = record.facts.primary;
  add(rows, "result",
      detailed_result(record.facts) + (primary ? fmt::format(" ({})", primary->statistic) : ""));
  add(rows, "", sol_line(record));
  add(rows, "observed", observed_date(record));
  if (const auto& placing = record.placing) {
    add(rows, "rank",
        placing->rank ? fmt::format("{} ({} comparison)", rank_text(*placing),
                                    placing->group->source_native ? "source-native" : "strict")
                      : "none: " + explain(placing->unranked));
  }
  const std::string tally = explain(record.run->tally());
  add(rows, "evidence",
      fmt::format("{}: {}", name_of(record.run->level), why_this_level(*record.run)));
  if (record.run->level != Level::verified) add(rows, "reruns", tally);
  if (!has_failed(record.facts))
    add(rows, "next level needs", join(lacks_for_next_level(record), "; "));
  add(rows, "lifecycle", std::string(name_of(record.lifecycle.state())));
  if (record.publisher) add(rows, "published by", publisher_line(*record.publisher));
  return rows;
}

std::vector<Section> sections_of(const Present& record, const Holds& holds) {
  const Json& spec = record.spec;
  switch (record.kind()) {
    case Kind::benchmark_run:
      return {identity(record),
              correctness(spec),
              workload(record.spec_of(Part::workload)),
              measurements(record.kind(), spec),
              protocol(record.spec_of(Part::protocol)),
              environment(record.spec_of(Part::environment)),
              artifacts(record, holds)};
    case Kind::serving_run:
      return {identity(record),
              measurements(record.kind(), spec),
              section_of("Topology", spec["topology"]),
              section_of("Harness", spec["harness"]),
              section_of("Model", record.spec_of(Part::model)),
              section_of("Configuration", record.spec_of(Part::configuration)),
              workload(record.spec_of(Part::workload))};
    case Kind::workload_suite:
      return suite_sections(record);
    case Kind::artifact:
      return {identity(record)};
    case Kind::statement:
      return {identity(record), statement_section(record.statement.value())};
    default:
      return {identity(record), section_of("Specification", spec)};
  }
}

std::string note_text(const LoggedStatement& note) {
  if (note.hidden)
    return fmt::format("A maintainer has {} its words.", note.erased ? "erased" : "hidden");
  return note.fields()["note"].text_or(
      "(Its words are not at hand: a proof holds none, and a copy may withhold them.)");
}

Rows note_rows(const LoggedStatement& note) {
  Rows rows;
  const auto* attestation = note.statement->as<Attestation>();
  if (attestation != nullptr && attestation->measured)
    add(rows, "measured", detailed_value(*attestation->measured));
  add(rows, "environment", note.fields()["environment"].text());
  return rows;
}

std::string publisher_line(const Publisher& publisher) {
  return fmt::format("{} ({}), key {}", publisher.name, name_of(publisher.role),
                     publisher.fingerprint);
}

std::string event_summary(const Event& event) {
  return match(
      event.what,
      [](const LoggedStatement& logged) {
        const std::string& reason = logged.statement->own_fields["reason"].text();
        return fmt::format("{}{}{}", logged.statement->type().name, reason.empty() ? "" : ": ",
                           reason);
      },
      [](const RecordEntry& listed) {
        const std::string title =
            listed.entry.listing ? Description::of(listed.entry.listing->json()).title() : "";
        return fmt::format("listed{}{}", title.empty() ? "" : " as " + excerpt(title),
                           listed.stands ? "" : " by a key since revoked");
      });
}

}  // namespace kledger
