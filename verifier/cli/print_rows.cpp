#include "verifier/cli/print_rows.hpp"

#include <fcntl.h>

#include "ledger/base/text.hpp"
#include "ledger/system/files.hpp"

namespace kledger {
namespace {

using Result = Claim::Result;

constexpr std::size_t most_summary_bytes = 1000 * limits::kib;  // GitHub drops a longer one whole.

using LinePrinter = std::function<void(std::string_view line, std::string_view lead, Tone tone)>;

void print_row(const Checked& row, const LinePrinter& print) {
  const std::string cited = row.cited.size() > 36 && row.cited.starts_with("sha256:")
                                ? row.cited.substr(0, 23) + "…"
                                : row.cited;
  print(fmt::format(" {}{}  {}  {}", row.key.empty() ? "" : '[' + row.key + "] ", row.where.str(),
                    cited, row.heading()),
        fmt::format("{:<10}", name_of(row.status)), tone_of(row.gravity()));
  const auto print_part = [&](std::string_view lead, const std::string& line,
                              Tone tone = Tone::plain) {
    print(' ' + line, fmt::format("  {:<12}", lead), tone);
  };
  std::string_view shown;
  for (const Claim& claim : row.claims) {
    if (claim.is_routine()) continue;
    if (!claim.is_in_reference && !claim.context.empty() &&
        std::exchange(shown, claim.context) != claim.context)
      print("  > " + claim.context, "", Tone::plain);
    print_part(claim.is_accepted ? "accepted" : name_of(claim.result),
               fmt::format("{}  {}{}: {}", claim.where.str(), name_of(claim.kind),
                           claim.is_in_reference ? " in the reference" : "", explain(claim)),
               tone_of(gravity_of(claim)));
  }
  for (const std::string& caution : row.cautions) print_part("caution", caution);
  if (row.has_no_number()) print_part("unchecked", "no number of the text was compared");
}

void print_totals(const CheckReport& report, const LinePrinter& print) {
  for (const Suggestion& each : report.suggestions)
    print(fmt::format(" {}  {}", each.where.str(), each.str()), "suggestion", Tone::plain);
  if (report.rows.size() > 1) print(PaperSummary::of(report.rows).str(), "", Tone::plain);
}

// An indented block is literal in Markdown, so no paper's words become markup.
void write_step_summary(const CheckReport& report, const Path& file) {
  std::string summary = "### kledger\n\n";
  const LinePrinter add = [&](std::string_view line, std::string_view lead, Tone) {
    if (summary.size() < most_summary_bytes)
      summary += fmt::format("    {}{}\n", lead, printable(line));
  };
  print_totals(report, add);
  for (const Checked& row : report.rows) print_row(row, add);
  if (summary.size() >= most_summary_bytes)
    summary += "\nThe rest is more than GitHub shows. Run `kledger verify` to see it.\n";
  Descriptor::open(file, O_WRONLY | O_CREAT | O_APPEND).write_all(summary + '\n', file);
}

std::string escaped(std::string_view text) {
  return replace_all(printable(text), "%", "%25");
}

void annotate(const char* level, const Checked& row, const Where& where, std::string_view title,
              const std::string& message) {
  const auto property = [](std::string_view text) {
    return replace_all(replace_all(escaped(text), ":", "%3A"), ",", "%2C");
  };
  say("::{} file={}{},title={}::{}", level, property(where.file),
      where.line > 0 ? fmt::format(",line={}", where.line) : "", property(title),
      escaped(fmt::format("{}{}: {}", where.page > 0 ? fmt::format("page {}, ", where.page) : "",
                          row.key.empty() ? row.cited : row.key, message)));
}

}  // namespace

Tone tone_of(Gravity gravity) {
  constexpr std::array tones{Tone::good, Tone::caution, Tone::bad, Tone::plain};
  return tones[static_cast<std::size_t>(gravity)];
}

void print_rows(const CheckReport& report) {
  for (const Checked& row : report.rows) print_row(row, print_line);
  print_totals(report, print_line);
}

void print_annotations(const CheckReport& report, bool strict) {
  for (const Checked& row : report.rows) {
    if (exit_code_of(row.status) != 0 && !row.has(Result::contradicted) &&
        row.status != CitationStatus::doubtful)
      annotate("error", row, row.where, name_of(row.status), row.detail);
    for (const Claim& claim : row.claims) {
      if (claim.result < Result::doubtful || claim.is_accepted) continue;
      annotate(strict || claim.result == Result::contradicted ? "error" : "warning", row,
               claim.where, name_of(claim.result), explain(claim));
    }
    for (const std::string& caution : row.cautions)
      annotate(strict && (row.is_in_doubt() || row.has_doubtful_field) ? "error" : "notice", row,
               row.where, "caution", caution);
  }
  print_totals(report, print_line);
  if (const std::string file = environment_variable("GITHUB_STEP_SUMMARY"); !file.empty())
    write_step_summary(report, file);
}

}  // namespace kledger
