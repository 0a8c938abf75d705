#include "ledger/base/text.hpp"
#include "tests/support/test.hpp"
#include "tests/support/workspace.hpp"
#include "verifier/cli/command.hpp"

namespace kledger::test {

TEST_CASE("Every command's help has an example", "[e2e]") {
  const Workspace box;
  for (const CommandSpec& command : all_commands()) {
    Words asking;
    for (const std::string_view word : words(command.name)) asking.emplace_back(word);
    asking.emplace_back("--help");
    const std::string help = box(asking).output;
    CHECK(contains(help.substr(help.rfind("Example:")), std::string("kledger ") + command.name));
  }
}

TEST_CASE("The word help, and --version, work as people expect", "[e2e]") {
  const Workspace box;
  CHECK(box({"help", "verify"}).output == box({"verify", "--help"}).output);
  CHECK(box({"--version"}).output.starts_with("kledger "));
}

TEST_CASE("A mistake on the command line is named", "[e2e]") {
  const Workspace box;
  CHECK(box({"check", "paper.tex"}).says("there is no command \"check\""));
  CHECK(box({"attest"}).outcome() == "2 USAGE");
  CHECK(box({"show", "--json", "01a0352b"}).json()["code"] == "BAD_REF");
}

TEST_CASE("An output never replaces a key, the trust file or a paper", "[e2e]") {
  const Workspace box;
  box.init();
  const std::string precious = GENERATE("L/private/maintainer.key", "trust", "paper.tex");
  file("paper.tex", "A fictional paper");
  const std::string before = read_file(precious);
  const auto write_with = [&](const char* command, const char* option) {
    return box({command, target().str(), "--trust", "trust", option, precious}).outcome();
  };
  CHECK(write_with("prove", "-o") == "2 USAGE");
  CHECK(write_with("verify", "--save-proofs") == "2 USAGE");
  CHECK(read_file(precious) == before);
}

TEST_CASE("An empty name for an output sends nothing", "[e2e]") {
  const Workspace box;
  box.init();
  const std::uint64_t size = box.size();
  CHECK(box({"retract", target().str(), "--reason", "Fictional", "-o", ""}).outcome() == "2 USAGE");
  CHECK(box({"import", "--artifact", file("log", "Fictional"), "-o", ""}).outcome() == "2 USAGE");
  CHECK(box.size() == size);
}

TEST_CASE("A proof on standard output has nothing after it", "[e2e]") {
  const Workspace box;
  box.init();
  CHECK(box({"prove", target().str(), "-o", "/dev/stdout"}).output ==
        box({"prove", target().str()}).output);
}

TEST_CASE("An option that would do nothing is refused", "[e2e]") {
  const Workspace box;
  box.init();
  for (const Words& words :
       {Words{"verify", target().str(), "--since", ""},
        Words{"verify", target().str(), "--since", "2026-13-01"},
        Words{"mirror", "L", "M", "--trust", "trust", "--interval", "1s"},
        Words{"serve", "--listen", "127.0.0.1:0", "--witness-name", "example.org/witness"},
        Words{"import", "--artifact", "trust", "--dry-run", "-o", "signed"}}) {
    CAPTURE(words);
    CHECK(box(words).outcome() == "2 USAGE");
  }
}

TEST_CASE("A reader that has gone is no error, and a full disk is", "[e2e]") {
  const Workspace box;
  std::vector<Json> runs;
  for (int i = 1; i <= 200; ++i) runs.push_back(run(i));
  box.init(runs);
  const auto list_into = [&](const std::string& sink) {
    return box.tool({"bash", "-c",
                     "exec 3> >(:); wait $!; \"$0\" list --ledger L 2>&1 >" + sink + "; echo $?",
                     KLEDGER_PROGRAM});
  };
  CHECK(list_into("&3") == "0\n");
  CHECK(contains(list_into("/dev/full"), "[DISK_FULL]\n3"));
}

}  // namespace kledger::test
