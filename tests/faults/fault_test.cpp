// Nothing acknowledged is lost, and no two checkpoints conflict, whatever the disk does.

#include <bit>
#include <csignal>

#include <fcntl.h>

#include "ledger/base/bytes.hpp"
#include "ledger/store/consolidate.hpp"
#include "ledger/store/pack.hpp"
#include "tests/support/test.hpp"
#include "tests/support/writers.hpp"

namespace kledger::test {
namespace {

namespace fs = std::filesystem;

Words submit_note() {
  return {"submit", "--json", file("note", as_sent(attestation(target(), key("anyone"))))};
}

Words faults(const std::string& mode, int at, int count = 1) {
  return {std::string("LD_PRELOAD=") + KLEDGER_SHIM,
          "FAULT_ROOT=" + fs::absolute("L").string(),
          "FAULT_COUNTER=" + file("counter", std::string(8, '\0')),
          "FAULT_MODE=" + mode,
          fmt::format("FAULT_AT={}", at),
          fmt::format("FAULT_COUNT={}", count)};
}

std::int64_t calls_made() {
  return std::bit_cast<std::int64_t>(as_array<8>(read_file("counter")));
}

struct Fault {
  const char* mode;
  int in_a_row;
};

constexpr std::array<Fault, 6> ways_to_fail{
    {{"lost", 1}, {"landed", 1}, {"lost", 2}, {"landed", 2}, {"power", 1}, {"power-some", 1}}};

// Fails each call that the next write makes to the ledger, and then writes again. A quick run fails
// each call in one way, and an exhaustive run in every way.
void fail_every_call(const Workspace& box, const Json& earlier_receipt) {
  copy_folder("L", "start");
  const int step = static_cast<int>(by_effort(ways_to_fail.size(), 1));
  int tried = 0;
  for (int way = 0; const auto& [mode, count] : ways_to_fail) {
    for (int at = 1 + (way++ % step);; at += step, ++tried) {
      copy_ledger("start", "L");
      Promises promises;
      promises.add_receipt(earlier_receipt);
      const Ran ran = box(submit_note(), "", faults(mode, at, count));
      INFO(mode << " at call " << at << ", " << count << " in a row: " << ran.errors);
      REQUIRE((ran.exit_code == 0 || ran.exit_code == 3 || ran.exit_code == 128 + SIGKILL));
      if (ran.exit_code == 0) promises.add_receipt(ran.json());
      promises.add_checkpoints_under("L");
      const Ran after = box(submit_note());
      INFO(after.errors);
      REQUIRE(after.exit_code == 0);
      promises.add_receipt(after.json());
      REQUIRE(promises.broken_by("L").empty());
      if (calls_made() < at) break;
    }
  }
  CHECK(tried > 100 / step);
  WARN(tried << " faults");
}

// Stops a write between the commit point and its checkpoint.
void interrupt_a_batch(const Workspace& box) {
  copy_folder("L", "before");
  for (int at = 1;
       read_file("L/private/signer-state.json") == read_file("before/private/signer-state.json");
       ++at) {
    copy_ledger("before", "L");
    box(submit_note(), "", faults("lost", at));
  }
  REQUIRE(box.size() == box.size("before"));
}

void flip_bits(const Path& path, std::size_t from, std::size_t step) {
  std::string bytes = read_file(path);
  for (std::size_t at = from; at < bytes.size(); at += step) bytes[at] ^= 0x10;
  fs::permissions(path, fs::perms::owner_write, fs::perm_options::add);
  Descriptor::open(path, O_WRONLY).write_all(bytes, path);  // in place, as a disk would
}

}  // namespace

TEST_CASE("Every write, sync and rename of a commit may fail, or the power with it",
          "[faults][commit]") {
  const Workspace box;
  box.init();
  fail_every_call(box, box(submit_note()).json());
}

TEST_CASE("Every call of a recovery may fail", "[faults][recovery]") {
  const Workspace box;
  box.init();
  const Json receipt = box(submit_note()).json();
  interrupt_a_batch(box);
  fail_every_call(box, receipt);
}

TEST_CASE("Every call of a repack may fail", "[faults][repack]") {
  const Workspace box;
  box.init();
  const Json receipt = box(submit_note()).json();
  while (count_packs("L/ledger.git") < 31) box(submit_note());
  fail_every_call(box, receipt);
  CHECK(count_packs("L/ledger.git") < 10);
}

TEST_CASE("An erasure that is cut short at any call is finished at the next start",
          "[faults][erasure]") {
  const Workspace box;
  box.init();
  const std::string words = "12 Fictional Lane";
  box(submit_note());
  const std::string note =
      box.ok({"submit",
              file("note", as_sent(attestation(target(), key("anyone"), words)))})["digest"]
          .text();
  copy_folder("L", "start");
  const int step = static_cast<int>(by_effort(ways_to_fail.size(), 1));
  int finished_later = 0;
  for (int way = 0; const auto& [mode, count] : ways_to_fail) {
    for (int at = 1 + (way++ % step);; at += step) {
      copy_ledger("start", "L");
      const Ran ran =
          box({"erase", note, "--reason", "Personal data"}, "", faults(mode, at, count));
      INFO(mode << " at call " << at << ", " << count << " in a row: " << ran.errors);
      const bool was_held = holds_anywhere(box, "L", words);
      if (ran.exit_code == 0 && !std::string_view(mode).starts_with("power")) REQUIRE(!was_held);
      box.ok({"heartbeat"});
      const bool is_erased = box.ok({"show", note})["statement"]["erased"].is_true();
      REQUIRE((is_erased || ran.exit_code != 0));
      REQUIRE(holds_anywhere(box, "L", words) == !is_erased);
      REQUIRE(Promises().broken_by("L").empty());
      finished_later += is_erased && was_held ? 1 : 0;
      if (calls_made() < at) break;
    }
  }
  CHECK(finished_later > 0);
}

TEST_CASE("A daemon killed at random under concurrent writers keeps every receipt", "[kill]") {
  const Workspace box;
  box.init();
  Promises promises;
  Dice dice(4);
  const std::size_t rounds = by_effort(10, 50, 1000);
  for (std::size_t round = 0; round < rounds; ++round) {
    Daemon daemon(box);
    const std::size_t before = promises.receipts();
    const Writers writers(Words(4, daemon.url()), target(), promises);
    // However slow the machine is, some kills must come after a receipt.
    if (round % 5 == 0) REQUIRE(eventually([&] { return promises.receipts() > before; }));
    std::this_thread::sleep_for(Milliseconds(dice.below(150)));
    daemon.stop(SIGKILL);
    if (round % 10 == 0) promises.add_checkpoints_under("L/ledger.git");
  }
  promises.add_receipt(box(submit_note()).json());
  CHECK(promises.broken_by("L").empty());
  WARN(promises.receipts() << " receipts over " << rounds << " rounds");
}

TEST_CASE("On a full disk reads go on, and writes resume when there is room",
          "[e2e][concurrency]") {
  const Workspace box;
  box.init();
  Words variables = faults("lost", 0, 0);
  variables.emplace_back("FAULT_FULL=full");
  const Daemon daemon(box, {}, variables);
  const Submission note = attestation(target(), key("anyone"));
  file("full", "");
  const auto refusal = daemon.post(note);
  CHECK(refusal.status == 503);
  CHECK(parse_json(refusal.body)["code"] == "DISK_FULL");
  box.ok({"verify", target().str(), "--ledger", daemon.url(), "--trust", "trust"});
  fs::remove("full");
  CHECK(daemon.post(note).status == 201);
  CHECK(daemon.http().get("/healthz").status == 200);
  box.ok({"audit"});
}

TEST_CASE("The writer rides out what operators and their tools do", "[e2e]") {
  const Workspace box;
  box.init();
  copy_folder("L/ledger.git", "backup.git");
  copy_folder("L/index", "old-index");
  Promises promises;
  promises.add_receipt(box(submit_note()).json());

  SECTION("stale locks") {
    for (const char* lock : {"L/ledger.git/refs/heads/main.lock", "L/writer.lock"}) file(lock, "");
    file("L/daemon.url", "http://127.0.0.1:1\n");
  }
  SECTION("a deleted index") {
    fs::remove_all("L/index");
  }
  SECTION("a stale index") {
    copy_folder("old-index", "L/index");
  }
  SECTION("an index cut short") {
    fs::resize_file("L/index/index-3.mdb", GENERATE(0, 100, 8192, 20'000));
  }
  SECTION("an index with flipped bits") {
    flip_bits("L/index/index-3.mdb", GENERATE(0, 8192, 8200, 8205, 9000), GENERATE(7, 301, 4096));
  }
  SECTION("git gc, in the middle of a batch") {
    interrupt_a_batch(box);
    box.tool({"git", "-C", "L/ledger.git", "gc", "-q", "--prune=now"});
  }
  SECTION("a clock that jumps back") {
    box.tool({"faketime", "-f", "-400d", KLEDGER_PROGRAM, "submit", submit_note().back()});
  }
  SECTION("a restored repository") {
    fs::rename("L/ledger.git", "newest.git");
    copy_folder("backup.git", "L/ledger.git");
    CHECK(box(submit_note()).outcome() == "3 REPOSITORY_BEHIND");
    box.tool({"git", "-C", "L/ledger.git", "fetch", "-q", fs::absolute("newest.git"), "main:main",
              "+content:content"});
  }
  SECTION("a lost signer's state") {
    fs::remove("L/private/signer-state.json");
    CHECK(box(submit_note()).outcome() == "3 NO_SIGNER_STATE");
    box.ok({"adopt"});
  }
  Ran ran = box(submit_note());
  if (ran.says("crashed, perhaps on a damaged index")) ran = box(submit_note());
  INFO(ran.errors);
  REQUIRE(ran.outcome() == "0");
  promises.add_receipt(ran.json());
  box.ok({"verify", target().str(), "--notes", "--rank"});
  CHECK(promises.broken_by("L").empty());
}

TEST_CASE("A flipped bit in a pack is found, never served, and repaired from a mirror",
          "[e2e][concurrency]") {
  const Workspace box;
  box.init();
  const std::string digest =
      box.ok({"submit", file("note", as_sent(attestation(target(), key("anyone"),
                                                         "the only words")))})["digest"]
          .text();
  box.ok({"mirror", "L", "M", "--trust", "trust"});
  Daemon daemon(box, {"--audit-interval", "50ms"});
  const auto damage = [](std::string_view bytes) {
    for (const auto& pack : fs::directory_iterator(pack_folder("L/ledger.git"))) {
      const std::size_t at = read_file(pack.path()).find(bytes);
      if (at != std::string::npos) flip_bits(pack.path(), at, limits::mib);
    }
  };
  const auto is_reported = [&](const std::string& what) {
    return eventually([&] { return contains(daemon.http().get("/healthz").body, what); });
  };
  damage("the only words");
  REQUIRE(is_reported("CONTENT_WITHHELD"));
  CHECK(!parse_json(daemon.http().get("/v1/records/" + digest).body)["statement"].has("note"));
  damage(canonical(with(workload(), "metadata", nullptr)));
  REQUIRE(is_reported(test::digest(workload()).hex() + ".json"));
  CHECK(parse_json(daemon.post(attestation(target(), key("anyone"))).body)["code"] ==
        "AUDIT_FAILED");
  daemon.stop(SIGTERM);
  copy_folder("M/ledger.git", "L/ledger.git");
  CHECK(box(submit_note()).outcome() == "0");
  box.ok({"audit"});
}

}  // namespace kledger::test
