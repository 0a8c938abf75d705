// A witness that knows more than the writer stops it, whenever it says so.

#include <atomic>
#include <csignal>

#include "ledger/base/text.hpp"
#include "tests/support/fake_server.hpp"
#include "tests/support/test.hpp"
#include "tests/support/workspace.hpp"

namespace kledger::test {
namespace {

// The ledger `L`, with one witness whose behaviour a test can change.
struct Witnessed : Workspace {
  enum class Mood : std::uint8_t { down, cosigns, is_ahead, has_another_root, has_another_history };

  std::atomic<Mood> mood = Mood::down;
  std::atomic<std::uint64_t> largest_seen = 0;
  FakeServer witness{[this](const Request& request) { return answer(request.body); }};

  Witnessed() {
    init();
    const NoteKey named("example.org/witness", NoteKey::Type::witness, key("witness").public_key());
    file("L/trust",
         replace_all(read_file("trust"), "quorum",
                     fmt::format("witness w {} {}\nquorum", named.str(), witness.url())));
  }

  Response answer(const std::string& body) {
    if (mood == Mood::down) return {503};
    const Checkpoint checkpoint = Checkpoint::parse(body.substr(body.find("\n\n") + 2));
    largest_seen = std::max(largest_seen.load(), checkpoint.size());
    if (mood == Mood::cosigns)
      return {200, text_type, checkpoint.cosign("example.org/witness", key("witness"), now())};
    if (mood == Mood::has_another_history) return {422};
    return {409, "text/x.tlog.size",
            fmt::format("{}\n", checkpoint.size() + (mood == Mood::is_ahead ? 5 : 0))};
  }

  [[nodiscard]] std::string write() const {
    return (*this)({"attest", target().str(), "--type", "reproduced", "--note", "Fictional",
                    "--key", "L/private/maintainer.key"})
        .outcome();
  }
};

}  // namespace

TEST_CASE("A witness that objects after the start stops the daemon's writing", "[e2e]") {
  using Mood = Witnessed::Mood;
  Witnessed box;
  box.mood = GENERATE(Mood::down, Mood::cosigns);
  const Daemon daemon(box);
  const std::uint64_t size = box.size();
  const bool was_down = box.mood.exchange(GENERATE(Mood::is_ahead, Mood::has_another_root,
                                                   Mood::has_another_history)) == Mood::down;
  if (was_down) REQUIRE(eventually([&] { return daemon.http().get("/healthz").status == 503; }));

  CHECK(box.write() == "3 REPOSITORY_BEHIND");
  CHECK(box.size() == size);
  CHECK(contains(daemon.http().get("/healthz").body, "the witness w has seen"));
  if (was_down) CHECK(box.largest_seen == size);
}

TEST_CASE("An objection outlasts a restart and the witness's outage, until it cosigns", "[e2e]") {
  Witnessed box;
  box.mood = Witnessed::Mood::is_ahead;
  REQUIRE(box.write() == "3 REPOSITORY_BEHIND");
  box.mood = Witnessed::Mood::down;
  CHECK(box.write() == "3 REPOSITORY_BEHIND");
  box.mood = Witnessed::Mood::cosigns;
  CHECK(box.write() == "0");

  file("L/witness-objections.json", "");
  CHECK(box.write() == "1 BAD_JSON");
}

}  // namespace kledger::test
