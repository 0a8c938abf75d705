#include "tests/support/sandbox.hpp"
#include "tests/support/test.hpp"
#include "verifier/cli/command.hpp"

namespace kledger::test {

TEST_CASE("Every command's help has an example", "[e2e]") {
  const Sandbox box;
  for (const CommandSpec& command : all_commands()) {
    Words asking;
    for (const std::string_view word : words(command.name)) asking.emplace_back(word);
    asking.emplace_back("--help");
    const std::string help = box(asking).output;
    CHECK(contains(help.substr(help.rfind("Example:")), std::string("kledger ") + command.name));
  }
}

TEST_CASE("The word help, and --version, work as people expect", "[e2e]") {
  const Sandbox box;
  CHECK(box({"help", "verify"}).output == box({"verify", "--help"}).output);
  CHECK(box({"--version"}).output.starts_with("kledger "));
}

TEST_CASE("A mistake on the command line is named", "[e2e]") {
  const Sandbox box;
  CHECK(box({"check", "paper.tex"}).says("there is no command \"check\""));
  CHECK(box({"attest"}).outcome() == "2 USAGE");
  CHECK(box({"show", "--json", "01a0352b"}).json()["code"] == "BAD_REF");
}

}  // namespace kledger::test
