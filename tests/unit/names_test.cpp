#include "ledger/base/text.hpp"
#include "ledger/manifest/hardware.hpp"
#include "tests/support/cited_runs.hpp"
#include "tests/support/test.hpp"
#include "verifier/verdict/board_entry.hpp"

namespace kledger::test {

TEST_CASE("A citation is found however it was typeset", "[unit]") {
  CitedRuns runs;
  for (const char* citation : {
           "causal_conv · submission 101, c. 12.6 µs (median). Reported by X. KernelIndex run "
           "<B.id>, <B.digest>. <B>. Accessed 2026-09-01.",
           "12.6 μs (median). Reported by X. KernelIndex run <B.id>, <B.head>\n<B.tail>. "
           "https://kernelindex.com/\nruns/<B.id>.",
           "12.6 μs (median). KernelIndex\nrun 01a0352b-00007000-8000-\n000000000001, "
           "<B.head>-\r\n   <B.tail>. <B>",
           "12.6~$\\mu$s (median). KernelIndex run \\texttt{<B.id>}, \\texttt{<B.head>\\allowbreak "
           "<B.tail>}. \\url{<B>}",
           "\\SI{12.6}{\\micro\\second} (median), KernelIndex run <B.id>, <B.head>%\n<B.tail> "
           "\\href{<B>}{<B.id>}",
           "<li>12.6&nbsp;&micro;s (median). KernelIndex run <B.id>, "
           "<code><B.head><wbr><B.tail></code>. <a href=\"<B>\"><B></a></li>",
           "> **12.6 µs** (median). KernelIndex run `<B.id>`, <B.head>\n> <B.tail>. [<B>](<B>)",
           "@misc{k, url = {<B>},\n note = {KernelIndex run <B.id>, <B.digest>; 12.6 \\textmu{}s "
           "(median)}}",
       }) {
    INFO(citation);
    const auto rows = runs.check(std::string("Intro.\n\n") + citation);
    REQUIRE(rows.size() == 1);
    CHECK(rows[0].cited == runs.digest_of_run('B').str());
    CHECK(rows[0].where.line >= 3);
    CHECK(rows[0].where.line <= 4);
    CHECK(runs.claims_in(citation) == "B value confirmed");
    CHECK(runs.claims_in(replace_all(citation, "12.6", "16.2")) == "B value contradicted");
  }
}

TEST_CASE("A static copy's link is read, however its # is written", "[unit]") {
  CitedRuns runs;
  const Digest run = runs.digest_of_run('B');
  const std::string id = runs.expand("<B.id>");
  for (const char* page : {"index.html#", "kledger.html#", "#", "index.html\\#", "index.html%23"}) {
    for (const std::string& name : {run.str(), run.hex(), run.hex().substr(0, 12), id}) {
      const std::string link = fmt::format("https://example.org/runs/a-1/{}{}", page, name);
      INFO(link);
      CHECK(Ref::parse(link) == Ref::parse(name));
      for (const std::string& cited : {'(' + link + ')', "(\\url{" + link + "})"})
        CHECK(runs.claims_in("It takes 12.6 µs " + cited + '.') == "B value confirmed");
    }
  }
  const std::string link = "https://example.org/index.html#" + run.str();
  for (std::size_t at = 1; at < link.size(); ++at) {
    INFO(at);
    CHECK(runs.check("See " + link.substr(0, at) + '\n' + link.substr(at) + '.').size() == 1);
  }
  const Digest other = runs.digest_of_run('A');
  for (const std::string& first : {run.str(), run.hex().substr(0, 12), id}) {
    for (const std::string& second :
         {other.str(), other.hex().substr(0, 12), runs.expand("<A.id>")}) {
      const std::string both =
          fmt::format("See https://example.org/index.html#{},{}.", first, second);
      INFO(both);
      CHECK(runs.check(both).size() == 2);
      CHECK(runs.claims_in(both).empty());
    }
  }
  for (const char* anchor : {"index.html#faq", "index.html#2024", "api.html#deadbeef0123"})
    CHECK(runs.check(fmt::format("See https://example.org/{}.", anchor)).empty());
}

TEST_CASE("A link is found wherever a line breaks it", "[unit]") {
  CitedRuns runs;
  const std::string url = runs.expand("<B>");
  for (std::size_t at = 1; at < url.size(); ++at) {
    INFO(at);
    const auto rows = runs.check("See " + url.substr(0, at) + '\n' + url.substr(at) + '.');
    REQUIRE(rows.size() == 1);
    CHECK(rows[0].status == CitationStatus::good);
  }
}

TEST_CASE("A link is found behind a mail gateway, in JSON, and in KernelIndex's other addresses",
          "[unit]") {
  CitedRuns runs;
  for (const char* link : {
           "https://eur01.safelinks.protection.outlook.com/"
           "?url=https%3A%2F%2Fkernelindex.com%2Fruns%2F<B.id>&data=05%7C02%7C&reserved=0",
           "https://urldefense.proofpoint.com/v2/"
           "url?u=https-3A__kernelindex.com_runs_01a0352b-2D0000-2D7000-2D8000-2D000000000001&d="
           "DwMFaQ",
           "https://urldefense.com/v3/__<B>__;!!AbC$",
           "https://www.google.com/"
           "url?q=https%253A%252F%252Fkernelindex.com%252Fruns%252F<B.id>&sa=D",
           R"(https:\/\/kernelindex.com\/runs\/<B.id>)",
           "https://kernelindex.com/api/v1/runs/<B.id>",
           "HTTPS://WWW.KERNELINDEX.COM/RUNS/<B.id>/?tab=1",
           "run ID <B.id>",
           "<B.id>",
       }) {
    INFO(link);
    CHECK(runs.claims_in(fmt::format("It takes 16.2 µs ({}).", link)) == "B value contradicted");
  }
  CHECK(runs.check("https://kernelindex.com/compare?run=<A.id>&run=<B.id>").size() == 2);
}

TEST_CASE("What looks like a citation and cannot be checked still gets a row", "[unit]") {
  CitedRuns runs;
  for (const char* text :
       {"See KernelIndex run 01a0352b.",
        "https://kernelindex.com/runs/01a0352b-0000-7000-8000-0000",
        "https://kernelindex.com/badges/implementations/fictional.svg",
        "KernelIndex run <B.head>O0000000000", "KernelIndex run <B.head>\n0000000000"}) {
    INFO(text);
    CHECK(runs.claims_in(text) == "could not check");
  }
}

TEST_CASE("A digest or UUID counts against a paper only if it is said to be KernelIndex's",
          "[unit]") {
  CitedRuns runs;
  const auto status = [&](const char* text) {
    return runs.claims_in(replace_all(text, "OTHER", Digest::of("other").str()), "paper.md");
  };
  CHECK(status("KernelIndex run OTHER.") == "not in this ledger");
  CHECK(status("KernelIndex runs:\n\n| n | run |\n|---|---|\n| 1 | OTHER |\n\nAlso OTHER.") ==
        "not in this ledger, ignored");
  CHECK(status("KernelIndex runs:\n\n- OTHER\n- OTHER") ==
        "not in this ledger, not in this ledger");
  CHECK(status("We rerun <A> with weights OTHER.") == "ignored");
  CHECK(status("Like KernelIndex, we use pytorch@OTHER.") == "ignored");
  CHECK(status("See https://example.org/#3f2504e0-4f89-41d3-9a0c-0305e82c3301.") == "ignored");
  CHECK(status("See https://example.org/docs/index.html#a3f2504e04f8941d39a0c0305e82c3301.") ==
        "ignored");
  CHECK(status("See https://example.org/index.html#OTHER.") == "not in this ledger");
  CHECK(status("Tracked as run 3f2504e0-4f89-41d3-9a0c-0305e82c3301.") == "ignored");
}

TEST_CASE("The names in one citation must be of one record", "[unit]") {
  CitedRuns runs;
  CHECK(runs.claims_in("KernelIndex run <A.id>, <B.digest>.") == "B name contradicted");
  CHECK(runs.claims_in("KernelIndex run <A.id>, <B.head>.") == "A name contradicted");
  CHECK(runs.claims_in("https://kernelindex.com/serving-runs/<A.id>") == "A name contradicted");
  CHECK(runs.claims_in("KernelIndex run <A.id>, <A.head>\nAccessed today.").empty());
  CHECK(runs.claims_in("<A.digest>\n<B>").empty());
  CHECK(runs.claims_in("[1] Runs <A.id> and <B.id>: <A>, <B>").empty());
}

TEST_CASE("A reference is a digest, a prefix, an id or a permalink", "[unit]") {
  CHECK(Ref::parse(" SHA256:9C85ED255343FA… ").str() == "sha256:9c85ed255343fa");
  CHECK(Ref::parse("https://kernelindex.com/serving-runs/" + id(1) + "/?x#y").str() == id(1));
  CHECK(Ref::parse(target().hex()).form() == Ref::Form::digest);
  CHECK(code_of([] { Ref::parse("9c85ed25534"); }) == "BAD_REF");
}

TEST_CASE("MLPerf's results link names an entry, unless it is in another link's query", "[unit]") {
  const std::string link =
      "https://github.com/mlcommons/inference_results_v5.1/tree/main/closed/AMD/results/8xMI300X";
  CHECK(BoardEntry::read(link + "/?tab=readme").value().id == "v5.1/closed/amd/8xmi300x");
  CHECK_FALSE(BoardEntry::read("https://example.invalid/url?q=" + link).has_value());
}

TEST_CASE("Two names are one GPU in either order", "[unit]") {
  CHECK(is_one_gpu("H100", "NVIDIA H100"));
  CHECK(is_one_gpu("NVIDIA H100", "H100"));
  CHECK_FALSE(is_one_gpu("NVIDIA B200", "NVIDIA GB200"));
  CHECK_FALSE(is_one_gpu("", ""));
}

}  // namespace kledger::test
