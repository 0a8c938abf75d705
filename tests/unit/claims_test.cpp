// Fictional sentences and tables, and what each is taken to claim.

#include "ledger/base/text.hpp"
#include "ledger/system/files.hpp"
#include "tests/support/cited_runs.hpp"
#include "tests/support/test.hpp"
#include "verifier/citation/cite.hpp"

namespace kledger::test {
namespace {

using Readings = std::initializer_list<std::pair<const char*, const char*>>;

}  // namespace

TEST_CASE("Each passage of claims.txt gives its claims", "[unit]") {
  CitedRuns runs;
  const std::string file = read_file(Path(KLEDGER_SOURCE) / "tests/data/claims.txt");
  std::string text;
  for (std::string_view line : split(file, '\n')) {
    if (!consume(line, "=>")) {
      if (!line.starts_with("# ")) text.append(line) += '\n';
      continue;
    }
    INFO(trim(text));
    CHECK(
        runs.claims_in(
            std::exchange(text, "") +
                "\n[1] <A>\n\n[2] <B>\n\n[3] <C>\n\n[4] <D>\n\n[5] <E>\n\n[9] A fictional book.\n",
            "paper.md") == trim(line));
  }
}

TEST_CASE("A value is right within half a unit of its last digit, in any unit", "[unit]") {
  CitedRuns runs;
  const auto claim = [&](const char* value) {
    return runs.claims_in(fmt::format("It takes {} (<B>).", value));
  };
  for (const char* right :
       {"12.6 µs", "12.55 us (median)", "13 microseconds", "0.013 ms", "12,551 ns", "12 551 ns",
        "1.26e-5 s", "12,6 µs", "12.6 ± 0.3 µs", "12.6µs±0.03", "12.6 µS", "1.26×10^-5 s"}) {
    INFO(right);
    CHECK(claim(right) == "B value confirmed");
  }
  for (const char* wrong :
       {"12.4 µs", "12.7 µs", "12.6 ms", "12.60 us", "12.6 µs (mean)", "0 s", "16,2 µs"}) {
    INFO(wrong);
    CHECK(claim(wrong) == "B value contradicted");
  }
}

TEST_CASE("A results link that names no entry cannot be checked", "[unit]") {
  CHECK(
      CitedRuns().claims_in("https://github.com/mlcommons/inference_results_v5.1/tree/main/closed/"
                            "Lab/results/system/kernelbot") == "could not check");
}

TEST_CASE("A run whose product is blank is cited without one", "[unit]") {
  Present record = *CitedRuns().check("<A>").at(0).record();
  record.run->hardware = " ";
  CHECK(!contains(CitationWriter(record, {}, now()).bibtex(), ") on "));
}

TEST_CASE("A doubt names the value that was given to the run", "[unit]") {
  const auto rows = CitedRuns().check("Ours cuts the time from 16.2 µs (<B>) to 8.1 µs.");
  CHECK(rows.at(0).claims.at(0).quoted == "16.2 µs");
}

TEST_CASE("A caption gives a table its unit, and may say that a number is not the run's",
          "[unit]") {
  const auto claims = [](const char* caption, const char* headings, const char* row) {
    return CitedRuns().claims_in(
        fmt::format("Table 1: {}\n\n|{}|\n|-|-|-|\n|{}|\n\n[2] <B>\n", caption, headings, row),
        "paper.md");
  };
  const char* plain = "Latency (µs).";
  CHECK(claims(plain, "K|Year|Latency", "b [2]|2026|16.2 (1.1×)") == "B value contradicted");
  CHECK(claims(plain, "K|Year|Latency", "b [2]|2026|16.2†") == "B value doubtful");
  CHECK(claims(plain, "K|Batch|Latency", "b [2]|8|16.2") == "B value doubtful");
  CHECK(claims(plain, "K|Baseline|Ours", "b [2]|16.2|12.6") ==
        "B value doubtful, B value unrelated");
  CHECK(claims(plain, "K|Batch|Latency", "Fused (built on [2])|8|8.1") == "B value doubtful");
  CHECK(claims(plain, "Task|Ours|vs. b [2]", "conv|8.1|1.55") == "B speedup confirmed");
  CHECK(claims(plain, "Task|b [2]|Δ to [2]", "conv|12.6|4.5") ==
        "B value confirmed, B value unrelated");
  for (const char* caption :
       {"Time of our kernels.", "Time of the reference.", "Time for 10 calls."})
    CHECK(claims(caption, "K|Batch|Time (µs)", "b [2]|8|8.1") == "B value doubtful");
}

TEST_CASE("Pandoc's fenced list of references is read", "[unit]") {
  CHECK(CitedRuns().claims_in(
            "It takes 16.2 µs (Fictional Lab 2026).\n\n::: {#refs .references}\n"
            "::: {#ref-lab .csl-entry}\nFictional Lab. 2026. causal_`\\allowbreak{}`{=latex}conv · "
            "submission 101 · score.\n<<B>>.\n:::\n:::\n",
            "paper.md") == "B value contradicted");
}

TEST_CASE("Markers by author and year are resolved", "[unit]") {
  CitedRuns runs;
  const char* list =
      "\n\n# References\n\nFictional Lab. 2026a. <A>.\n\n———. 2026b. <B>.\n\nJ. Doe and R. Roe. "
      "Fictional. <C>, 2025.\n";
  for (const auto& [text, claims] :
       Readings{{"It takes 16.2 µs (Fictional Lab 2026b).", "B value contradicted"},
                {"Fictional Lab (2026a) reports 10.0 µs.", "A value confirmed"},
                {"They take 10.0 µs and 12.6 µs (Fictional Lab, 2026a,b).",
                 "A value confirmed, B value confirmed"},
                {"It takes 9 µs [Doe and Roe, 2025].", "C value contradicted"},
                {"It takes 9 µs (Doe et al., 2025).", "C value contradicted"}}) {
    INFO(text);
    CHECK(runs.claims_in(std::string(text) + list, "paper.md") == claims);
  }
}

TEST_CASE("A cited key that no reference has gets a row", "[unit]") {
  CHECK(CitedRuns().claims_in(
            R"(\begin{document}See \cite{kernelindex-c0e4294aa9b8,book}.\end{document})",
            "paper.tex") == "could not check");
}

TEST_CASE("A title or an author that is not the record's is flagged", "[unit]") {
  CitedRuns runs;
  const auto claims = [&](const char* fields) {
    return runs.claims_in(fmt::format("@misc{{k, url = {{<B>}}, {}}}", fields), "refs.bib");
  };
  CHECK(claims("title = {causal\\_conv · submission 101 · score}, author = {{Fictional Lab}}")
            .empty());
  CHECK(claims("title = {A causal convolution}").empty());
  CHECK(claims("title = {causal\\_conv · submission 707 · score}") == "B title contradicted");
  CHECK(claims("title = {Paged attention}") == "B title doubtful");
  CHECK(claims("author = {{Elsewhere Institute}}") == "B author doubtful");
}

TEST_CASE("A row tells of reruns that disagree, upheld reports and unvetted disputes", "[unit]") {
  CitedRuns runs;
  const Digest& cited = runs.digest_of_run('A');
  runs.add(runs.next_policy([](Json& policy) {
    policy.find("keys")->push(member("lab", "runner")
                                  .set("organization", "L")
                                  .set("host", "l")
                                  .set("hardware", Json::Array(1, "NVIDIA B200")));
  }));
  runs.add(
      rerun(cited, with_evidence(run(30'000), "e"), "e", key("lab"), environment("NVIDIA B200")));
  const Submission report =
      note_on(cited, statement_type<Report>,
              Json::object({{"reason", "comparability"}, {"note", "Fictional"}}), key("a"));
  runs.add(report);
  runs.add(statement(statement_type<Moderation>, {cited, report.statement.digest},
                     Json::object({{"action", "uphold"}, {"reason", "Fictional"}}),
                     key("maintainer")));
  runs.add(note_on(cited, statement_type<Attestation>,
                   Json::object({{"type", "could_not_reproduce"}, {"note", "Fictional"}}),
                   key("b")));
  CHECK(runs.check("<A>").at(0).cautions ==
        std::vector<std::string>{"a maintainer upheld a report: comparability (Fictional)",
                                 "1 lab reran it, and 1 disagreed",
                                 "disputed by 1 note (unvetted: anyone can post one)"});
}

}  // namespace kledger::test
