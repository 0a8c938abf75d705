#include <csignal>

#include <arpa/inet.h>
#include <sys/socket.h>

#include "tests/support/forbidden.hpp"
#include "tests/support/test.hpp"
#include "tests/support/writers.hpp"

namespace kledger::test {
namespace {

Descriptor connect_to(const Daemon& daemon) {
  Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const auto port =
      static_cast<std::uint16_t>(std::stoi(daemon.url().substr(daemon.url().rfind(':') + 1)));
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  REQUIRE(::connect(socket.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) ==
          0);
  return socket;
}

// Sends `request`, and reads until the daemon closes the connection.
std::string talk(const Daemon& daemon, const std::string& request) {
  const Descriptor socket = connect_to(daemon);
  socket.write_all(request, "the daemon");
  std::string reply;
  while (socket.read_some(reply, 4096, "the daemon") > 0) {
  }
  return reply;
}

std::string request(const std::string& line, const std::string& headers = "",
                    const std::string& body = "") {
  return fmt::format(
      "{} HTTP/1.1\r\nHost: x\r\nConnection: close\r\nContent-Length: {}\r\n{}\r\n{}", line,
      body.size(), headers, body);
}

std::string outcome(const HttpClient::Reply& reply) {
  return std::string(
      trim(fmt::format("{} {}", reply.status, parse_json(reply.body)["code"].text())));
}

}  // namespace

TEST_CASE("The daemon serves the tree as it is, and stops cleanly", "[e2e][concurrency]") {
  const Sandbox box;
  box.init({run(1), run(2), run(3)});
  box.ok({"import", "--artifact", file("log", std::string("\0\xff\r\n", 4))});
  Daemon daemon(box);
  box.tool({"git", "clone", "-q", "L/ledger.git", "clone"});
  const std::string paths = box.tool({"git", "-C", "clone", "ls-files"});
  for (const std::string_view path : words(paths))
    CHECK(daemon.http().get('/' + std::string(path)).body == read_file(Path("clone") / path));
  for (const char* absent :
       {"/tile/0/000", "/tile/0/000.p/200", "/records/000/..%2f..%2fprivate/log.key",
        "/private/log.key", "/v1/records/123456789abc"}) {
    CHECK(outcome(daemon.http().get(absent)) == "404 NOT_FOUND");
  }
  const Json shown = parse_json(daemon.http().get("/v1/records/" + digest(run(2)).str()).body);
  CHECK(shown == box.ok({"show", digest(run(2)).str()}));
  CHECK(parse_json(daemon.http().get("/v1/groups/" + shown["comparisonKey"].text()).body)["runs"]
            .item(1)["digest"] == shown["digest"]);
  const Json page = parse_json(daemon.http().get("/v1/runs?limit=2").body);
  CHECK(parse_json(daemon.http().get("/v1/runs?limit=2&cursor=" + page["next"].text()).body)["runs"]
            .item(0)["digest"] == digest(run(3)));
  CHECK(outcome(daemon.http().get("/v1/runs?evidence=gold")) == "400 BAD_FILTER");

  const std::string head =
      talk(daemon, request("HEAD /tile/entries/000.p/13", "Accept-Encoding: gzip\r\n"));
  for (const char* header :
       {"200 OK", "immutable", "Content-Encoding: gzip", "Access-Control-Allow-Origin: *"})
    CHECK(contains(head, header));
  CHECK(head.ends_with("\r\n\r\n"));
  CHECK(
      contains(talk(daemon, request("GET /tile/entries/000.p/13",
                                    "If-None-Match: " + head.substr(head.find("W/"), 68) + "\r\n")),
               "304"));
  CHECK(contains(talk(daemon, request("DELETE /checkpoint")), "Allow: GET"));
  CHECK(contains(talk(daemon, "nonsense\r\n\r\n"), "400 Bad Request"));
  CHECK(box.ok({"import", file("more", canonical(run(4))), "--ledger", daemon.url(), "--key",
                "L/private/maintainer.key"})["added"] == 1);
  CHECK(box({"serve"}).outcome() == "3 LEDGER_BUSY");
  CHECK(eventually([&] { return daemon.status()["audit"]["ok"].is_true(); }));
  CHECK(daemon.stop(SIGTERM) == 0);
  CHECK(!is_present("L/daemon.url"));
}

TEST_CASE("What is forbidden is refused over HTTP, with its code, and nothing is written",
          "[e2e]") {
  const Sandbox box;
  for (const Forbidden& forbidden : forbidden_submissions()) {
    INFO(forbidden.what);
    Forge forge;
    forge.publish(with_references({run(100), run(200)}));
    const Submission submission = forbidden.make(forge);
    // The forged log becomes a real ledger folder.
    box.tool({"rm", "-rf", "L", "files"});
    forge.write("files", forge.entries());
    make_folders("L/private");
    file("L/trust", forge.trust_text());
    file("L/private/log.key", private_pem("log"));
    box.tool({"sh", "-c",
              "git init -q --bare -b main L/ledger.git && export GIT_DIR=L/ledger.git "
              "GIT_WORK_TREE=files && git add -A && git commit -qm log"});
    box.ok({"adopt"});
    const std::uint64_t size = box.size();
    CHECK(box({"submit", file("submission", canonical(submission.json()))}).outcome() ==
          std::string("1 ") + forbidden.code);
    const Daemon daemon(box);
    const auto reply = daemon.post(submission);
    CHECK(reply.status / 100 == 4);
    CHECK(parse_json(reply.body)["code"] == forbidden.code);
    CHECK(box.size() == size);
  }
}

TEST_CASE("Concurrent writers all get receipts, while readers get proofs", "[e2e][concurrency]") {
  const Sandbox box;
  box.init();
  Daemon daemon(box, {"--notes-per-key", "100000", "--notes-per-address", "100000",
                      "--notes-per-run", "100000", "--audit-interval", "100ms"});
  Promises promises;
  {
    const Writers writers(Words(16, daemon.url()), target(), promises);
    REQUIRE(eventually([&] {
      box.ok({"verify", target().str(), "--ledger", daemon.url(), "--trust", "trust"});
      return promises.receipts() > 1000;
    }));
    CHECK(daemon.status()["commits"].count() < promises.receipts());
    CHECK(daemon.stop(SIGTERM) == 0);
  }
  CHECK(promises.broken_by("L").empty());
}

TEST_CASE("An idle daemon appends an Index", "[e2e][concurrency]") {
  const Sandbox box;
  box.init();
  const std::uint64_t size = box.size();
  const Daemon daemon(box, {}, {"KLEDGER_HEARTBEAT=10ms"});
  CHECK(eventually([&] { return box.size() > size; }));
  box.ok({"audit"});
}

TEST_CASE("Past a limit comes a clear refusal, and enrolled keys still get through",
          "[e2e][concurrency]") {
  const Sandbox box;
  box.init({run(1), run(2), run(3)});
  Daemon daemon(box, {"--notes-per-key", "2", "--notes-per-run", "3", "--notes-per-address", "4",
                      "--client-header", "X-Forwarded-For", "--idle-timeout", "300ms",
                      "--max-connections", "8"});
  const auto post = [&](const char* signer, int ns, const char* address) {
    const std::string reply =
        talk(daemon, request("POST /v1/entries",
                             fmt::format("X-Forwarded-For: 192.0.2.{}, {}\r\n", ns, address),
                             attestation(digest(run(ns)), key(signer)).statement.bytes));
    return reply.substr(9, 3) +
           (contains(reply, "Retry-After") ? reply.substr(reply.find(" for this"), 13) : "");
  };
  const Words answers{post("a", 1, "x"), post("a", 1, "x"), post("a", 2, "x"), post("b", 1, "x"),
                      post("c", 1, "x"), post("c", 2, "x"), post("d", 3, "x"), post("d", 3, "y")};
  CHECK(answers == Words{"201", "201", "429 for this key", "201", "429 for this run", "201",
                         "429 for this add", "201"});
  box.ok({"attest", digest(run(1)).str(), "--type", "reproduced", "--note", "Fictional", "--key",
          "L/private/maintainer.key"});

  CHECK(contains(talk(daemon, "POST /v1/entries HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n"),
                 "413"));
  CHECK(contains(talk(daemon, request("GET /", "X: " + std::string(20'000, 'x') + "\r\n")), "413"));
  CHECK(outcome(daemon.http().post("/v1/entries", std::string(100'000, '['))) == "413 TOO_LARGE");
  CHECK(outcome(daemon.http().post("/v1/entries", std::string(2'000'000, ','))) == "413 TOO_LARGE");
  CHECK(talk(daemon, "GET /checkpoint HTTP/1.1\r\nNever-Ends").empty());
  std::vector<Descriptor> idle;
  while (idle.size() < 8) idle.push_back(connect_to(daemon));
  CHECK(eventually([&] {
    return idle.push_back(connect_to(daemon)),
           contains(talk(daemon, request("GET /healthz")), "Retry-After");
  }));
  CHECK(daemon.stop(SIGINT) == 0);

  const Daemon full(box, {"--queue-depth", "0", "--max-clones", "0"});
  CHECK(outcome(full.post(attestation(digest(run(1)), key("a")))) == "503 OVERLOADED");
  CHECK(outcome(full.http().get("/ledger.git/info/refs?service=git-upload-pack")) ==
        "503 OVERLOADED");
}

TEST_CASE("Oversized input is refused under a cap on memory", "[e2e][memory]") {
  const Sandbox box;
  box.init();
  box.tool({"sh", "-c",
            "head -c 2000000000 /dev/zero | zstd -q > bomb; head -c 17000000 /dev/zero > large"});
  for (const char* words : {"digest bomb", "import --artifact large"}) {
    const Outcome capped = kledger::run(box.command(
        {"sh", "-c",
         fmt::format("ulimit -d 1000000; ulimit -t 20; exec {} {}", KLEDGER_PROGRAM, words)}));
    CHECK(Ran{capped.status, "", capped.errors}.outcome() == "1 TOO_LARGE");
  }
}

}  // namespace kledger::test
