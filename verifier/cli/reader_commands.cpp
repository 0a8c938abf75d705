#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "ledger/base/text.hpp"
#include "ledger/index/resident_limit.hpp"
#include "ledger/intake/intake.hpp"
#include "ledger/intake/known_manifests.hpp"
#include "verifier/citation/cite.hpp"
#include "verifier/cli/alarm_warning.hpp"
#include "verifier/cli/citing.hpp"
#include "verifier/cli/print_record.hpp"
#include "verifier/cli/print_table.hpp"
#include "verifier/cli/session.hpp"
#include "verifier/search/row_details.hpp"
#include "verifier/search/words.hpp"
#include "verifier/verdict/doubts.hpp"
#include "verifier/verdict/explain.hpp"
#include "verifier/verdict/to_json.hpp"

namespace kledger {
namespace {

using Count = Option::Count;

constexpr std::size_t most_operations_offered = 5;

int digest(Session& session) {
  PlainJson rows = PlainJson::array();
  std::vector<std::string> lines;
  for (const std::string& file : session.arguments.list("FILE")) {
    const ShelvedInputs inputs = read_inputs({file});
    const KnownManifests known(inputs, nullptr);
    std::ignore = known.check_claims();
    print_warnings(inputs.unknown_fields);
    for (const OddRow& row : inputs.odd_rows)
      remark(fmt::format("warning: {} [{}]", row.why.what(), row.why.code()));
    for (const Shelved& candidate : inputs.candidates) {
      const ShelvedRecord& record = candidate.record;
      const Json name = inputs.shelf->json(candidate.listing)["metadata"]["name"];
      if (!session.wants_json()) {
        lines.push_back(
            fmt::format("{}  {}  {}", record.digest.str(), name_of(record.kind), name.text()));
        continue;
      }
      const Place place = inputs.shelf->place(record);
      rows.push_back({{"digest", record.digest},
                      {"kind", record.kind},
                      {"file", place.file},
                      {"line", place.line},
                      {"name", name}});
      const Json keys = known.keys_of(record.digest);
      for (const char* key : {"comparisonKey", "cohortKey"})
        set_if_given(rows.back(), key, keys[key]);
    }
  }
  for (const std::string& line : lines) print_line(line);
  return session.finish(rows);
}

int show(Session& session) {
  RecordVerdict verdict =
      session.show(session.ref_named(session.arguments.text("REF")), {.notes = true, .rank = true},
                   session.arguments.text("--at"));
  std::get<Present>(verdict.record).read_words(session.content_reader());
  const Holds holds = [&session](const Digest& artifact) {
    try {
      return !session.show(Ref(artifact), {}, session.arguments.text("--at"))
                  .require_present()
                  .lifecycle.erasure;
    } catch (const Error& error) {
      if (error.code() != code::not_found && error.code() != code::record_revoked) throw;
      return false;
    }
  };
  if (session.wants_json()) {
    PlainJson json = verdict;
    for (const auto& [role, named] : artifacts_of(verdict.require_present()))
      json["artifacts"].push_back({{"role", role}, {"digest", named}, {"held", holds(named)}});
    return finish_reading(session, std::move(json));
  }
  heed_alarm(session);
  print_record(verdict.require_present(), holds);
  session.print_as_of(verdict.as_of);
  print_warnings(verdict.require_present().warnings);
  return 0;
}

// Gives "#2 of 14" as a column, which only runs have.
std::string rank_column(const Json& row) {
  if (!row.has("result")) return "";
  return fmt::format("{:<9}  ",
                     row["rank"].is_null()
                         ? "unranked"
                         : fmt::format("#{} of {}", row["rank"].count(), row["rankOf"].count()));
}

// The row itself has the tally of reruns.
void print_doubts_in(const Json& row) {
  for (const Json& json : row["doubts"].items()) {
    if (json["ground"].text() == name_of(Doubt::Ground::reruns_disagreed)) continue;
    const Doubt doubt{{}, "", json["finding"].text(), json["reason"].text()};
    print_line(": " + doubt.str(), "  in doubt", Tone::caution);
  }
}

// A row of a list is a server's word, and is only shown.
void print_listed(const Json& row) {
  const std::string digest = row["digest"].text().substr(0, 23);
  if (row.has("event")) {
    return say("{:>7}  {}  {:<13} {}{}", row["index"].count(), digest, row["event"].text(),
               row["note"].text_or(row["reason"].text()),
               row["withdrawn"].is_true() ? " (withdrawn)" : "");
  }
  const std::string state =
      row["lifecycle"].text() == "active" ? row["evidence"].text() : row["lifecycle"].text();
  const std::string what = row["result"].text_or(row["kind"].text());
  const std::string tally = explain(tally_in(row["tally"]));
  const std::string details =
      join_phrases({row["hardware"].text(), row["detail"].text(),
                    row.has("runCount") ? counted(row["runCount"].count(), "run") : ""});
  say("{}  {:>16}  {}{:<12}  {}{}{}", digest, what, rank_column(row), state,
      Description::of(row).title(), tally.empty() ? "" : " (" + tally + ')',
      details.empty() ? "" : "  [" + details + ']');
  print_doubts_in(row);
}

// An organization has several keys, and a policy in its list changes which.
void print_row_with_signer(const Json& row) {
  print_listed(row);
  if (row["event"] != "policy") return say("{:>7}  by {}", "", row["signer"].text());
  for (const Json& member : row["members"].items())
    say("{:>7}  has {} as {}", "", member["key"].text(), member["name"].text());
}

// Takes a digest, an id, or a name: the whole of one, or words that only one operation has.
Digest operation_named(Session& session, const std::string& name) {
  if (Ref::read(name)) return session.resolve(name);
  const Json found = session.ledger().get_json(
      "/v1/records", {{"kind", "OperationSpec"}, {"search", name}, {"order", "best"}});
  const std::vector<std::string> wanted = search_words(name);
  std::vector<Json> named;
  for (const Json& row : found["records"].items()) {
    const Json& metadata = row["metadata"];
    if (search_words(metadata["name"].text()) == wanted ||
        search_words(metadata["title"].text()) == wanted)
      named.push_back(row);
  }
  if (named.empty()) named = found["records"].items();
  if (named.empty() || wanted.empty())
    throw refused(code::not_found, "no operation in this ledger is called {}", excerpt(name));
  if (named.size() == 1) return named.front()["digest"].digest();
  std::vector<std::string> choices;
  for (const Json& row : named | std::views::take(most_operations_offered)) {
    choices.push_back(
        fmt::format("{} ({})", Description::of(row).title(), row["digest"].text().substr(0, 23)));
  }
  throw Error(Failure::usage, code::ambiguous_ref,
              fmt::format("{} could be {}{}; give a whole name or a digest", excerpt(name),
                          join(choices, ", "), named.size() > choices.size() ? " or others" : ""));
}

Parameters filters_in(Session& session) {
  const Arguments& given = session.arguments;
  Parameters query;
  for (const char* name :
       {"kind", "evidence", "lifecycle", "status", "hardware", "source", "search"}) {
    if (const std::string option = std::string("--") + name; given.has(option))
      query[name] = given.text(option);
  }
  if (given.has("--operation"))
    query["operation"] = operation_named(session, given.text("--operation")).str();
  if (given.has("--search")) query["order"] = "best";
  if (given.has("--sort")) query["order"] = given.choice("--sort", {"value", "best", "log"});
  if (given.has("--needs-rerun")) query["needsRerun"] = "true";
  if (given.has("--has-source")) query["holdsSource"] = "true";
  if (given.has("--names-source")) query["hasSource"] = "true";
  if (given.has("--signer") || given.has("--organization")) {
    if (!query.empty())
      throw bad_usage("--signer and --organization list statements, and take no other filter");
    if (given.has("--signer")) query["signer"] = fingerprint_named(given.text("--signer"));
    if (given.has("--organization")) query["organization"] = given.prose("--organization");
  }
  return query;
}

// Follows the pages of `/v1/<listed>` up to --limit.
int print_list(Session& session, const std::string& listed, Parameters query,
               void (*print)(const Json& row)) {
  session.require_reliable();
  PlainJson rows = PlainJson::array();
  std::size_t printed = 0;
  std::uint64_t matching = 0;  // Only a search says.
  const std::uint64_t most = session.arguments.number("--limit").value_or(UINT64_MAX);
  const std::uint64_t page_rows = query.contains("flat") ? 250 : 1000;
  query["limit"] = std::to_string(std::min(most, page_rows));
  if (most > 0)
    session.ledger().read_pages("/v1/" + listed, query, [&](const Json& page) {
      for (const Json& row : page[listed].items())
        session.wants_json() ? rows.push_back(row) : print(row);
      matching = page["count"].count();
      printed += page[listed].items().size();
      query["limit"] = std::to_string(std::min<std::uint64_t>(most - printed, page_rows));
      return printed < most;
    });
  if (printed == 0 && most > 0 && !session.wants_json()) remark("Nothing matches.");
  if (printed > 1 && !session.wants_json() && query["order"] == "value" && !query.contains("flat"))
    remark("Only runs of one group are comparable, and a suite's value is for all its cases.");
  if (matching > printed && !session.wants_json())
    remark(fmt::format("These are the first {} of {} matches.", printed, matching));
  return finish_reading(session, std::move(rows));
}

int print_table_of_runs(Session& session, Parameters query) {
  constexpr std::size_t mapped_while_listing = 16 * limits::mib;
  const bool is_csv = session.arguments.choice("--format", {"csv", "jsonl"}) == "csv";
  if (session.wants_json() || query.contains("signer") || query.contains("organization") ||
      (query.contains("kind") && !query["kind"].ends_with("Run")))
    throw bad_usage(
        "--format lists runs, so it goes with neither --json nor a list of anything else");
  session.require_reliable();
  std::optional<ResidentLimit> limit;
  if (!session.ledger().location().is_remote())
    limit.emplace(session.ledger().ledger().index(), mapped_while_listing);
  query["flat"] = "true";
  if (is_csv) print_csv_headings();
  return print_list(session, "runs", query, is_csv ? print_csv_row : print_json_line);
}

int list(Session& session) {
  Parameters query = filters_in(session);
  if (session.arguments.has("--format")) return print_table_of_runs(session, query);
  if (query.contains("signer")) return print_list(session, "statements", query, print_listed);
  if (query.contains("organization"))
    return print_list(session, "statements", query, print_row_with_signer);
  query["rank"] = "true";
  // The search index counts each operation's runs.
  if (session.arguments.text("--kind") == name_of(Kind::operation)) query.emplace("order", "best");
  return print_list(session, query.contains("kind") ? "records" : "runs", query, print_listed);
}

void print_note_row(const Json& row) {
  const std::string about = row["reason"].text_or(row["type"].text());
  say("{:>7}  {:<9}  {}  {}  {}{}", row["index"].count(), row["state"].text(),
      row["at"].text().substr(0, 10), row["run"].text().substr(0, 23), row["event"].text(),
      about.empty() ? "" : fmt::format(" ({}): {}", about, row["note"].text()));
  if (row.has("ruling"))
    say("{:>7}  a maintainer {} it: {}", "", row["ruling"].text(), row["rulingReason"].text());
}

int list_all_notes(Session& session) {
  Parameters query;
  if (session.arguments.has("--open")) query["open"] = "true";
  return print_list(session, "notes", query, print_note_row);
}

// An option is given once for each REF. A unit or digits that are given once are for all.
MacroStyle macro_style(const Arguments& arguments, std::size_t index) {
  const auto value_of = [&](const std::string& option) {
    const std::vector<std::string> given = arguments.list(option);
    if (!given.empty() && arguments.text("--format") != "latex")
      throw bad_usage("{} needs --format latex", option);
    if (given.size() > (option == "--name" ? 0 : 1) && given.size() != arguments.list("REF").size())
      throw bad_usage("give {} once for each REF", option);
    return given.empty() ? "" : given[given.size() == 1 ? 0 : index];
  };
  MacroStyle style{value_of("--name"), value_of("--unit")};
  const bool is_name =
      !style.name.empty() && !style.name.starts_with("end") &&
      std::ranges::all_of(style.name, [](char c) { return is_lower(c) || is_upper(c); });
  if (arguments.has("--name") &&
      (!is_name || std::ranges::count(arguments.list("--name"), style.name) > 1))
    throw bad_usage(
        "--name {} will not do: LaTeX needs distinct names of letters only, none starting with "
        "\"end\"",
        excerpt(style.name));
  if (arguments.has("--digits"))
    style.digits = std::min<std::uint64_t>(parse_decimal(value_of("--digits")).value_or(0), 99);
  if (style.digits && (style.digits < 1 || style.digits > 15))
    throw bad_usage("--digits is from 1 to 15");
  return style;
}

// Returns one for each record, however often it is named.
std::vector<CitationWriter> citations_named(Session& session) {
  std::vector<CitationWriter> citations;
  std::optional<RecordLinks> links;
  std::set<Digest> cited;
  std::size_t index = 0;
  for (const std::string& ref : session.arguments.list("REF")) {
    const MacroStyle style = macro_style(session.arguments, index++);
    const RecordVerdict verdict = session.show(session.ref_named(ref), {.notes = true});
    const Present& record = verdict.require_present();
    if (!cited.insert(record.digest).second && style.name.empty()) continue;
    if (!links) links = links_into(session, verdict.as_of);
    citations.emplace_back(verdict.require_present(), *links, now(), style);
    if (!record.lifecycle.active())
      remark(fmt::format("warning: {} is {}", ref, name_of(record.lifecycle.state())));
    for (const Doubt& doubt : doubts_about(record))
      remark(fmt::format("warning: {} is in doubt: {}", ref, doubt.str()));
  }
  return citations;
}

void require_distinct_keys(const std::vector<CitationWriter>& citations) {
  std::set<std::string_view> keys;
  for (const CitationWriter& citation : citations) {
    if (!keys.insert(citation.key()).second)
      throw bad_usage("two of these records have the key {}; cite them apart, and rename one",
                      citation.key());
  }
}

int cite(Session& session) {
  const std::map<std::string, std::string (CitationWriter::*)() const> text_forms{
      {"text", &CitationWriter::text},
      {"bibtex", &CitationWriter::bibtex},
      {"latex", &CitationWriter::latex}};
  const std::string format =
      session.wants_json() && !session.arguments.has("--format")
          ? "csl"
          : session.arguments.choice("--format", {"text", "bibtex", "csl", "latex"});
  const std::vector<CitationWriter> citations = citations_named(session);
  heed_alarm(session);
  if (format != "text" && !session.arguments.has("--name")) require_distinct_keys(citations);
  if (format == "csl") {
    PlainJson items = PlainJson::array();
    for (const CitationWriter& citation : citations) items.push_back(citation.csl().front());
    print_json(items);
    return 0;
  }
  std::vector<std::string> texts;
  std::ranges::transform(citations, std::back_inserter(texts), text_forms.at(format));
  if (!session.wants_json()) print_lines(join(texts, "\n"));
  return session.finish(join(texts, "\n"));
}

}  // namespace

Commands reader_commands() {
  return {
      {"digest",
       "Print the digest of each manifest in some files",
       "kledger digest run.yaml pasted-page.txt",
       {{"FILE", nullptr,
         "JSON, JSON Lines, YAML, a pasted run page or a catalog export; - is standard input",
         Count::at_least_one}},
       digest},
      {"show",
       "Show what the ledger says of a record",
       "kledger show sha256:9c85ed255343 --at 2026-09-01",
       {ref_argument,
        {"--at", "SIZE|DATE", "As it was at an earlier size, or at the end of a day in UTC"}},
       heeding_alarm<show>},
      {"list",
       "List runs, other records, or the statements of a key or a lab",
       "kledger list --needs-rerun --hardware B200",
       {{"--kind", "KIND", "Records of this kind, rather than runs"},
        {"--evidence", "LEVEL", "reported, reproducible, verified or replicated"},
        {"--lifecycle", "STATE", "active, retracted, superseded or erased"},
        {"--status", "STATUS", "Such as passed"},
        {"--hardware", "PRODUCT", "A product, or whole words of one"},
        {"--source", "WORDS", "Words of the source's name"},
        {"--operation", "NAME|REF", "Of this operation"},
        {"--search", "WORDS",
         "Words of the title, operation, project, hardware, model, system, source or external id, "
         "and axes such as m=128; the best match comes first"},
        {"--sort", "ORDER", "value for the fastest first, best for the best match, or log"},
        {"--needs-rerun", nullptr, "Passed, active runs for which no rerun counts yet"},
        {"--has-source", nullptr, "Runs whose source the ledger holds"},
        {"--names-source", nullptr,
         "Runs whose implementation names its source, which may be elsewhere"},
        {"--format", "FORMAT", "csv or jsonl: every run as one flat row, with times in ns"},
        {"--signer", "KEY", "The statements of this fingerprint or .pub file"},
        {"--organization", "NAME",
         "The statements of all its keys, and the policies that change those"},
        {"--limit", "N", "At most this many"}},
       list},
      {"notes",
       "List the attestations and reports on all runs, open reports first",
       "kledger notes --open",
       {{"--open", nullptr, "Only the reports that await a maintainer"},
        {"--limit", "N", "At most this many"}},
       list_all_notes},
      {"cite",
       "Print citations that `verify` can check",
       "kledger cite sha256:9c85ed255343 --format bibtex",
       {{"REF", nullptr, ref_argument.help, Count::at_least_one},
        {"--format", "FORMAT",
         "text (the default), bibtex, csl, or latex for macros of the values"},
        {"--name", "NAME", "Start the macros' names so, as in \\NAMEValue; give one for each REF",
         Count::any},
        {"--unit", "UNIT", "Give the macros' times in ns, us, ms or s", Count::any},
        {"--digits", "N", "Give the macros' values to N significant digits", Count::any}},
       heeding_alarm<cite>},
  };
}

}  // namespace kledger
