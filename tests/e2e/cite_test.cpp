#include "ledger/base/text.hpp"
#include "tests/support/test.hpp"
#include "tests/support/workspace.hpp"

namespace kledger::test {
namespace {

// A ledger in which each of `runs` has an id, counted from 1.
struct CitedRuns : Workspace {
  explicit CitedRuns(const std::vector<Json>& runs = {run(12'600), run(200'000)}) {
    init({});
    std::vector<Json> pages;
    for (const Json& manifest : runs) {
      const Json names = Json::object({{"id", id(static_cast<int>(pages.size()) + 1)}});
      pages.push_back(Json::object({{"run", names}, {"manifest", manifest}}));
    }
    ok({"import", file("pages", json_lines(pages))});
  }

  [[nodiscard]] std::string cite(const std::string& format, int n = 1) const {
    return (*this)({"cite", id(n), "--format", format}).output;
  }
};

}  // namespace

TEST_CASE("Every form of citation says that a run is retracted or superseded", "[e2e]") {
  const CitedRuns box({run(100), run(200), run(300)});
  box.ok({"retract", id(1), "--reason", "Fictional"});
  box.ok({"supersede", id(2), id(3), "--reason", "Fictional"});
  for (const char* format : {"text", "bibtex", "csl", "latex"}) {
    CHECK(contains(box.cite(format, 1), "Retracted."));
    CHECK(contains(box.cite(format, 2), "Superseded."));
    CHECK(!contains(box.cite(format, 3), "Superseded."));
  }
}

TEST_CASE("Every form of citation says that a run failed", "[e2e]") {
  const CitedRuns box({with(run(100), "spec.status", "runtime_error"), run(200)});
  for (const char* format : {"text", "bibtex", "csl", "latex"}) {
    CHECK(contains(box.cite(format, 1), "Failed (runtime error)."));
    CHECK(!contains(box.cite(format, 2), "Failed"));
  }
}

TEST_CASE("Several records are cited in order, each once", "[e2e]") {
  const CitedRuns box;
  for (const char* format : {"text", "bibtex", "latex"}) {
    const Words command{"cite", id(2), id(1), digest(run(200'000)).str(), "--format", format};
    const std::string both = box.cite(format, 2) + '\n' + box.cite(format, 1);
    CHECK(box(command).output == both);
    CHECK(box.ok(command).text() == both);
  }
  CHECK(box.ok({"cite", id(2), id(1)}).items().size() == 2);
}

TEST_CASE("Nothing is cited if one of the records is absent", "[e2e]") {
  const Ran ran = CitedRuns()({"cite", id(1), id(9)});
  CHECK(ran.outcome() == "1 NOT_FOUND");
  CHECK(ran.output.empty());
}

TEST_CASE("A run that is recorded in a folder is told what its link needs", "[e2e]") {
  const Workspace box;
  box.init({});
  file("workload.yaml", R"(operation: Fictional sum
axes: {n: 8}
inputs: ["x fp32[n]"]
outputs: ["y fp32[n]"]
)");
  CHECK(box({"record", file("times.txt", "0.1\n0.2\n0.3\n"), "--unit", "ms", "--workload",
             "workload.yaml", "--title", "Fictional", "--source", file("sum.py", "pass\n"),
             "--hardware", "Fictional X1", "--architecture", "sm_90"})
            .says("That link needs `kledger serve`"));
}

TEST_CASE("Two records are never given one cite key", "[e2e]") {
  // Two fictional projects whose digests share their first 12 digits.
  std::vector<Json> twins;
  for (const char* name : {"29229509", "23758210"})
    twins.push_back(manifest("SoftwareProject", "twin", Json::object({{"name", name}})));
  const Workspace box;
  box.init(twins);
  const Ran ran =
      box({"cite", digest(twins[0]).str(), digest(twins[1]).str(), "--format", "latex"});
  CHECK(ran.exit_code == 2);
  CHECK(ran.says("have the key kernelindex-"));
}

TEST_CASE("A macro is named by its run's digest, in letters", "[e2e]") {
  const std::string hex = digest(run(12'600)).hex().substr(0, 12);
  std::string name = "\\newcommand{\\ki";
  for (const char digit : hex) name += is_digit(digit) ? "ghijklmnop"[digit - '0'] : digit;
  const std::string macros = CitedRuns().cite("latex");
  CHECK(contains(macros, name + "Key}{kernelindex-" + hex + "}\n"));
  CHECK(contains(macros, name + "Value}{12.6~µs}\n"));
  CHECK(contains(macros, name + "Hardware}{Fictional X1}\n"));
  CHECK(!contains(macros, "Score"));
}

TEST_CASE("BibTeX spells out the characters that pdflatex lacks", "[e2e]") {
  const CitedRuns box({with(run(100), "metadata.title", "Elán 南 🍪")});
  CHECK(contains(box.cite("bibtex"), "{{Elán [U+5357] [U+1F36A]}}"));
}

}  // namespace kledger::test
