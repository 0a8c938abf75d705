#include <csignal>
#include <future>

#include "ledger/base/bytes.hpp"
#include "ledger/system/compression.hpp"
#include "tests/support/fake_server.hpp"
#include "tests/support/test.hpp"

namespace kledger::test {
namespace {

std::string latex_citing_target(const std::string& body) {
  return fmt::format(
      "\\documentclass{{article}}\\begin{{document}}{} KernelIndex {}\\end{{document}}", body,
      target().str());
}

FakeServer host_of(const Path& folder,
                   const std::function<void(const Request&, Response&)>& alter) {
  return FakeServer([folder, alter](const Request& request) {
    const auto bytes = read_file_if_any(folder / request.path.substr(1));
    Response response{bytes ? 200U : 404U, binary_type, bytes.value_or("Not here")};
    alter(request, response);
    return response;
  });
}

}  // namespace

TEST_CASE("A paper reads nothing outside its project", "[e2e]") {
  const Workspace box;
  box.init();
  make_folders("project/paper");
  file("diary.tex", "Dear diary");
  file("diary.bib", "@misc{k, note={Dear diary}}");
  std::filesystem::create_symlink("../../diary.tex", "project/paper/link.tex");
  std::filesystem::create_directory_symlink("../..", "project/paper/up");
  for (const std::string& reach :
       {"\\input{" + absolute(Path("diary.tex")).string() + '}',
        std::string("\\input{../../diary}"), std::string("\\include{link}"),
        std::string("\\import{up/}{diary}"), std::string("\\cite{k}\\bibliography{../../diary}")}) {
    file("project/paper/main.tex", latex_citing_target(reach));
    for (const char* named : {"project", "project/paper", "project/paper/main.tex"}) {
      for (const char* command : {"read", "verify"}) {
        const Ran ran = box({command, named, "--json"});
        CHECK(ran.outcome() == "3 OUTSIDE_PROJECT");
        CHECK(!ran.says("Dear"));
      }
    }
  }
  CHECK(box({"read", "project/paper/link.tex"}).outcome() == "3 OUTSIDE_PROJECT");
  file("project/shared.tex", "Shared words");
  file("project/paper/main.tex", latex_citing_target("\\input{../shared}"));
  CHECK(box({"read", "project/paper"}).outcome() == "3 OUTSIDE_PROJECT");
  CHECK(box({"read", "project"}).says("Shared words"));
}

TEST_CASE("A reference that names many runs costs no more for each marker", "[e2e][memory]") {
  const Workspace box;
  box.init();
  std::string paper;
  for (int n = 0; n < 20'000; ++n) paper += "It takes 5 ms [1].\n\n";
  paper += "References\n\n[1] KernelIndex.";
  for (int n = 0; n < 5000; ++n) paper += ' ' + Digest::of(std::to_string(n)).str();
  const Outcome limited = kledger::run(box.command(
      {"prlimit", "--data=300000000", KLEDGER_PROGRAM, "verify", file("paper.txt", paper)}));
  CHECK(contains(limited.output, "5000 not in this ledger"));
  CHECK(parse_json(Daemon(box).http().post("/v1/citations", paper).body)["code"] == "TOO_LARGE");
}

TEST_CASE("A folder with a paper is checked as a paper, whatever else it holds", "[e2e]") {
  const Workspace box;
  box.init();
  make_folders("paper/checkpoint");
  make_folders("paper/tile");
  CHECK(box({"verify", "paper"}).outcome() == "3 UNREADABLE");
  CHECK(box({"audit", "paper", "--trust", "trust"}).outcome() == "3 NOT_A_LEDGER");
  file("paper/paper.md",
       fmt::format("It takes [900 µs](https://kernelindex.com/runs/{}).", target().str()));
  CHECK(box({"verify", "paper"}).says("misquoted"));
  copy_folder("L/ledger.git", "paper/ledger.git");
  CHECK(box({"verify", "paper"}).says("misquoted"));
  box.ok({"export", "site", "--proofs"});
  file("site/README.md", "Our ledger.");
  CHECK(box.ok({"verify", "site"})["size"] == box.size());
}

TEST_CASE("A copy that is older than what a reader has seen gives no verdict", "[e2e]") {
  const Workspace box;
  box.init();
  box.ok({"mirror", "L", "M", "--trust", "trust"});
  box.ok({"export", "site"});
  box.ok({"prove", target().str(), "-o", "saved"});
  box.ok({"retract", target().str(), "--reason", "Fictional"});
  CHECK(box({"verify", target().str()}).exit_code == 4);
  for (const char* copy : {"M", "M/ledger.git", "site"}) {
    for (const char* command : {"verify", "show", "cite"})
      CHECK(box({command, target().str(), "--ledger", copy, "--trust", "trust"}).outcome() ==
            "3 TOO_OLD");
    CHECK(box({"audit", copy, "--trust", "trust"}).outcome() == "3 TOO_OLD");
  }
  CHECK(box({"verify", "saved"}).outcome() == "0");
}

TEST_CASE("A folder that conflicts with what a reader has seen gives no verdict", "[e2e]") {
  const Workspace box;
  box.init();
  copy_ledger("L", "fork");
  box.ok({"retract", target().str(), "--reason", "Fictional"});
  CHECK(box({"verify", target().str()}).exit_code == 4);
  for (int i = 0; i < 3; ++i) box.ok({"heartbeat", "--ledger", "fork"});
  for (Words command : {Words{"verify", target().str()}, Words{"show", target().str()},
                        Words{"cite", target().str()}, Words{"list"}, Words{"audit"}}) {
    command.insert(command.end(), {"--ledger", "fork"});
    const Ran ran = box(command);
    CAPTURE(command.front());
    CHECK(ran.exit_code == 1);
    CHECK(ran.says("FORK"));
  }
}

TEST_CASE("A rehearsal refuses a secret, and a revocation an index that voids nothing", "[e2e]") {
  const Workspace box;
  box.init();
  box.ok({"keygen", "my.key"});
  CHECK(box({"attest", target().str(), "--type", "reproduced", "--note=" + read_file("my.key"),
             "--key", "my.key", "--dry-run"})
            .outcome() == "1 HOLDS_SECRET");
  CHECK(box({"policy", "revoke-key", "my.key.pub", "--compromised-from", "9999"}).outcome() ==
        "2 USAGE");
}

TEST_CASE("A run in doubt fails a strict check, and is not confirmed as verified", "[e2e]") {
  const Workspace box;
  box.init();
  box.ok({"policy", "add-key", file("runner.pub", key("runner").public_key().str()), "--name",
          "runner", "--role", "runner", "--organization", "A", "--host", "a", "--hardware",
          "Fictional X1"});
  const auto add_rerun = [&](double ns) {
    const std::string samples = std::to_string(ns);
    box.ok({"submit", file("rerun", canonical(rerun(target(), with_evidence(run(ns), samples),
                                                    samples, key("runner"))
                                                  .json()))});
  };
  file("paper.md", fmt::format("The verified [run](https://kernelindex.com/runs/{}) takes 100 µs.",
                               target().str()));
  add_rerun(100'001);
  CHECK(box.ok({"verify", "paper.md", "--strict"})["summary"]["doubtful"] == 0);
  add_rerun(200'000);
  CHECK(box({"verify", "paper.md"}).exit_code == 3);
  box.ok({"prove", target().str(), "-o", "saved"});
  for (const std::string& subject :
       {target().str(), std::string("saved"), file("bare.md", "KernelIndex " + target().str())}) {
    CHECK(box({"verify", subject}).exit_code == 0);
    CHECK(box({"verify", subject, "--strict"}).exit_code == 1);
  }
}

TEST_CASE("An output replaces only a file of its own kind", "[e2e]") {
  const Workspace box;
  box.init();
  box.ok({"keygen", "key"});
  box.ok({"import", "--artifact", file("code", "fictional")});
  box.tool({"openssl", "pkey", "-in", "key", "-outform", "DER", "-out", "key.der"});
  const std::vector<Words> writers{
      {"prove", target().str(), "-o"},
      {"attest", target().str(), "--type", "reproduced", "--note", "n", "--key", "key", "-o"},
      {"job", "prepare", target().str(), "-o"},
      {"artifact", Digest::of("fictional").str(), "-o"}};
  Words precious{"L/trust", "key.der", file("paper.qmd", "# Mine"),
                 file("data.json", R"({"mine": 1})")};
  const auto write = [&](Words words, const std::string& name) {
    return words.push_back(name), box(words).outcome();
  };
  for (const Words& writer : writers) {
    for (const std::string& name : precious) {
      const std::string before = read_file(name);
      CHECK(write(writer, name) == "2 USAGE");
      CHECK(read_file(name) == before);
    }
    precious.push_back(file(writer.front() + ".out", ""));
    for (int time = 0; time < 2; ++time) CHECK(write(writer, precious.back()) == "0");
  }
  CHECK(write({"verify", target().str(), "--save-proofs"}, "paper.qmd") == "2 USAGE");
}

TEST_CASE("A hidden note stays hidden as of any earlier size", "[e2e]") {
  const Workspace box;
  box.init();
  const Submission note = attestation(target(), key("anyone"), "A home address");
  box.ok({"submit", file("note", as_sent(note))});
  const std::string then = std::to_string(box.size());
  REQUIRE(box({"show", target().str(), "--at", then}).says("A home address"));
  box.ok({"moderate", note.statement.digest.str(), "--action", "hide", "--reason", "Private"});
  const Daemon daemon(box);
  for (const Digest& record : {target(), note.statement.digest}) {
    const std::string reply = daemon.http().get("/v1/records/" + record.str() + "?at=" + then).body;
    CHECK((contains(reply, "hidden") && !contains(reply, "A home address")));
    for (const std::string& ledger : {std::string("L"), daemon.url()}) {
      const Ran shown = box({"show", record.str(), "--at", then, "--ledger", ledger});
      CHECK((shown.says("hidden") && !shown.says("A home address")));
    }
  }
}

TEST_CASE("A password in a URL is sent, but never printed or stored", "[e2e]") {
  const Workspace box;
  box.init();
  box.ok({"export", "site", "--proofs"});
  box.tool({"git", "-C", "L/ledger.git", "update-server-info"});
  const FakeServer host = host_of(".", [](const Request& request, Response& response) {
    if (request.header("authorization") != "Basic " + to_base64("me:hunter/2"))
      response = {401, text_type, "", {{"WWW-Authenticate", "Basic realm=\"x\""}}};
  });
  const std::string url = replace_all(host.url(), "//", "//me:hunter%2F2@");
  for (const auto& [words, exit_code] : std::vector<std::pair<Words, int>>{
           {{"verify", target().str(), "--ledger", url + "/site"}, 0},
           {{"cite", target().str(), "--ledger", url + "/site"}, 0},
           {{"mirror", url + "/site", "M"}, 0},
           {{"mirror", url + "/L/ledger.git", "G"}, 0},
           {{"mirror", url + "/none.git", "N"}, 3},
           {{"show", target().str(), "--ledger", url + "/none"}, 3},
           {{"import", url + "/none.jsonl"}, 3},
           {{"heartbeat", url}, 2}}) {
    const Ran ran = box(words, "", {"KLEDGER_TRUST=trust"});
    CAPTURE(words, ran.errors);
    CHECK(ran.exit_code == exit_code);
    CHECK(!ran.says("hunter"));
  }
  CHECK(kledger::run({{"grep", "-rq", "hunter", "."}}).status == 1);
}

TEST_CASE("A host's odd encodings and half-uploaded artifacts accuse nobody", "[e2e]") {
  const Workspace box;
  box.init();
  box.ok({"import", "--artifact", file("code", "---\nfictional code")});
  box.ok({"export", "site", "--proofs"});
  CHECK(is_present("site/.nojekyll"));
  const std::string coding = GENERATE("aws-chunked", "UTF-8", "gzip,aws-chunked");
  std::atomic<bool> is_uploading = true;
  const FakeServer host = host_of("site", [&](const Request& request, Response& response) {
    if (is_uploading && request.path.ends_with(".bin")) response.body.resize(5);
    if (coding.starts_with("gzip")) response.body = gzip(response.body);
    response.headers.emplace_back("Content-Encoding", coding);
  });
  CHECK(box({"mirror", host.url(), "M", "--trust", "trust"}).outcome() == "3 CONTENT_WITHHELD");
  is_uploading = false;
  CHECK(box.ok({"mirror", host.url(), "M", "--trust", "trust"})["size"] == box.size());
  CHECK(!box.ok({"verify", target().str(), "--ledger", "M"}).has("alarm"));
}

TEST_CASE("An export waits for another, and then reads the ledger", "[e2e]") {
  const Workspace box;
  box.init();
  box.ok({"export", "site"});
  auto other = try_lock("site");
  auto waiting = std::async(std::launch::async, [&] { return box.ok({"export", "site"}); });
  box.ok({"retract", target().str(), "--reason", "Fictional"});
  CHECK(waiting.wait_for(std::chrono::milliseconds(200)) == std::future_status::timeout);
  other.reset();
  CHECK(waiting.get()["size"] == box.size());
}

TEST_CASE("A first mirror or export that is killed at any sync or rename can be run again",
          "[e2e]") {
  const Workspace box;
  box.init();
  const Words words =
      GENERATE(Words{"mirror", "L", "new", "--trust", "trust"}, Words{"export", "new", "--proofs"});
  for (const char* call : {"fsync", "rename"}) {
    for (int nth = 1;; ++nth) {
      CAPTURE(words, call, nth);
      std::filesystem::remove_all("new");
      Words killed{"strace",
                   "-o",
                   "/dev/null",
                   "-e",
                   fmt::format("inject={}:signal=KILL:when={}", call, nth),
                   KLEDGER_PROGRAM};
      killed.insert(killed.end(), words.begin(), words.end());
      // LeakSanitizer cannot work under strace.
      const Outcome ran = kledger::run(box.command(killed, {"ASAN_OPTIONS=detect_leaks=0"}));
      if (ran.succeeded()) {
        CHECK(nth > 1);
        break;
      }
      REQUIRE(ran.status == 128 + SIGKILL);
      REQUIRE(box.ok(words)["size"] == box.size());
      REQUIRE(box({"audit", "new", "--trust", "trust"}).outcome() == "0");
    }
  }
}

}  // namespace kledger::test
