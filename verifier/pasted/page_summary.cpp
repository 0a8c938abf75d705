#include <map>
#include <span>

#include "ledger/base/text.hpp"
#include "verifier/pasted/display.hpp"
#include "verifier/pasted/page.hpp"

namespace kledger {
namespace {

// A phrase under the primary measurement, known by its fixed words.
struct SummaryPhrase {
  std::string_view words;
  std::string_view field;
};

constexpr auto summary_phrases = std::to_array<SummaryPhrase>({
    {"Rank ", "rank"},
    {"Not eligible to rank", "eligibility"},
    {"source-native comparison", "the kind of comparison"},
    {"strict exact comparison", "the kind of comparison"},
    {"observed ", "the date"},
    {"Compare with #", "link"},
    {"SOL ", "the SOL score"},
    {"× reference", "the speed-up"},
    {" cases faster", "the count of faster cases"},
});

std::string_view phrase_field(std::string_view text) {
  for (const auto& [fixed, field] : summary_phrases) {
    if (text.starts_with(fixed) || text.ends_with(fixed)) return field;
  }
  return {};
}

// Any other phrase is a metric's name and then its value.
std::string phrase_name(std::string_view text) {
  const std::string_view field = phrase_field(text);
  return std::string(field.empty() ? text.substr(0, text.rfind(' ')) : field);
}

std::string_view text_before(std::string_view text, std::string_view end) {
  return trim(text.substr(0, text.find(end)));
}

// Returns the lines that follow the measurement, which a browser may break into several.
std::span<const PageLine> check_primary(std::span<const PageLine> lines, const RunJudge& judge) {
  const std::string recorded = primary_text(judge.model["primary"]);
  const std::string wanted = squeezed(recorded);
  std::vector<std::string> shown;
  for (std::string so_far; !lines.empty() && so_far != wanted; lines = lines.subspan(1)) {
    const std::vector<std::string> parts = dotted_parts(lines.front().text);
    if (!parts.empty() && !phrase_field(parts.front()).empty()) break;
    so_far += squeezed(shown.emplace_back(lines.front().text));
  }
  if (shown.empty()) {
    judge.findings.skip("the primary measurement");
  } else {
    judge.findings.compare("the primary measurement", join(shown, " "), recorded);
  }
  return lines;
}

void check_phrases(std::span<const PageLine> lines, const RunJudge& judge) {
  std::vector<std::string> true_phrases = source_metric_texts(judge.model["sourceNativeMetrics"]);
  true_phrases.push_back("observed " + judge.model["run"]["observedAt"].text().substr(0, 10));
  true_phrases.emplace_back(judge.run.facts.source_native ? "source-native comparison"
                                                          : "strict exact comparison");
  std::map<std::string, std::string> recorded;
  for (const std::string& phrase : true_phrases) recorded.emplace(phrase_name(phrase), phrase);
  const std::set<std::string> exact(true_phrases.begin(), true_phrases.end());

  for (const PageLine& line : lines) {
    for (const std::string& phrase : dotted_parts(line.text)) {
      const std::string name = phrase_name(phrase);
      std::string_view rest = phrase;
      if (name == "the kind of comparison") judge.eligibility({});
      if (exact.contains(phrase)) {
        judge.findings.agree(name);
      } else if (consume(rest, "Rank ")) {
        judge.rank(text_before(rest, " in its"));
      } else if (consume(rest, "Not eligible to rank:")) {
        judge.eligibility(dotted_parts(replace_all(rest, ",", "·")));
      } else if (contains(phrase, "Rank") || name == "eligibility") {
        judge.findings.doubt("rank", fmt::format("{} could not be read", excerpt(phrase)));
      } else if (phrase_field(phrase).empty() && !recorded.contains(name)) {
        judge.findings.skip(excerpt(phrase));
      } else if (name != "link") {
        judge.findings.compare(name, phrase, recorded[name]);
      }
    }
  }
}

// Takes `operation · workload · run 01a0352b-0000…`, or `model · workload · run …` for serving.
void check_context(const std::vector<std::string>& parts, const RunJudge& judge) {
  judge.id(replace_all(parts.back().substr(4), "...", "…"));
  const std::string shown = join({parts.begin(), parts.end() - 1}, " · ");
  const Json& model = judge.model;
  if (judge.run.kind() == Kind::serving_run) {
    if (!model["model"].has("name") || !model["workload"].has("name")) return;
    judge.findings.compare("the subtitle", shown,
                           model["model"]["name"].text() + " · " + model["workload"]["name"].text(),
                           Mismatch::doubtful);
    return;
  }
  // The operation's name may have any number of parts.
  const std::size_t size = dotted_parts(model["workload"]["label"].text()).size();
  judge.workload_label(
      join({parts.end() - 1 - std::min(size, parts.size() - 1), parts.end() - 1}, " · "));
  judge.findings.skip("operation");
}

bool is_context(const std::vector<std::string>& parts) {
  return parts.size() > 1 && parts.back().starts_with("run ") &&
         all_hex(parts.back().substr(4, 8)) &&
         (parts.back().ends_with("…") || parts.back().ends_with("..."));
}

// The header has a title, a line of context, and then the status and the evidence level. Returns
// whether it got as far as the level.
bool check_header(const PageLines& header, const RunJudge& judge) {
  bool is_below_context = false;
  std::string status;
  for (std::size_t i = 0; i < header.size(); ++i) {
    const std::string& line = header[i].text;
    if (const std::vector<std::string> parts = dotted_parts(line); is_context(parts)) {
      if (i > 0 && judge.run.kind() == Kind::benchmark_run) {
        judge.implementation_name(header[i - 1].text.substr(header[i - 1].text.starts_with("# ")));
      } else if (i > 0) {
        judge.findings.skip("the title");
      }
      check_context(parts, judge);
      is_below_context = true;
      status.clear();
      continue;
    }
    const std::string_view level = evidence_label_in(line);
    if (!is_below_context) status.clear();
    status += level.empty() ? line : line.substr(0, line.rfind(level));
    if (level.empty()) continue;
    status = replace_all(replace_all(status, "●", ""), "·", "");
    const std::string recorded = replace_all(judge.run.facts.status, "_", " ");
    const bool is_true = trim(status) == recorded || trim(status) == judge.run.facts.status;
    // With no context above it, a line that has other words may be someone's prose.
    if (!is_below_context && !is_true && !trim(status).empty()) continue;
    if (!trim(status).empty())
      judge.findings.compare("status", is_true ? recorded : trim(status), recorded);
    judge.evidence(level);
    return true;
  }
  return false;
}

// A rank or a level that is out of its place in the header must not pass in silence.
void doubt_stray_claims(const PageLines& header, bool has_level, FieldFindings& findings) {
  for (const PageLine& line : header) {
    const bool is_rank = contains(line.text, "in its comparison group");
    const bool is_level = !has_level && text_before(line.text, "JSON").ends_with(" evidence");
    if (is_rank || is_level) {
      findings.doubt(is_rank ? "rank" : "evidence",
                     fmt::format("{} could not be read", excerpt(line.text)));
    }
  }
}

void check_banners(const PageText& page, const RunJudge& judge) {
  if (page.retraction()) judge.retracted(true);
  for (const PageLine& line : page.banners()) {
    if (line.text.starts_with("Superseded by a corrected run")) judge.superseded(true);
    if (line.text.starts_with("Disputed:")) judge.findings.skip("disputed");
  }
}

void check_footer(const PageText& page, const RunJudge& judge) {
  constexpr std::string_view serving_words = "· shown unmodified as published";
  const Description& listed = judge.run.description;
  const std::string date = page.published();
  for (const PageLine& line : page[PageSection::footer]) {
    std::string_view rest = line.text;
    if (judge.run.kind() == Kind::serving_run && contains(rest, serving_words)) {
      judge.attribution(text_before(rest, serving_words));
      return;
    }
    if (date.empty() || !consume(rest, "Published " + date)) continue;
    judge.published(date);
    const std::vector<std::string> parts = dotted_parts(text_before(rest, "All results for"));
    if (!parts.empty())
      judge.findings.compare_if_listed("the footer's source", parts[0], listed.source,
                                       Mismatch::doubtful);
    if (parts.size() > 1)
      judge.findings.compare_if_listed("license", parts[1], listed.license, Mismatch::doubtful);
    return;
  }
}

}  // namespace

bool shows_rank(const PageText& page) {
  return std::ranges::any_of(page[PageSection::primary],
                             [](const PageLine& line) { return contains(line.text, "Rank"); });
}

void check_page_summary(const PageText& page, const RunJudge& judge) {
  const PageLines& header = page[PageSection::header];
  doubt_stray_claims(header, check_header(header, judge), judge.findings);
  check_banners(page, judge);
  if (judge.run.kind() == Kind::benchmark_run)
    check_phrases(check_primary(page[PageSection::primary], judge), judge);
  check_footer(page, judge);
}

}  // namespace kledger
