#include <future>

#include <fcntl.h>
#include <pty.h>
#include <unistd.h>

#include "ledger/base/hash.hpp"
#include "tests/support/fake_server.hpp"
#include "tests/support/test.hpp"
#include "tests/support/workspace.hpp"

namespace kledger::test {
namespace {

// Runs kledger with a terminal as its standard error, and returns all that it wrote there.
std::string shown_on_terminal(const Workspace& box, const Words& words,
                              const std::string& type = "xterm", unsigned short columns = 80) {
  int master = -1;
  int slave = -1;
  const winsize size{24, columns, 0, 0};
  REQUIRE(::openpty(&master, &slave, nullptr, nullptr, &size) == 0);
  const Descriptor screen(master);
  // The reader ends when the terminal is closed, so it must outlive that.
  auto shown = std::async(std::launch::async, [&] {
    std::string bytes;
    for (char c = 0; ::read(screen.number(), &c, 1) == 1;) bytes += c;
    return bytes;
  });
  {
    const Descriptor terminal(slave);
    Command command = box.command(words, {"TERM=" + type});
    command.arguments.insert(command.arguments.begin(), {"sh", "-c", R"(exec "$@" 2>"$0")",
                                                         ::ttyname(slave), KLEDGER_PROGRAM});
    CHECK(kledger::run(command).succeeded());
  }
  return shown.get();
}

}  // namespace

TEST_CASE("Long work shows its progress on a terminal, and nowhere else", "[e2e]") {
  const Workspace box;
  box.init({});
  // Random blanks make the file worth a bar even when compressed, and cost nothing to import.
  std::string catalog = json_lines(with_references({run(100'000)}));
  for (const char byte : random_bytes(1'600'000)) catalog += " \t\r "[byte & 3];
  catalog += '\n';
  const FakeServer host([&](const Request&) { return Response{200U, "text/plain", catalog}; });
  const std::string url = host.url() + "/catalog.jsonl";
  const std::string erased = "\r\x1b[K";
  const auto shows = [&](const Words& words, const Words& parts) {
    const std::string shown = shown_on_terminal(box, words);
    CAPTURE(words, shown);
    for (const std::string& part : parts) CHECK(contains(shown, erased + part));
    CHECK(shown.ends_with(erased));
    CHECK(!contains(shown, "\n"));
  };
  const Words importing{"Downloading: ", "Reading manifests: ", "Importing manifests: "};
  shows({"import", url}, importing);
  shows({"show", target().str(), "--ledger", url}, importing);
  shows({"audit"}, {fmt::format("Checking entries: 0 of {} [", box.size())});
  shows({"mirror", "L", "by-git", "--trust", "trust"}, {"Fetching: ", "Checking entries: "});
  shows({"export", "copy", "--proofs"}, {"Exporting records: ", "Exporting proof files: "});
  shows({"mirror", "copy", "by-files", "--trust", "trust"}, {"Copying entries: "});

  CHECK(shown_on_terminal(box, {"audit"}, "xterm", 9) == erased + "Checking" + erased);
  CHECK(shown_on_terminal(box, {"audit"}, "dumb").empty());
  CHECK(shown_on_terminal(box, {"audit", "--json"}).empty());
  CHECK(box({"audit"}, "", {"TERM=xterm"}).errors.empty());
}

}  // namespace kledger::test
