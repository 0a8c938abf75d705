#include "verifier/search/row_details.hpp"

#include <utility>

#include <fmt/core.h>

#include "ledger/base/text.hpp"
#include "ledger/manifest/comparison.hpp"
#include "verifier/verdict/readable.hpp"
#include "verifier/verdict/upstream_names.hpp"

namespace kledger {
namespace {

constexpr std::size_t short_form_size = 19;

std::string serving_label(const Present& run, const Json& setup) {
  return join_phrases({counted(accelerators_in(run.spec), "accelerator"), setup["dtype"].text(),
                       setup["quantization"].text()},
                      ", ");
}

std::string time_observed(const Json& run) {
  const auto time = parse_time(run["observedAt"].text());
  return time ? fmt::format("{} {} UTC", format_date(*time), format_time(*time).substr(11, 8)) : "";
}

}  // namespace

std::string short_form(const Digest& digest) {
  return digest.str().substr(0, short_form_size);
}

Json spec_if_standing(const View& log, const Digest& digest) {
  const auto record = find_standing(log, digest);
  return record && is_manifest(record->kind()) ? spec_of(log, *record) : Json();
}

std::string title_of(const View& log, const Digest& digest) {
  const auto record = find_standing(log, digest);
  return record ? Description::of(listing_of(log, *record)).title() : "";
}

std::string title_or_digest(const View& log, const Digest& digest) {
  const std::string title = title_of(log, digest);
  return title.empty() ? digest.str() : title;
}

Facts hardware_of(const View& log, const Facts& run) {
  const auto found = resolve(log, {Part::environment, run.environment, Kind::environment});
  return found ? found->facts : Facts();
}

std::string workload_label(const View& log, const Digest& workload) {
  const auto record = find_standing(log, workload);
  if (record && record->kind() == Kind::workload_suite) return "workload suite";
  if (!record || record->kind() != Kind::workload_case) return "";
  return readable_axes(spec_of(log, *record)["axes"]);
}

RowDetails RowDetails::of(const View& log, const Summary& record) {
  RowDetails details;
  if (!contains(record.heading(), record.description.project))
    details.project = record.description.project;
  if (!record.run) return details;

  Present run{record};
  run.spec = spec_of(log, record);
  if (record.kind() == Kind::serving_run) {
    const Json setup = spec_if_standing(log, record.facts.configuration);
    details.workload = serving_label(run, setup);
    details.system = setup["options"]["system"].text();
  } else {
    details.workload = workload_label(log, record.facts.workload);
  }
  details.external_id = DerivedNames::of(run).external_id;
  if (details.external_id.empty())
    details.external_id = run.spec["sourceNative"]["externalId"].text();
  if (record.run->rerun_of) {
    details.occasion = join_phrases({"rerun", time_observed(run.spec)}, ", ");
  } else if (details.external_id.empty()) {
    details.occasion = time_observed(run.spec);
  }
  return details;
}

std::string RowDetails::line() const {
  return join_phrases({workload, system, project, external_id, occasion});
}

std::vector<std::string> phrases_of(std::string_view title) {
  const std::string lines = replace_all(title, phrase_separator, "\n");
  const std::vector<std::string_view> parts = split(lines, '\n');
  return {parts.begin(), parts.end()};
}

std::string join_phrases(std::vector<std::string> phrases, std::string_view separator) {
  std::erase(phrases, "");
  return join(phrases, separator);
}

}  // namespace kledger
