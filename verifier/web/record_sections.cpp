#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"
#include "verifier/verdict/readable.hpp"
#include "verifier/verdict/sections.hpp"
#include "verifier/verdict/upstream_names.hpp"
#include "verifier/web/record_parts.hpp"

namespace kledger {
namespace {

// A record's own text never becomes an address here: these links are made only from digests.
std::string inward_link_of(const View& log, const Present& record, const Field& row) {
  if (row.record) return page_of(*row.record);
  if (row.shows == Field::Shows::comparison_key) return "/groups/" + row.value;
  const auto digest = Digest::parse(row.value);
  return digest && digest != record.digest && find_standing(log, *digest) ? page_of(*digest) : "";
}

// Returns what the row would say on KernelIndex, if the ledger says less.
std::string derived_value_of(const Field& row, const DerivedNames& derived) {
  if (row.label == "external id") return derived.external_id;
  if (row.shows != Field::Shows::what_is_missing) return "";
  if (row.label == "implementation") return derived.implementation;
  return row.label == "revision" ? derived.revision : "";
}

PlainJson row_model(const View& log, const Present& record, const Field& row,
                    const DerivedNames& derived) {
  const std::string derived_value = derived_value_of(row, derived);
  const bool is_derived = !derived_value.empty();
  const bool lacks_manifest = is_derived && row.label == "implementation";
  return {{"label", label_for_people(row.label)},
          {"value", is_derived ? derived_value : row.value},
          {"href", inward_link_of(log, record, row)},
          {"digest", Digest::parse(row.value).has_value()},
          {"absent", !is_derived && row.shows == Field::Shows::what_is_missing},
          {"derived", is_derived},
          {"aside", lacks_manifest ? "Its manifest is " + row.value : ""}};
}

// A suite's cases, with a column for each axis that is not the same in all.
PlainJson cases_model(const Json::Array& cases) {
  constexpr std::size_t most_columns = 16;
  constexpr std::size_t most_unfolded = 8;
  if (cases.empty()) return {};
  std::map<std::string, std::size_t> like_the_first;
  for (const Json& one : cases) {
    for (const auto& [name, size] : one["axes"].members())
      like_the_first[name] += size == cases.front()["axes"][name] ? 1 : 0;
  }
  std::vector<std::string> columns;
  std::vector<std::string> shared;
  for (const auto& [name, count] : like_the_first) {
    if (count == cases.size() && cases.size() > 1) {
      shared.push_back(readable_setting(name, cases.front()["axes"][name]));
    } else {
      columns.push_back(name);
    }
  }
  // If each case had axes of its own, a column for each would grow as the square of the suite.
  const bool is_too_wide = columns.size() > most_columns;
  PlainJson rows;
  for (const Json& one : cases) {
    std::vector<std::string> cells;
    if (is_too_wide) cells.push_back(readable_axes(one["axes"]));
    for (const std::string& name : std::span(columns).first(is_too_wide ? 0 : columns.size()))
      cells.push_back(one["axes"].has(name) ? canonical(one["axes"][name]) : "–");
    rows.push_back(
        {{"number", rows.size() + 1}, {"cells", cells}, {"id", one["externalId"].text()}});
  }
  if (is_too_wide) columns = {"axes"};
  return {{"count", counted(cases.size(), "case")},
          {"isOpen", cases.size() <= most_unfolded},
          {"shared", join(shared, ", ")},
          {"columns", columns},
          {"rows", rows}};
}

// Returns an empty text unless `url` is https, and every browser would agree on its host.
std::string_view https_host_of(std::string_view url) {
  if (!is_https_url(url)) return {};
  url.remove_prefix(std::string_view("https://").size());
  const std::string_view host = url.substr(0, url.find_first_of("/?#"));
  const auto is_plain = [](char c) { return is_alnum(c) || c == '.' || c == '-' || c == ':'; };
  return std::ranges::all_of(host, is_plain) ? host : std::string_view();
}

// A publisher chose most of these addresses, so each is shown with its host.
class OutwardLinks {
 public:
  void add(std::string_view label, const std::string& url) {
    const std::string_view host = https_host_of(url);
    if (!host.empty() && urls_.insert(url).second)
      links_.push_back({{"label", label}, {"href", url}, {"host", host}});
  }

  void add_source_refs(std::string_view label, const Description& listed) {
    for (const Json& ref : listed.metadata["sourceRefs"].items()) add(label, ref["url"].text());
  }

  [[nodiscard]] PlainJson model() const { return holding("links", links_); }

 private:
  PlainJson links_;
  std::set<std::string> urls_;
};

std::string on_kernelindex(std::string_view folder, std::string_view name) {
  return fmt::format("https://kernelindex.com/{}/{}", folder, name);
}

// GitHub and Hugging Face both show a commit's files under /tree.
std::string tree_of(const Json& revision) {
  std::string repository = revision["repository"].text();
  const std::string_view host = https_host_of(repository);
  if ((host != "github.com" && host != "huggingface.co") || !all_hex(revision["commit"].text()))
    return repository;
  while (repository.ends_with('/')) repository.pop_back();
  if (repository.ends_with(".git")) repository.erase(repository.rfind('.'));
  return repository + "/tree/" + revision["commit"].text();
}

void add_implementation_links(OutwardLinks& links, const Description& listed, const Json& spec) {
  const Json& revision = spec["projectRevision"];
  const auto slug = implementation_slug(listed, spec);
  // KernelBot's code is in the rows of a data set, and only KernelIndex gives it an address.
  const bool is_in_rows = slug && spec.has("source") && !revision.has("repository");
  if (is_in_rows) links.add("Source code", on_kernelindex("implementations", *slug));
  links.add_source_refs(is_in_rows ? "Upstream data set" : "Source code", listed);
  if (!listed.metadata.has("sourceRefs")) links.add("Source code", tree_of(revision));
  if (slug) links.add("The implementation", on_kernelindex("implementations", *slug));
}

// Neither of these sources gives one result an address.
void add_upstream_list(OutwardLinks& links, const Present& run) {
  const std::string& source = run.spec["sourceNative"]["source"].text();
  const Json& revision = run.spec_of(Part::implementation)["projectRevision"];
  if (source == "sol-execbench")
    links.add("Upstream leaderboard", "https://research.nvidia.com/benchmarks/sol-execbench");
  if (source == "flashinfer-bench" && revision.has("commit"))
    links.add("Upstream results", tree_of(revision) + "/traces");
}

}  // namespace

PlainJson sections_model(const View& log, const Present& record) {
  const Holds holds = [&log](const Digest& artifact) {
    return find_standing(log, artifact) && !lifecycle_of(log, artifact).erasure;
  };
  const DerivedNames derived = DerivedNames::of(record);
  PlainJson model;
  for (const Section& section : sections_of(record, holds)) {
    const bool is_identity = section.title == "Identity";
    if (section.title == "Cases") {
      PlainJson cases = cases_model(record.spec["cases"].items());
      cases["isOpen"] = true;
      model.push_back({{"name", section.title}, {"cases", cases}});
      continue;
    }
    PlainJson rows;
    for (const Field& row : section.rows)
      rows.push_back(row_model(log, record, row, is_identity ? derived : DerivedNames()));
    model.push_back({{"name", section.title},
                     {"remark", section.remark},
                     {"facts", holding("rows", rows)},
                     {"hasDerived", is_identity && !derived.external_id.empty()}});
    if (section.title == "Workload")
      model.back()["cases"] = cases_model(record.spec_of(Part::workload)["cases"].items());
  }
  return model;
}

PlainJson outward_links_model(const Present& record) {
  OutwardLinks links;
  const Description& listed = record.description;
  if (record.kind() == Kind::implementation) {
    add_implementation_links(links, listed, record.spec);
    return links.model();
  }
  if (record.run && !listed.ids.empty()) {
    const bool is_serving = record.kind() == Kind::serving_run;
    links.add("This run", on_kernelindex(is_serving ? "serving-runs" : "runs", listed.ids.front()));
  }
  for (const auto& [part, digest, found] : record.references) {
    if (part != Part::implementation) continue;
    if (found) {
      add_implementation_links(links, found->description, found->spec);
    } else if (const auto slug = DerivedNames::of(record).implementation_slug; !slug.empty()) {
      links.add("The implementation", on_kernelindex("implementations", slug));
    }
  }
  links.add_source_refs(record.run ? "Upstream result" : "Upstream source", listed);
  if (record.run && !record.run->rerun_of) add_upstream_list(links, record);
  links.add("Harness", tree_of(record.spec_of(Part::protocol)["harness"]));
  return links.model();
}

}  // namespace kledger
