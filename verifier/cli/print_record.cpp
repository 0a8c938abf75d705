#include "verifier/cli/print_record.hpp"

#include "ledger/base/text.hpp"
#include "verifier/cli/terminal.hpp"
#include "verifier/report/describe.hpp"
#include "verifier/report/explain.hpp"
#include "verifier/report/sections.hpp"

namespace kledger {
namespace {

constexpr std::size_t widest_label = 36;

void heading(std::string_view title) {
  print_line("");
  print_line("", title, Tone::strong);
}

void print_note(const Json& note) {
  const std::string who = note.has("name")
                              ? fmt::format("{} (name unverified)", note["name"].text())
                              : note["signer"].text();
  const std::string ruling = note.has("ruling") ? ", " + note["ruling"].text() : "";
  say("  #{} {} by {}{}", note["index"].count(),
      note["type"].text_or("report of " + note["reason"].text()), who, ruling);
  for (const auto& [label, value] : note_rows(note)) say("      {}: {}", label, value);
}

void print_replications(const Json& record) {
  heading("Controlled reruns");
  for (const Json& rerun : record["reruns"].items()) print_rerun(rerun);
  if (record["reruns"].items().empty()) say("  None.");
  if (!record.has("attestations")) return;
  heading("Community notes (these never change the evidence level)");
  for (const char* list : {"attestations", "reports"}) {
    for (const Json& note : record[list].items()) print_note(note);
  }
  if (record["attestations"].items().empty() && record["reports"].items().empty()) say("  None.");
  if (record["withdrawnNotes"].count() + record["hiddenNotes"].count() > 0) {
    say("  Not shown: {} withdrawn, {} hidden by a maintainer.", record["withdrawnNotes"].count(),
        record["hiddenNotes"].count());
  }
}

void print_headline(const Json& record) {
  const std::string title = title_in(record["metadata"]);
  print_line("", title.empty() ? record["kind"].text() : title, Tone::strong);
  if (!record["retraction"].is_null())
    print_line(": " + record["retraction"]["reason"].text(), "RETRACTED", Tone::bad);
  if (!record["supersession"].is_null()) {
    print_line(fmt::format(" by {}: {}", record["supersededBy"].text(),
                           record["supersession"]["reason"].text()),
               "SUPERSEDED", Tone::caution);
  }
  for (const auto& [label, value] : headline_rows(record)) print_field(label, value);
}

}  // namespace

void print_rerun(const Json& rerun) {
  const bool counts = rerun["counts"].is_true();
  print_line(fmt::format(" #{} {} by {} ({}, {})", rerun["index"].count(),
                         rerun["primary"]["display"].text_or(rerun["status"].text()),
                         rerun["runner"]["name"].text(), rerun["runner"]["organization"].text(),
                         rerun["runner"]["host"].text()),
             counts ? "  counts" : "  does not count", counts ? Tone::good : Tone::caution);
  for (const Json& reason : rerun["reasons"].items())
    say("      {}: {}", reason.text(), explain_reason(reason.text()));
}

void print_as_of(const Json& as_of) {
  say("As of size {} of {}, at {}.", as_of["size"].count(), as_of["origin"].text(),
      as_of["time"].text());
}

void print_warnings(const Json& warnings) {
  for (const Json& warning : warnings.items())
    remark(fmt::format("warning: {} [{}]", warning["message"].text(), warning["code"].text()));
}

void print_summary(const Json& record) {
  print_headline(record);
  if (!record["reruns"].items().empty() || record.has("attestations")) print_replications(record);
}

void print_record(const Json& record) {
  print_headline(record);
  for (const Section& section : sections_of(record)) {
    heading(section.title);
    std::size_t width = label_width;
    for (const auto& [label, value] : section.rows)
      width = std::max(width, count_characters(label));
    for (const auto& [label, value] : section.rows)
      print_field(label, value, std::min(width, widest_label));
    if (!section.remark.empty()) say("  {}", section.remark);
  }
  if (record.has("reruns")) print_replications(record);
  if (record.has("history")) heading("History");
  for (const Json& event : record["history"].items())
    say("  #{} {} {}", event["index"].count(), event["at"].text(), event_summary(event));
  print_line("");
  print_as_of(record["asOf"]);
  print_warnings(record["warnings"]);
}

}  // namespace kledger
