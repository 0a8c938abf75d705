#include "verifier/pasted/listed_runs.hpp"

#include <map>

#include "ledger/base/text.hpp"
#include "ledger/json/parse.hpp"
#include "verifier/pasted/reply.hpp"
#include "verifier/verdict/sections.hpp"

namespace kledger {
namespace {

void collect_rows(const Json& value, std::vector<const Json*>& rows) {
  if (is_uuid(value["runId"].text()) && value.has("primary")) return rows.push_back(&value);
  for (const Json& item : value.items()) collect_rows(item, rows);
  for (const auto& [name, member] : value.members()) collect_rows(member, rows);
}

// A row has some fields of a run's own reply, in other places.
void check_row(const Json& row, const RunJudge& judge) {
  Json run = Json::object();
  for (const char* name : {"digest", "status", "observedAt"}) run.set_if_given(name, row[name]);
  Json reply =
      Json::object({{"run", run}, {"primary", row["primary"]}, {"evidence", row["evidence"]}});
  if (row.has("project")) reply.set("project", Json::object({{"name", row["project"]["name"]}}));
  check_reply(reply, judge);
  // A comparison ranks only the runs that it was given.
  if (!row["rank"].is_null())
    row.has("cohortSize") ? judge.rank(shown_text(row["rank"])) : judge.findings.skip("rank");
  if (row.has("hardware"))
    judge.findings.compare("hardware", row["hardware"].text_or(row["hardware"]["model"].text()),
                           judge.run.run->hardware);
  if (!row["solScore"].is_null())
    judge.findings.compare("solScore", shown_text(row["solScore"]),
                           shown_text(score_of(judge.run)));
  if (row.has("comparisonKey") && judge.run.run->comparison_key)
    judge.findings.compare("comparisonKey", row["comparisonKey"].text(),
                           judge.run.run->comparison_key->str());
  judge.findings.skip("other fields");
}

}  // namespace

bool lists_runs(std::string_view text) {
  text = trim(text);
  return (text.starts_with('{') || text.starts_with('[')) && contains(text, "\"runId\"") &&
         contains(text, "\"primary\"") && !contains(text, "\"apiVersion\"");
}

Pasted check_listed_runs(std::string_view text, const std::string& label, const Oracle& ask) {
  Json reply;
  try {
    reply = parse_json(text, {label});
  } catch (const Error& error) {
    throw as_uncheckable(error);
  }
  std::vector<const Json*> rows;
  collect_rows(reply, rows);
  Pasted pasted{{}, {}, false};
  std::map<std::string_view, std::size_t> lines;
  std::size_t line = 0;
  for (const std::string_view each : split(text, '\n')) {
    ++line;
    for (const std::string_view word : split(each, '"')) {
      if (is_uuid(word)) lines.emplace(word, line);
    }
  }
  for (const Json* row : rows) {
    const std::string& id = (*row)["runId"].text();
    const Extras wished{.rank = row->has("cohortSize")};
    PastedRecord& record = pasted.records.emplace_back(
        PastedRecord{{}, lines[id], require_resolved(ask(Ref::parse(id), wished))});
    const Present* run = record.verdict.present();
    if (run == nullptr || !run->run) continue;
    record.digest = run->digest;
    FieldFindings findings(record);
    check_row(*row, RunJudge(*run, {}, ask, findings));
  }
  return pasted;
}

}  // namespace kledger
