#include <csignal>
#include <future>

#include "ledger/base/bytes.hpp"
#include "ledger/base/workers.hpp"
#include "ledger/system/text_file.hpp"
#include "tests/support/forge.hpp"
#include "tests/support/memory_pages.hpp"
#include "tests/support/test.hpp"
#include "tests/support/workspace.hpp"

namespace kledger::test {
namespace {

// Some vectors have sizes beyond a double, which our JSON refuses; any huge one does as well.
std::vector<Json> vectors_in(const std::string& name) {
  std::string text = read_file(data_path(name));
  for (auto at = text.find("184467440737"); at != std::string::npos; at = text.find("184467440737"))
    text.replace(at, 20, "9007199254740992");
  return parse_json_lines(text);
}

// Each hash of a vector, or nothing if one has the wrong length.
std::optional<MerkleProof> hashes_in(const Json::Array& texts) {
  MerkleProof hashes;
  for (const Json& text : texts) {
    const auto hash = hash_from_base64(text.text());
    if (!hash) return std::nullopt;
    hashes.push_back(*hash);
  }
  return hashes;
}

std::vector<MerkleProof> corruptions_of(const MerkleProof& proof) {
  std::vector<MerkleProof> all(proof.size() + 1, proof);
  for (std::size_t i = 0; i < proof.size(); ++i) all[i][i][0] ^= 1;
  all.back().emplace_back();
  if (!proof.empty()) all.emplace_back(proof.begin(), proof.end() - 1);
  return all;
}

// The map as docs/format.md defines it, with no pages.
Hash defined_root(const std::map<Hash, Positions>& map, unsigned bit = 0) {
  if (map.size() == 1) {
    Hash list{};
    for (const Position position : map.begin()->second)
      list = sha256({"\x04", as_bytes(list), big_endian(position)});
    return sha256({"\x02", as_bytes(map.begin()->first), as_bytes(list)});
  }
  std::array<std::map<Hash, Positions>, 2> sides;
  for (const auto& entry : map) sides[entry.first[bit / 8] >> (7 - bit % 8) & 1].insert(entry);
  if (sides[0].empty() || sides[1].empty()) return defined_root(map, bit + 1);
  return sha256({"\x03", big_endian(bit, 1), as_bytes(defined_root(sides[0], bit + 1)),
                 as_bytes(defined_root(sides[1], bit + 1))});
}

}  // namespace

TEST_CASE("The RFC 6962 vectors pass", "[data]") {
  std::size_t valid = 0;
  for (const Json& v : vectors_in("vectors/rfc6962-inclusion.jsonl")) {
    INFO(canonical(v));
    const auto ends = hashes_in({v["root"], v["leafHash"]});
    const auto proof = hashes_in(v["proof"].items());
    const bool accepted = ends && proof &&
                          verify_inclusion({v["treeSize"].count(), ends->front()},
                                           v["leafIdx"].count(), ends->back(), *proof);
    CHECK(accepted != v["wantErr"].is_true());
    valid += accepted ? 1 : 0;
  }
  for (const Json& v : vectors_in("vectors/rfc6962-consistency.jsonl")) {
    INFO(canonical(v));
    // A root that is no hash stands for "any root".
    const auto root = [&](const char* name) {
      return hash_from_base64(v[name].text()).value_or(sha256({v[name].text()}));
    };
    const auto proof = hashes_in(v["proof"].items());
    const bool accepted = proof && verify_consistency({v["size1"].count(), root("root1")},
                                                      {v["size2"].count(), root("root2")}, *proof);
    CHECK(accepted != v["wantErr"].is_true());
    valid += accepted ? 1 : 0;
  }
  CHECK(valid >= 10);
}

TEST_CASE("Every proof of every small tree verifies, and no corruption of one does", "[unit]") {
  std::vector<std::string> leaves;
  TreeEdge edge;
  for (std::uint64_t size = 1; size <= 20; ++size) {
    edge.append(leaf_hash(leaves.emplace_back(std::to_string(size))));
    const MemoryTree tree(leaves);
    const TreeHead head = edge.head();
    for (Position i = 0; i < size; ++i) {
      const MerkleProof inclusion = prove_inclusion(i, size, tree);
      REQUIRE(verify_inclusion(head, i, leaf_hash(leaves[i]), inclusion));
      for (const MerkleProof& bad : corruptions_of(inclusion))
        REQUIRE(!verify_inclusion(head, i, leaf_hash(leaves[i]), bad));
      const TreeHead older{i + 1, tree_root(i + 1, tree)};
      const MerkleProof consistency = prove_consistency(older.size, size, tree);
      REQUIRE(verify_consistency(older, head, consistency));
      REQUIRE(!verify_consistency({older.size, leaf_hash("other")}, head, consistency));
      for (const MerkleProof& bad : corruptions_of(consistency))
        REQUIRE(!verify_consistency(older, head, bad));
    }
  }
}

TEST_CASE("Tiles are named as C2SP tlog-tiles names them", "[unit]") {
  CHECK(Tile{0, 1'234'067, 8}.path() == "tile/0/x001/x234/067.p/8");
  std::vector<std::string> paths;
  for (const Tile& tile : new_tiles(69'887, 70'000)) paths.push_back(tile.path());
  CHECK(paths == std::vector<std::string>{"tile/0/272", "tile/0/273.p/112", "tile/1/001.p/17"});
  CHECK(Tile::parse("tile/entries/x001/000.p/255")->first() == 256'000);
  for (const char* bad : {"tile/0/0", "tile/00/000", "tile/0/000.p/0", "tile/0/000.p/256",
                          "tile/0/x000/001", "tile/0/../000"})
    CHECK(!Tile::parse(bad));
}

TEST_CASE("The paged map is the defined map, and proves exactly what it holds", "[unit]") {
  Dice dice(2);
  MemoryPages pages;
  std::map<Hash, Positions> model;
  // Keys that differ in few bits make long compressed paths.
  const auto some_key = [&] {
    Hash made = sha256({std::to_string(dice.below(60))});
    made[dice.below(3) * 15] ^= static_cast<unsigned char>(dice.below(3));
    return made;
  };
  Hash root{};
  for (Position next = 0; next < 600;) {
    std::vector<MapAddition> batch(1 + dice.below(30));
    for (MapAddition& addition : batch)
      model[(addition = {some_key(), next}).key].push_back(next), ++next;
    root = extend_map(root, batch, pages, pages);
    REQUIRE(root == defined_root(model));
    for (int probe = 0; probe < 20; ++probe) {
      const Hash wanted = some_key();
      Positions positions = model.contains(wanted) ? model[wanted] : Positions();
      MapProof proof = prove_lookup(root, wanted, pages);
      REQUIRE(verify_lookup(root, wanted, positions, proof));
      positions.empty() ? positions.push_back(1) : positions.pop_back();
      REQUIRE(!verify_lookup(root, wanted, positions, proof));
      REQUIRE(!verify_lookup(root, wanted, {}, prove_lookup(root, model.begin()->first, pages)));
    }
  }
}

TEST_CASE("A map that is extended on all cores has the same pages", "[unit]") {
  std::vector<MapAddition> additions;
  for (Position next = 0; next < 10'000; ++next)
    additions.push_back({sha256({std::to_string(next % 7000)}), next});
  const auto extend_in = [&](std::initializer_list<std::ptrdiff_t> counts, MemoryPages& pages) {
    Hash root{};
    for (auto first = additions.begin(); const std::ptrdiff_t count : counts) {
      root = extend_map(root, {first, first + count}, pages, pages);
      first += count;
    }
    return root;
  };
  MemoryPages at_once;
  MemoryPages in_parts;
  CHECK(extend_in({100, 9900}, at_once) == extend_in({5000, 5000}, in_parts));
  CHECK((at_once.pages == in_parts.pages));
}

TEST_CASE("Another core takes no signal that its owner may be holding back", "[unit]") {
  sigset_t blocked;
  std::promise<int> asked;
  const std::future<int> answer = asked.get_future();
  side_by_side([&] { asked.set_value(::pthread_sigmask(SIG_BLOCK, nullptr, &blocked)); },
               [&] { answer.wait(); });
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) CHECK(sigismember(&blocked, signal) == 1);
}

TEST_CASE("An earlier map is derived from the present one as it grows", "[unit]") {
  Dice dice(GENERATE(1U, 2U, 3U));
  const auto some_key = [&] {
    Hash made = sha256({std::to_string(dice.below(150))});
    made[dice.below(3) * 15] ^= static_cast<unsigned char>(dice.below(3));
    return made;
  };
  MemoryPages pages;
  std::map<Hash, Positions> then;
  std::vector<MapAddition> first(GENERATE(1U, 2U, 200U));
  Position next = 0;
  for (MapAddition& addition : first) {
    addition = {some_key(), next++};
    then[addition.key].push_back(addition.position);
  }
  const Hash root = extend_map({}, first, pages, pages);
  Hash latest = root;
  EarlierMap earlier;
  struct Reader final : PageReader {
    EarlierMap& map;
    const PageReader& now;
    Reader(EarlierMap& of, const PageReader& pages) : map(of), now(pages) {}
    [[nodiscard]] std::optional<std::string_view> page(std::string_view name) const override {
      return map.page(std::string(name), now);
    }
  };
  while (next < 500) {
    std::vector<MapAddition> batch(1 + dice.below(30));
    for (MapAddition& addition : batch) {
      addition = {some_key(), next++};
      earlier.restore(addition.key, then[addition.key]);
    }
    latest = extend_map(latest, batch, pages, pages);
    for (const Hash& wanted : {batch.front().key, some_key(), some_key()})
      REQUIRE(verify_lookup(root, wanted, then[wanted],
                            prove_lookup(root, wanted, Reader(earlier, pages))));
  }
}

TEST_CASE("A witness key that cannot be checked is refused by name", "[unit]") {
  const std::string text = read_file(source_path("tests/data/proofs/ml-dsa-witness.trust"));
  CHECK_THROWS_WITH(
      Trust::parse(text, "trust"),
      "trust:3: the witness key \"witness.example\" is of type 0x06 (ML-DSA-44), which "
      "kledger cannot check; ask the witness for an Ed25519 key, of type 0x04");
}

TEST_CASE("A trust file's quorum follows its groups", "[unit]") {
  std::string text = replace_all(Forge().trust_text(), "quorum none\n", "");
  for (const char* name : {"a", "b", "c", "d"})
    text += fmt::format("witness {} {}\n", name,
                        NoteKey(name, NoteKey::Type::witness, key(name).public_key()).str());
  const Trust trust = Trust::parse(
      replace_all(text + "group x 2 a b c\n  group all all x d \nquorum all", "\n", "\r\n"));
  const auto has_quorum = [&](const std::vector<std::string>& names) {
    Checkpoint checkpoint(origin, {1, {}});
    checkpoint.sign(key("log"));
    std::string note = checkpoint.str();
    for (const std::string& name : names) note += checkpoint.cosign(name, key(name), now());
    return trust.has_quorum(Checkpoint::parse(note));
  };
  CHECK(has_quorum({"a", "c", "d"}));
  CHECK(!has_quorum({"a", "b", "c"}));
  CHECK(!has_quorum({"a", "a", "d", "stranger"}));
  for (const char* rest : {"", "quorum x", "group x 3 a b\nquorum x", "group x any a a\nquorum x",
                           "quorum a\nquorum b"}) {
    CHECK(code_of([&] { Trust::parse(text + rest); }) == "BAD_TRUST_FILE");
  }
}

}  // namespace kledger::test
