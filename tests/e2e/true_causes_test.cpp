// Mistakes whose first symptom points somewhere else. Each message must name the cause.

#include "ledger/base/text.hpp"
#include "tests/support/test.hpp"
#include "tests/support/workspace.hpp"

namespace kledger::test {
namespace {

void check_blames(const Ran& ran, const std::string& cause) {
  CAPTURE(cause, ran.errors);
  CHECK(ran.exit_code != 0);
  CHECK(ran.says(cause));
}

}  // namespace

TEST_CASE("A mistake in a policy file is named by its place in that file", "[e2e]") {
  const Workspace box;
  box.init({});
  const std::string good = key("runner").public_key().str();
  const auto keys = [&](const std::string& second_key, const char* role) {
    return fmt::format(R"({{"keys": [{{"name": "a", "key": "{}", "roles": ["maintainer"]}},
                                     {{"name": "b", "key": "{}", "roles": ["{}"]}}]}})",
                       key("other").public_key().str(), second_key, role);
  };
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {keys(good, "boss"), "p.json:2: $.keys[1].roles[0]: "},
      {keys("nonsense", "publisher"), "p.json:2: $.keys[1].key: \"nonsense\" is not"},
      {R"({"policy": )" + keys(good, "boss") + "}", "p.json:2: $.policy.keys[1].roles[0]: "},
      {keys(good, "runner"), "the runner \"b\" needs an organization"},
      {R"({"keys": [{"name": "a"}]})", "p.json:1: $.keys[0].key: "},
      {R"({"keys": {"name": "a"}})", "p.json:1: $.keys: "},
      {"{\n\"tolerence\": 1}", "p.json:2: $.tolerence: unknown field"},
      {R"({"threshold": 5})", "a threshold of 5 needs"},
      {R"({"keys": [{"name": "a", "role": []}]})", "$.keys[0].role: unknown field"},
      {"[1]", "p.json:1: $: expected an object"}};
  for (const auto& [text, cause] : mistakes) {
    file("p.json", text);
    for (const Ran& ran : {box({"init", "N", "--origin", origin, "--policy", "p.json"}),
                           box({"policy", "apply", "p.json"})}) {
      check_blames(ran, cause);
      check_blames(ran, "kledger: p.json:");
    }
  }
  CHECK(box({"init", "N", "--origin", origin, "--policy", file("p.json", R"({"format": 9})")})
            .outcome() == "3 UPGRADE_NEEDED");
}

TEST_CASE("A mistyped file is never taken for text, though its name has a space", "[e2e]") {
  const Workspace box;
  box.init({protocol()});
  const std::string paper = file("good.md", "See " + digest(protocol()).str() + ".\n");
  box.ok({"verify", paper});
  for (const char* missing : {"My appendix.tex", "MY APPENDIX.PDF", "my appendices"})
    check_blames(box({"verify", paper, missing}), fmt::format("cannot open {}", missing));
  check_blames(box({"verify", "my paper.tex"}), "cannot open my paper.tex");
  box.ok({"verify", "See " + digest(protocol()).str() + " in table.a"});
}

TEST_CASE("An address is neither a folder nor an origin", "[e2e]") {
  const Workspace box;
  box.init({});
  check_blames(box({"mirror", "L", "http://127.0.0.1:1", "--trust", "L/trust"}), "DIR is a folder");
  check_blames(box({"export", "https://example.org/copy"}), "DIR is a folder");
  check_blames(box({"init", "N", "--origin", "https://example.org/n"}), "with no https://");
  CHECK(!is_present("http:"));
}

TEST_CASE("A first mirror that failed can be tried again in its folder", "[e2e]") {
  const Workspace box;
  box.init({});
  box.ok({"init", "N", "--origin", "example.org/other"});
  check_blames(box({"mirror", "nowhere", "M", "--trust", "N/trust"}), "no file or folder nowhere");
  check_blames(box({"mirror", "L", "M", "--trust", "N/trust"}), "UNTRUSTED_CHECKPOINT");
  box.ok({"mirror", "L", "M", "--trust", "L/trust"});
  check_blames(box({"mirror", "N", "M", "--trust", "N/trust"}), "WRONG_GENESIS");
}

TEST_CASE("A static copy that is kept in git is not accused of withholding content", "[e2e]") {
  const Workspace box;
  box.init({protocol()});
  box.ok({"import", "--artifact", file("log.txt", "A fictional log")});
  box.ok({"export", "site", "--proofs"});
  REQUIRE(
      kledger::run(
          Command{
              .arguments = {"sh", "-c",
                            "cd site && git init -qb main && git add -A && git -c user.name=a -c "
                            "user.email=a@example.org commit -qm copy && git clone -q --bare . "
                            "../site.git"}})
          .succeeded());
  box.ok({"mirror", "site", "M", "--trust", "L/trust"});
  check_blames(box({"mirror", "site.git", "N", "--trust", "L/trust"}), "keeps a static copy");
}

TEST_CASE("A comma at the end of a list or object is named", "[e2e]") {
  const Workspace box;
  box.init({});
  check_blames(box({"import", file("c.json", "[{},\n]")}), ":2: $[1]: a comma before this ]");
  file("L/settings.json", R"({"witnessTimeoutMs": 5, })");
  check_blames(box({"heartbeat"}), "a comma before this }");
}

TEST_CASE("A comment in JSON is named as one", "[e2e]") {
  const Workspace box;
  box.init({});
  const std::string value(trim(json_lines({protocol()})));
  const std::vector<std::pair<std::string, int>> commented{
      {"// a note\n" + value, 1},           {"\n/* a\nnote */ " + value, 2},
      {"[\n// a note\n" + value + "]", 2},  {"{\n# a note\n" + value.substr(1), 2},
      {value + "\n// a note\n" + value, 2}, {"# a note\n" + value + '\n' + value, 1}};
  for (const auto& [text, line] : commented) {
    const Ran ran = box({"import", file("c.json", text)});
    check_blames(ran, fmt::format("c.json:{}: ", line));
    check_blames(ran, "a comment, which JSON does not allow");
  }
  CHECK(box({"import", file("c.yaml", "# This is YAML.\n" + value)}).outcome() == "0");
}

TEST_CASE("A file that is no text is named for what it is", "[e2e]") {
  const Workspace box;
  box.init();
  box.tool({"git", "--git-dir=L/ledger.git", "bundle", "create", "--quiet", "L.bundle", "--all"});
  box.tool({"tar", "-czf", "L.tgz", "L/ledger.git"});
  for (const Words& words : {Words{"import", "L.bundle"},
                             {"verify", "L.bundle"},
                             {"show", target().str(), "--ledger", "L.bundle"}})
    check_blames(box(words), "L.bundle is a git bundle; `kledger mirror`");
  check_blames(box({"audit", "--ledger", "L.bundle", "--trust", "trust"}), "must be cloned");
  check_blames(box({"import", "L.tgz"}), "L.tgz is a zip or tar archive");
  check_blames(box({"mirror", "L.tgz", "M", "--trust", "trust"}), "unpack it");
  check_blames(box({"import", file("runs.xz", "\3757zXZ")}), "runs.xz is compressed in a way");
  CHECK(box({"import", file("runs.yaml", "PACK: text")}).outcome() == "1 NOT_A_MANIFEST");

  // The advice works.
  CHECK(box.ok({"mirror", "L.bundle", "M", "--trust", "trust"})["size"] == box.size());
  box.tool({"git", "clone", "--quiet", "--mirror", "L.bundle", "clone"});
  CHECK(box.ok({"audit", "--ledger", "clone", "--trust", "trust"})["size"] == box.size());
}

TEST_CASE("A backup that dropped the empty folders opens", "[e2e]") {
  const Workspace box;
  box.init();
  box.ok({"mirror", "L", "M", "--trust", "trust"});
  box.tool({"git", "clone", "--quiet", "L/ledger.git", "clone"});
  for (const Words& words : {Words{"audit"},
                             {"audit", "--ledger", "clone", "--trust", "trust"},
                             {"heartbeat"},
                             {"mirror", "L", "M"},
                             {"mirror", "L/ledger.git", "from-bare", "--trust", "trust"},
                             {"mirror", "clone", "from-clone", "--trust", "trust"}}) {
    for (const char* repository : {"L/ledger.git", "M/ledger.git", "clone/.git"}) {
      make_folders(Path(repository) / "refs");
      box.tool({"git", "--git-dir", repository, "pack-refs", "--all"});
    }
    remove(Path("clone/.git/refs/remotes/origin/HEAD"));
    box.tool({"find", "L", "M", "clone", "-type", "d", "-empty", "-delete"});
    REQUIRE(!is_present("L/ledger.git/refs"));
    CAPTURE(words);
    CHECK(box(words).outcome() == "0");
  }
}

TEST_CASE("A static copy in a SHA-256 repository is mirrored from its work tree", "[e2e]") {
  const Workspace box;
  box.init();
  box.ok({"export", "site"});
  remove(Path("site/.nojekyll"));
  box.tool({"git", "init", "--quiet", "-b", "main", "--object-format=sha256", "site"});
  box.tool({"git", "-C", "site", "add", "."});
  box.tool({"git", "-C", "site", "-c", "user.name=Fictional", "-c", "user.email=f@example.org",
            "commit", "--quiet", "-m", "Publish"});
  box.tool({"git", "clone", "--quiet", "--bare", "site", "site.git"});
  CHECK(box.ok({"mirror", "site", "M", "--trust", "trust"})["size"] == box.size());
  const std::string cause = "is a git repository with SHA-256 ids";
  check_blames(box({"mirror", "site.git", "N", "--trust", "trust"}), cause);
  check_blames(box({"audit", "--ledger", "site.git", "--trust", "trust"}), cause);
}

}  // namespace kledger::test
