// Proofs that a reader makes from an export on a web server.

#include <atomic>

#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"
#include "tests/support/fake_server.hpp"
#include "tests/support/test.hpp"
#include "tests/support/workspace.hpp"

namespace kledger::test {
namespace {

// A ledger whose map needs more than one level of files, exported to `site`.
struct PublishedLedger {
  PublishedLedger() {
    std::vector<Json> runs{run(100'000)};
    for (int i = 1; i <= 400; ++i)
      runs.push_back(with(protocol(), "spec.harness.name", fmt::format("fictional-{}", i)));
    box.init(runs);
    box.ok({"export", "site", "--proofs"});
  }

  Ran ask(Words words) const {
    words.insert(words.end(), {"--ledger", host.url(), "--trust", "trust"});
    return box(words);
  }

  void retract() const {
    box.ok({"retract", target().str(), "--reason", "A fictional reason"});
    box.ok({"export", "site"});
  }

  Workspace box;
  Path served = std::filesystem::absolute("site");
  std::string fallback;  // If set, it is the answer to every unknown path.
  std::function<void(const Request&)> on_request = [](const Request&) {};
  std::atomic<std::size_t> requests = 0;
  FakeServer host{[this](const Request& request) -> Response {
    ++requests;
    on_request(request);
    if (auto bytes = read_file_if_any(served / request.path.substr(1)))
      return {200, binary_type, std::move(*bytes)};
    return {fallback.empty() ? 404U : 200U, "text/html", fallback};
  }};
};

std::set<std::string> files_under(const Path& folder) {
  std::set<std::string> paths;
  for (const auto& found : std::filesystem::recursive_directory_iterator(folder)) {
    if (found.is_regular_file()) paths.insert(found.path().lexically_relative(folder));
  }
  return paths;
}

// The map files that the target's own proof takes, but for the one that names the top.
std::set<std::string> map_files_read(PublishedLedger& site) {
  std::set<std::string> paths;
  site.on_request = [&](const Request& request) {
    if (request.path.starts_with("/proofs/") && !contains(request.path, "root"))
      paths.insert("site" + request.path);
  };
  std::ignore = site.ask({"prove", target().hex().substr(0, 12)});
  site.on_request = [](const Request&) {};
  return paths;
}

}  // namespace

TEST_CASE("A static copy gives the very proofs that the ledger gives", "[e2e]") {
  PublishedLedger site;
  const std::string present = target().str();
  for (const Words& words : std::vector<Words>{{"prove", present},
                                               {"prove", present.substr(0, 19)},
                                               {"prove", present, "--rank", "--notes"},
                                               {"prove", present, "--tlog-proof"},
                                               {"prove", Digest::of("absent").str()},
                                               {"prove", id(999'999)},
                                               {"show", present, "--json"},
                                               {"show", present, "--json", "--at", "300"}}) {
    CAPTURE(words);
    site.requests = 0;
    const Ran remote = site.ask(words);
    CHECK(!remote.output.empty());
    CHECK(remote.output == site.box(words).output);
    CHECK(site.requests < 50);
  }
}

TEST_CASE("A citation made from a static copy verifies against it", "[e2e]") {
  const PublishedLedger site;
  const std::string citation = site.ask({"cite", target().str()}).output;
  CHECK(site.ask({"verify", file("paper.txt", citation)}).says("confirmed"));
  CHECK(site.requests < 100);

  const std::string link = site.host.url() + "/index.html#" + target().str();
  CHECK(contains(citation, link));
  CHECK(contains(site.ask({"cite", target().str(), "--format", "csl"}).output, link));
  CHECK(contains(site.box({"cite", target().str(), "--ledger", "site", "--trust", "trust"}).output,
                 "/index.html#" + target().str()));
  CHECK(site.ask({"verify", link}).exit_code == 0);
  const std::string entry = site.ask({"cite", target().str(), "--format", "bibtex"}).output;
  CHECK(contains(entry, "\\#"));
  const Ran ran = site.ask({"verify", file("references.bib", entry)});
  CHECK((ran.exit_code == 0 && ran.says("confirmed")));
}

TEST_CASE("A citation links to the page that a copy has, and warns if it has none", "[e2e]") {
  const PublishedLedger site;
  const Words cite{"cite", target().str()};
  CHECK_FALSE(site.ask(cite).says("warning"));
  file("site/index.html", R"(<meta name="generator" content="kledger">An earlier release's)");
  CHECK(site.ask(cite).says("has no page for a run"));
  site.box.ok({"export", "site"});
  CHECK_FALSE(site.ask(cite).says("warning"));

  file("site/index.html", "<h1>Ours</h1>");
  CHECK(site.box({"export", "site"}).says("the page for a run is kledger.html"));
  CHECK(contains(site.ask(cite).output, "/kledger.html#" + target().str()));
  CHECK(contains(read_file("site/404.html"), R"(data-front="kledger.html")"));

  // Citations that were made meanwhile must keep working.
  std::filesystem::remove("site/index.html");
  site.retract();
  CHECK(read_file("site/kledger.html") == read_file("site/index.html"));
  CHECK(site.box({"verify", "site", "--trust", "trust"}).exit_code == 0);
}

TEST_CASE("A reader is told when the whole log must be fetched", "[e2e]") {
  const PublishedLedger site;
  CHECK_FALSE(site.ask({"verify", target().str()}).says("whole log"));
  std::filesystem::remove_all("site/proofs/root");
  const Ran ran = site.ask({"verify", target().str()});
  CHECK((ran.exit_code == 0 && ran.says("whole log")));
}

TEST_CASE("An export says why it cannot extend the copy that is there", "[e2e]") {
  const Workspace box;
  box.init();
  copy_folder("L", "behind");
  box.ok({"heartbeat"});
  box.ok({"export", "site"});
  box.ok({"init", "other", "--origin", "example.org/other"});
  CHECK(box({"export", "site", "--ledger", "behind"}).outcome() == "1 REPOSITORY_BEHIND");
  CHECK(box({"export", "site", "--ledger", "other"}).says("another ledger"));
  file("site/checkpoint", "");
  CHECK(box({"export", "site"}).says("delete site/checkpoint"));
  std::filesystem::remove("site/checkpoint");
  box.ok({"export", "site"});
  CHECK(box.ok({"audit", "--ledger", "site", "--trust", "trust"})["size"] == box.size());
}

TEST_CASE("A note that is sent to a static copy is told where to go", "[e2e]") {
  const PublishedLedger site;
  const Ran ran = site.ask({"submit", file("note", as_sent(attestation(target(), key("anyone"))))});
  CHECK(ran.outcome() == "1 READ_ONLY");
  CHECK(ran.says("pass its daemon's URL"));
}

TEST_CASE("A host that answers every unknown path with a page still gives proofs", "[e2e]") {
  PublishedLedger site;
  site.fallback = read_file("site/index.html");
  CHECK(site.ask({"verify", target().str()}).exit_code == 0);
  CHECK(site.requests < 50);
}

TEST_CASE("What needs a scan is still answered from a copy with proofs", "[e2e]") {
  const PublishedLedger site;
  CHECK(site.ask({"list"}).output == site.box({"list"}).output);
  CHECK(site.ask({"audit"}).exit_code == 0);
  CHECK(site.box({"audit", "--ledger", "site", "--trust", "trust"}).exit_code == 0);
}

TEST_CASE("A changed map file leaves a retracted run unchecked, and never good", "[e2e]") {
  PublishedLedger site;
  site.retract();
  REQUIRE(site.ask({"verify", target().str()}).exit_code == 4);
  const auto paths = map_files_read(site);
  REQUIRE(paths.size() > 3);
  for (const std::string& path : paths) {
    const std::string bytes = read_file(path);
    file(path, bytes.substr(bytes.find('\n') + 1));
    const Ran ran = site.ask({"verify", target().hex().substr(0, 12)});
    CHECK(ran.exit_code == 3);
    CHECK(ran.says(Path(path).filename().string()));
    file(path, bytes);
  }
}

TEST_CASE("A missing map file leaves a run unchecked, until an export restores it", "[e2e]") {
  PublishedLedger site;
  const Words verify{"verify", target().hex().substr(0, 12)};
  std::filesystem::remove(*map_files_read(site).begin());
  CHECK(site.ask(verify).outcome() == "3 FILE_MISSING");
  CHECK(site.box.ok({"export", "site"})["written"] == 1);
  CHECK(site.ask(verify).exit_code == 0);
}

TEST_CASE("The map from before a retraction cannot stand in for today's", "[e2e]") {
  const PublishedLedger site;
  const std::string before =
      read_file("site/proofs/root/" + *files_under("site/proofs/root").begin());
  site.retract();
  for (const std::string& root : files_under("site/proofs/root"))
    file("site/proofs/root/" + root, before);
  CHECK(site.ask({"verify", target().str()}).exit_code == 3);
}

TEST_CASE("A reader gets the earlier verdict at each step of an upload, and then the later",
          "[e2e]") {
  PublishedLedger site;
  copy_folder("site", "bucket");
  site.served = std::filesystem::absolute("bucket");
  site.retract();
  const auto upload = [](const std::string& path) {
    make_folders(Path("bucket/" + path).parent_path());
    file("bucket/" + path, read_file("site/" + path));
  };
  std::size_t uploaded = 0;
  for (const std::string& path : files_under("site")) {
    if (is_present("bucket/" + path)) continue;
    upload(path);
    ++uploaded;
    CHECK(site.ask({"verify", target().str()}).exit_code == 0);
  }
  CHECK((uploaded > 3 && uploaded < 20));
  upload("checkpoint");
  CHECK(site.ask({"verify", target().str()}).exit_code == 4);
}

TEST_CASE("A reader whose map files have since been removed starts again", "[e2e]") {
  PublishedLedger site;
  copy_folder("site", "earlier");
  site.retract();
  site.box.ok({"import", file("more", canonical(run(5)))});
  site.box.ok({"export", "site"});
  REQUIRE(files_under("site/proofs/root").size() == 2);
  const Path latest = std::exchange(site.served, std::filesystem::absolute("earlier"));
  site.on_request = [&](const Request& request) {
    if (request.path.starts_with("/proofs/") && !contains(request.path, "root"))
      site.served = latest;
  };
  CHECK(site.ask({"verify", target().str()}).exit_code == 4);
}

TEST_CASE("An export keeps only the map files of itself and the one before", "[e2e]") {
  const PublishedLedger site;
  site.retract();
  site.box.ok({"export", "second", "--proofs"});
  site.box.ok({"reinstate", target().str(), "--reason", "A fictional reason"});
  site.box.ok({"export", "site"});
  site.box.ok({"export", "site"});
  site.box.ok({"export", "third", "--proofs"});
  std::set<std::string> needed = files_under("second/proofs");
  needed.merge(files_under("third/proofs"));
  CHECK(files_under("site/proofs") == needed);
}

TEST_CASE("An export never rewrites a page under its reader", "[e2e]") {
  const Workspace box;
  box.init();
  box.ok({"export", "site", "--proofs"});
  const std::string before = read_file("site/index.html");
  std::filesystem::create_hard_link("site/index.html", "being-read");
  box.ok({"heartbeat"});
  box.ok({"export", "site"});
  CHECK(read_file("site/index.html") != before);
  CHECK(read_file("being-read") == before);
}

TEST_CASE("An export goes into a new repository, and spares the operator's own page", "[e2e]") {
  const Workspace box;
  box.init();
  box.tool({"git", "init", "-q", "pages"});
  for (const char* name : {"CNAME", ".nojekyll", "404.html", "robots.txt", "_headers"})
    file(std::string("pages/") + name, "The host's\n");
  box.ok({"export", "pages", "--proofs"});
  CHECK(contains(read_file("pages/index.html"), "kledger verify"));
  CHECK(read_file("pages/trust") == read_file("trust"));
  file("pages/index.html", "<h1>Ours</h1>");
  box.ok({"export", "pages"});
  CHECK(read_file("pages/index.html") == "<h1>Ours</h1>");
  CHECK(read_file("pages/404.html") == "The host's\n");
  file("pages/kledger.html", "<h1>Ours too</h1>");
  CHECK(box({"export", "pages"}).says("has no page for a run"));
  CHECK(read_file("pages/kledger.html") == "<h1>Ours too</h1>");
}

}  // namespace kledger::test
