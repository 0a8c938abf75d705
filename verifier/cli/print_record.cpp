#include "verifier/cli/print_record.hpp"

#include "ledger/base/text.hpp"
#include "verifier/cli/terminal.hpp"
#include "verifier/search/row_details.hpp"
#include "verifier/verdict/doubts.hpp"
#include "verifier/verdict/explain.hpp"
#include "verifier/verdict/readable.hpp"

namespace kledger {
namespace {

constexpr std::size_t widest_label = 36;

void heading(std::string_view title) {
  print_line("");
  print_line("", title, Tone::strong);
}

void print_note(const LoggedStatement& logged) {
  const Statement& statement = *logged.statement;
  const auto* attestation = statement.as<Attestation>();
  const Json fields = logged.fields();
  say("  #{} {} by {}{}{}", logged.position,
      attestation != nullptr ? std::string(name_of(attestation->type))
                             : fmt::format("report of {}", name_of(statement.as<Report>()->reason)),
      fields.has("name") ? fields["name"].text() + " (name unverified), key " : "",
      statement.signer().fingerprint(),
      logged.ruling ? fmt::format(", {}", name_of(*logged.ruling)) : "");
  Rows rows = note_rows(logged);
  rows.insert(rows.begin(), {"note", note_text(logged)});
  if (fields.has("evidenceUrl")) rows.push_back({"evidence", fields["evidenceUrl"].text()});
  for (std::size_t n = 0; const Content& attachment : logged.attachments())
    rows.push_back(
        {"attached", fmt::format("{} ({}), at {}", fields["files"].item(n++).text_or("a file"),
                                 counted(attachment.size, "byte"), attachment.path())});
  rows.push_back({"digest", statement.digest.str()});
  for (const Field& row : rows) say("      {}: {}", row.label, row.value);
}

void print_replications(const Present& run) {
  heading("Controlled reruns");
  for (const Rerun& rerun : run.run->reruns) print_rerun(rerun);
  if (run.run->reruns.empty()) say("  None.");
  if (!run.notes) return;
  const auto& [attestations, reports, withdrawn, hidden] = *run.notes;
  heading("Community notes (these never change the evidence level)");
  for (const LoggedStatement& note : attestations) print_note(note);
  for (const LoggedStatement& note : reports) print_note(note);
  if (attestations.empty() && reports.empty()) say("  None.");
  if (withdrawn + hidden > 0)
    say("  Not shown: {} withdrawn, {} hidden or erased by a maintainer.", withdrawn, hidden);
}

void print_headline(const Present& record) {
  print_line("", record.heading(), Tone::strong);
  const auto& [retraction, supersession, erasure] = record.lifecycle;
  if (erasure) print_line(": " + erasure->reason, "ERASED", Tone::bad);
  if (retraction) print_line(": " + retraction->reason, "RETRACTED", Tone::bad);
  if (supersession) {
    print_line(fmt::format(" by {}: {}", supersession->successor.str(), supersession->reason),
               "SUPERSEDED", Tone::caution);
  }
  for (const Doubt& doubt : doubts_about(record))
    print_line(": " + doubt.str(), "IN DOUBT", Tone::caution);
  for (const Field& row : headline_rows(record)) print_field(row.label, row.value);
  if (const auto unchecked = unchecked_doubts(record); !unchecked.empty())
    print_field("not checked", join(unchecked, "; "));
}

}  // namespace

void print_rerun(const Rerun& rerun) {
  print_line(fmt::format(" #{} {} by {} ({}, {})", rerun.position, rerun.result_facts.result(),
                         rerun.runner.name, rerun.runner.organization, rerun.runner.host),
             fmt::format("  {}", explain(rerun.stance)),
             rerun.counts() ? Tone::good : Tone::caution);
  if (rerun.is_source_checked)
    say("      result {}; {}", short_form(rerun.result),
        explain_source_check(*rerun.is_source_checked));
  for (const RerunFlaw flaw : rerun.flaws) say("      {}: {}", name_of(flaw), explain(flaw));
}

void print_warnings(const std::vector<Warning>& warnings) {
  for (const Warning& warning : warnings)
    remark(fmt::format("warning: {} [{}]", warning.message, warning.code.name));
}

void print_summary(const Present& record) {
  print_headline(record);
  if (record.run && (!record.run->reruns.empty() || record.notes)) print_replications(record);
}

void print_record(const Present& record, const Holds& holds) {
  print_headline(record);
  for (const Section& section : sections_of(record, holds)) {
    heading(section.title);
    std::size_t width = label_width;
    for (const Field& row : section.rows) width = std::max(width, count_characters(row.label));
    for (const Field& row : section.rows)
      print_field(row.label, row.value, std::min(width, widest_label));
    if (!section.remark.empty()) say("  {}", section.remark);
  }
  if (record.run) print_replications(record);
  if (!record.history.empty()) heading("History");
  for (const Event& event : record.history)
    say("  #{} {} {}", event.position, format_time(event.at), event_summary(event));
  print_line("");
}

}  // namespace kledger
