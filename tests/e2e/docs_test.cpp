#include "tests/support/sandbox.hpp"
#include "tests/support/test.hpp"
#include "verifier/cli/command.hpp"

namespace kledger::test {

TEST_CASE("The commands in each guide work", "[e2e]") {
  const std::string guide =
      GENERATE(as<std::string>(), "auditor", "submitter", "rerun-worker", "worker", "mirror",
               "operations", "scheduled", "maintainer", "static");
  const Sandbox box;
  copy(source_path("tests/data/samples"), ".");
  box.ok({"init", "L", "--origin", origin});
  box.ok({"import", "five-real-runs.jsonl", "fictional-run.yaml"});
  const std::string text = read_file(source_path("docs/" + guide + ".md"));
  std::string script = fmt::format("export KLEDGER_TRUST=L/trust PATH={}:$PATH\n",
                                   Path(KLEDGER_PROGRAM).parent_path().string());
  if (guide == "operations") script += "unset KLEDGER_TRUST\n";
  bool inside = false;
  for (const std::string_view line : split(text, '\n')) {
    if (inside && line != "```") script.append(line).append("\n");
    inside = line == "```sh" || (inside && line != "```");
  }
  REQUIRE(contains(script, "kledger "));
  CHECK_NOTHROW(box.tool({"sh", "-ec", script}));
}

TEST_CASE("Every command's help has an example", "[e2e]") {
  const Sandbox box;
  for (const CommandSpec& command : all_commands()) {
    Words asking;
    for (const std::string_view word : words(command.name)) asking.emplace_back(word);
    asking.emplace_back("--help");
    const std::string help = box(asking).output;
    CHECK(contains(help.substr(help.rfind("Example:")), std::string("kledger ") + command.name));
  }
  CHECK(box({"--version"}).output.starts_with("kledger "));
  CHECK(box({"attest"}).outcome() == "2 USAGE");
  CHECK(box({"show", "--json", "01a0352b"}).json()["code"] == "BAD_REF");
}

}  // namespace kledger::test
