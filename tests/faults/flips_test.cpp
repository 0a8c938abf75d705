#include <numeric>

#include <fcntl.h>
#include <unistd.h>

#include "ledger/store/location.hpp"
#include "tests/support/test.hpp"
#include "verifier/audit/audit.hpp"

namespace kledger::test {
namespace {

constexpr const char* index_file = "L/index/index-3.mdb";
constexpr std::size_t lmdb_page = 4096;

// The offsets of LMDB's own bookkeeping: its two meta pages, and in every other page the header,
// the pointers to rows, and each row's header, which in a branch is the child's number.
std::vector<std::size_t> bookkeeping_in(const std::string& bytes, std::size_t page, Dice& dice) {
  const std::size_t start = page * lmdb_page;
  const auto word_at = [&](std::size_t offset) {
    return static_cast<unsigned char>(bytes[start + offset]) +
           256U * static_cast<unsigned char>(bytes[start + offset + 1]);
  };
  const auto range = [&](std::size_t begin, std::size_t end) {
    std::vector<std::size_t> offsets(end - begin);
    std::iota(offsets.begin(), offsets.end(), start + begin);
    return offsets;
  };
  if (page < 2) return range(0, 152);
  const std::size_t rows = (word_at(10) & 3) != 0 && word_at(12) > 16 && word_at(12) < lmdb_page
                               ? (word_at(12) - 16) / 2
                               : 0;
  if (rows == 0 || dice.one_in(2)) return range(dice.one_in(4) ? 0 : 10, 16);
  const std::size_t pointer = 16 + 2 * dice.below(rows);
  const std::size_t row = std::min<std::size_t>(word_at(pointer), lmdb_page - 8);
  return dice.one_in(3) ? range(pointer, pointer + 2) : range(row, row + (dice.one_in(2) ? 1 : 8));
}

// Pages are chosen so that the few which lead to all others are hit often.
std::size_t flip_one_bit(Dice& dice) {
  const std::string bytes = read_file(index_file);
  std::vector<std::size_t> branches{0, 1};
  for (std::size_t page = 2; page < bytes.size() / lmdb_page; ++page) {
    if (bytes[page * lmdb_page + 10] == 1) branches.push_back(page);
  }
  const std::size_t page =
      dice.one_in(3) ? dice.pick(branches) : dice.below(bytes.size() / lmdb_page);
  const std::size_t offset =
      dice.one_in(4) ? dice.below(bytes.size()) : dice.pick(bookkeeping_in(bytes, page, dice));
  const char flipped = static_cast<char>(bytes[offset] ^ (1 << dice.below(8)));
  REQUIRE(::pwrite(Descriptor::open(index_file, O_WRONLY).number(), &flipped, 1,
                   static_cast<off_t>(offset)) == 1);
  return offset;
}

std::string as_lines(const std::vector<Submission>& submissions) {
  std::vector<Json> values;
  for (const Submission& submission : submissions) values.push_back(submission.json());
  return json_lines(values);
}

// A ledger of many commits, so that its index has pages that are out of date, and a file that holds
// a write of every kind, with a retry of each earlier one.
struct FlippedLedger : Workspace {
  std::uint64_t final_size = 0;

  FlippedLedger() {
    std::vector<Json> runs{run(100'000)};
    for (int n = 1; n < 60; ++n) runs.push_back(run(100'000, n));
    init(runs);
    file("maintainer", private_pem("maintainer"));
    file("maintainer.pub", key("maintainer").public_key().str());
    ok({"policy", "add-key", "maintainer.pub", "--name", "m", "--role", "maintainer", "--role",
        "publisher", "--role", "runner", "--organization", "A", "--host", "a", "--hardware",
        "Fictional X1"});
    const Signer& all = key("maintainer");
    std::vector<Submission> writes;
    for (int commit = 0; commit < 6; ++commit) {
      std::vector<Submission> batch{
          correction(statement_type<Retraction>, {digest(runs[1 + commit])})};
      for (int n = 0; n < 16; ++n) batch.push_back(attestation(digest(runs[n]), key("anyone")));
      ok({"submit", file("batch", as_lines(batch))});
      std::ranges::copy(batch, std::back_inserter(writes));
    }
    const Digest note = writes[1].statement.digest;
    writes.insert(
        writes.end(),
        {publication({listed(run(5), id(1)), listed(runs[9], id(2))}, all),
         rerun(target(), with_evidence(run(100'001), "samples"), "samples", all),
         correction(statement_type<Reinstatement>, {digest(runs[1])}),
         correction(statement_type<Retraction>, {digest(runs[20])}),
         correction(statement_type<Supersession>, {digest(runs[21]), digest(runs[22])}),
         attestation(target(), key("another")),
         note_on(target(), statement_type<Report>,
                 Json::object({{"reason", "other"}, {"note", "Fictional"}}), all),
         statement(statement_type<Withdrawal>, {target(), note}, Json::object(), key("anyone")),
         statement(statement_type<Moderation>, {target(), note},
                   Json::object({{"action", "hide"}, {"reason", "Spam"}}), all)});
    ok({"policy", "apply", file("wide", R"({"toleranceBasisPoints": 900})"), "-o", "policy"});
    file("writes", as_lines(writes) + read_file("policy"));
    // This has been done, so it must be refused however the index answers.
    file("again", as_lines({correction(statement_type<Retraction>, {digest(runs[2])})}));
    copy_folder("L", "sound");
    ok({"submit", "writes"});
    final_size = size();
  }

  // A damaged index is found once, and then rebuilt.
  Ran twice_if_damaged(const Words& words) const {
    const Ran first = (*this)(words);
    return first.says("damaged") ? (*this)(words) : first;
  }
};

}  // namespace

TEST_CASE("No flipped bit in the index ever gets into what is signed", "[flips]") {
  const FlippedLedger box;
  const std::size_t flips = by_effort(60, 300, 2000);
  std::size_t noticed = 0;
  for (std::uint64_t seed = 0; seed < flips; ++seed) {
    copy_ledger("sound", "L");
    Dice dice(seed);
    const std::size_t offset = flip_one_bit(dice);
    CAPTURE(seed, offset);
    const Descriptor before = Descriptor::open(index_file, O_RDONLY);
    if (seed % 8 == 0)
      REQUIRE(box.twice_if_damaged({"submit", "again"}).outcome() == "1 ALREADY_RETRACTED");
    const Ran written = box.twice_if_damaged({"submit", "writes"});
    INFO(written.errors);
    REQUIRE(written.exit_code == 0);
    REQUIRE(box.size() == box.final_size);
    if (seed % 4 == 0) REQUIRE(box.twice_if_damaged({"heartbeat"}).exit_code == 0);
    REQUIRE(audit(*Location("L").files(), Trust::parse(read_file("trust"))).findings.ok());
    noticed +=
        std::filesystem::hard_link_count(fmt::format("/proc/self/fd/{}", before.number())) == 0 ? 1
                                                                                                : 0;
  }
  WARN(fmt::format("{} of {} flips had the index rebuilt", noticed, flips));
  CHECK(noticed >= flips / 10);
}

TEST_CASE("A row that has gone missing is not taken for absence", "[e2e]") {
  const Workspace box;
  box.init();
  box.ok({"retract", target().str(), "--reason", "Fictional"});
  const std::string row = LookupKey::decisions(target()).packed();
  const auto lose_the_retraction = [&] {
    box.ok({"show", target().str()});

    const std::string bytes = read_file(index_file);
    for (std::size_t at = bytes.find(row); at != std::string::npos; at = bytes.find(row, at + 1)) {
      const std::size_t page = at / lmdb_page * lmdb_page;

      // With the first pointer aimed at the second row, the first row, a decision, is lost.
      const Descriptor out = Descriptor::open(index_file, O_WRONLY);
      REQUIRE(::pwrite(out.number(), &bytes[page + 18], 2, static_cast<off_t>(page + 16)) == 2);
    }
  };
  lose_the_retraction();
  CHECK(box.ok({"show", target().str()})["lifecycle"] == "retracted");
  lose_the_retraction();
  CHECK(box({"verify", target().str()}).exit_code == 4);
  const Daemon daemon(box, {"--audit-interval", "100ms"});
  lose_the_retraction();
  CHECK(eventually([&] {
    return parse_json(
               daemon.http().get_patiently("/v1/records/" + target().str()).body)["lifecycle"] ==
           "retracted";
  }));
}

TEST_CASE("A copied or restored folder signs nothing until it is adopted", "[e2e]") {
  const Workspace box;
  box.init();
  const auto [back_up, restore] = GENERATE(table<const char*, const char*>(
      {{"cp -a L old", "rm -r L && cp -a old L"},
       {"cp -r L old", "rm -r L && mv old L"},
       {"tar cf old.tar L", "rm -r L/ledger.git && tar xf old.tar --overwrite"},
       {"cp -al L old", "rm -r L && mv old L"}}));
  CAPTURE(back_up);
  box.tool({"sh", "-c", back_up});
  box.ok({"heartbeat"});
  box.tool({"sh", "-c", restore});
  const std::uint64_t size = box.size();
  const Ran refused = box({"heartbeat"});
  CHECK(refused.exit_code == 3);
  CHECK(refused.says("kledger adopt"));
  CHECK(box.size() == size);
  box.ok({"show", target().str()});
  box.ok({"adopt"});
  std::filesystem::rename("L", "moved");
  CHECK(box.ok({"heartbeat", "--ledger", "moved"})["size"] == size + 1);
  CHECK(box({"adopt", "--ledger", "moved"}).outcome() == "1 ALREADY_EXISTS");
}

TEST_CASE("A signer's state that names no file signs in place, but not as a copy", "[e2e]") {
  const Workspace box;
  box.init();
  const std::string state = "L/private/signer-state.json";
  write_durably(state, pretty(with(parse_json(read_file(state)), "file", nullptr)));
  copy_folder("L", "restored");
  std::filesystem::last_write_time("restored/private/signer-state.json",
                                   std::filesystem::last_write_time(state) - std::chrono::hours(1));
  CHECK(box({"heartbeat", "--ledger", "restored"}).outcome() == "3 FOLDER_COPIED");
  box.ok({"heartbeat"});
  CHECK(parse_json(read_file(state)).has("file"));
}

}  // namespace kledger::test
