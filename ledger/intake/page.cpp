#include "ledger/intake/page.hpp"

#include "ledger/base/text.hpp"
#include "ledger/intake/document.hpp"

namespace kledger {
namespace {

constexpr std::string_view manifest_heading = "Canonical manifest";
constexpr std::string_view measurement_heading = "Primary measurement";
constexpr auto nowhere = std::string_view::npos;

// The offset just past the first line that is `heading` alone.
std::size_t find_heading(std::string_view text, std::string_view heading) {
  for (auto at = text.find(heading); at != nowhere; at = text.find(heading, at + 1)) {
    const std::size_t before = at == 0 ? nowhere : text.find_last_not_of(" \t#", at - 1);
    const std::size_t after = text.find_first_not_of(" \t\r", at + heading.size());
    if ((before == nowhere || text[before] == '\n') && (after == nowhere || text[after] == '\n'))
      return at + heading.size();
  }
  return nowhere;
}

// A page shows only the start of a digest.
std::string shown_digest(std::string_view value) {
  const std::size_t end =
      value.find_first_not_of("0123456789abcdef", std::string_view("sha256:").size());
  const std::string digest(value.substr(0, end));
  return Digest::parse(digest) ? digest : digest + "…";
}

// Browsers put nothing, a tab or a line break between a label and its value.
void read_identity(const PageLines& lines, const Place& place, Candidate& run, Inputs& inputs) {
  const std::string_view key_name =
      run.record.kind() == Kind::serving_run ? "cohortKey" : "comparisonKey";
  std::string_view label;
  for (const auto& [text, number] : lines) {
    const Place here = place.down(number);
    std::string_view line = text;
    for (const std::string_view known : identity_labels) {
      if (label.empty() && consume(line, known)) label = known;
    }
    line = trim(line);
    if (line.empty()) continue;
    if (label == "project" || label == "source") run.listing.set(label, line);
    if (label == "comparison key")
      inputs.claims.push_back({key_name, shown_digest(line), here, run.record.digest});
    if (label.empty() && line.starts_with("sha256:"))
      require_declared("the run's digest", shown_digest(line), run.record.digest.str(), here);
    label = {};
  }
}

// The section starts with a tally, such as "2 reproduced · 1 environment note".
std::size_t count_attestations(const PageLines& notes) {
  if (notes.empty() || !is_digit(notes.front().text.front())) return 0;
  std::size_t count = 0;
  for (const std::string_view word : words(notes.front().text))
    count += parse_decimal(word).value_or(0);
  return count;
}

void read_around_manifest(PageText page, const Place& place, Candidate& run, Inputs& inputs) {
  read_identity(page[PageSection::identity], place, run, inputs);
  run.listing.set_if_given("published", page.published());
  if (!is_run(run.record.kind())) return;
  if (const auto banner = page.retraction()) {
    inputs.corrections.push_back({run.record.digest, place,
                                  banner->date.empty() ? "an unstated time" : banner->date,
                                  reason_text(banner->reason), ""});
  }
  if (const std::size_t notes = count_attestations(page[PageSection::notes]); notes > 0)
    inputs.skipped[{"attestations", Skipped::Why::unsigned_note}] += notes;
  inputs.dossiers.push_back({run.record.digest, std::move(page)});
}

}  // namespace

bool is_run_page(std::string_view text) {
  return find_heading(text, manifest_heading) != nowhere ||
         (find_heading(text, measurement_heading) != nowhere &&
          find_heading(text, "Identity") != nowhere);
}

std::vector<std::string_view> manifests_in_pages(std::string_view text) {
  std::vector<std::string_view> manifests;
  while (is_run_page(text)) {
    const std::size_t start = text.find('{', find_heading(text, manifest_heading));
    manifests.push_back(start == nowhere ? text : first_json_value(text.substr(start)));
    text = {manifests.back().end(), text.end()};
  }
  return manifests;
}

void read_run_pages(std::string_view text, const Place& place, Inputs& inputs) {
  for (Place here = place; is_run_page(text);) {
    const std::size_t heading = find_heading(text, manifest_heading);
    const std::size_t start = heading == nowhere ? nowhere : text.find('{', heading);
    if (start == nowhere || contains(text.substr(heading, start - heading), "Cite this")) {
      throw refused(code::not_a_manifest,
                    "the page has no manifest; open \"Show manifest\", and copy all of it")
          .at(here.down(line_at(text, heading)).str());
    }
    const std::string_view json = first_json_value(text.substr(start));
    Candidate* run = DocumentReader(inputs).read_json(json, here.down(line_at(text, start)));
    if (run == nullptr)
      throw refused(code::not_a_manifest, "the page has no manifest").at(here.str());

    const std::string_view rest = text.substr(start + json.size());
    read_around_manifest({text.substr(0, heading - manifest_heading.size()),
                          rest.substr(0, find_heading(rest, manifest_heading))},
                         here, *run, inputs);
    here = here.down(line_at(text, start + json.size()));
    text = rest;
  }
}

}  // namespace kledger
