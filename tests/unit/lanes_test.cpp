// Which requests may stay on a socket's thread.

#include "tests/support/forge.hpp"
#include "tests/support/test.hpp"
#include "verifier/api/metered_snapshot.hpp"
#include "verifier/api/proof_routes.hpp"

namespace kledger::test {
namespace {

struct ServedForge : Forge {
  ServedForge() {
    publish(with_references({run(100'000), run(5)}));
    add_proof_routes(
        router,
        [this](const Request& asked) { return std::make_shared<MeteredSnapshot>(index(), asked); },
        [](const Request&) { return Lane::quick; });
  }

  // Also checks that the lane makes no difference to the answer.
  Lane lane_of(const Digest& record, const char* route = "proof") {
    seal();
    const Request request{"GET", fmt::format("/v1/records/{}/{}", record.str(), route)};
    Lane taken = Lane::quick;
    const Response served = router.handle(request, [&](Lane lane, const auto& handler) {
      taken = lane;
      return handler();
    });
    CHECK(served.status == 200);
    CHECK(served.body == router.handle(request).body);
    return taken;
  }

  Router router;
};

}  // namespace

TEST_CASE("The proof of a run with many reruns leaves the socket's thread", "[unit]") {
  ServedForge forge;
  CHECK(forge.lane_of(target()) == Lane::quick);
  for (int i = 1; i <= 60; ++i) {
    const std::string samples = fmt::format("fictional samples {}", i);
    forge.add(rerun(target(), with_evidence(run(100'000, i), samples), samples, key("runner-a")));
  }
  CHECK(forge.lane_of(target()) == Lane::spill);
  CHECK(forge.lane_of(target()) == Lane::spill);  // Its parts are kept by now.
  CHECK(forge.lane_of(target(), "tlog-proof") == Lane::quick);
  CHECK(forge.lane_of(digest(run(5))) == Lane::quick);
}

TEST_CASE("Every proof leaves the socket's thread once the policies are many", "[unit]") {
  ServedForge forge;
  for (int i = 0; i < 50; ++i) {
    forge.add(forge.next_policy([i](Json& policy) {
      Json::Array keys = policy["keys"].items();
      keys.push_back(member(fmt::format("fictional-{}", i), "publisher"));
      policy.set("keys", keys);
    }));
  }
  CHECK(forge.lane_of(target()) == Lane::spill);
}

TEST_CASE("A metered snapshot gives a whole list or none", "[unit]") {
  ServedForge forge;
  for (int i = 0; i < 3; ++i) forge.add(attestation(target(), key("reader")));
  forge.seal();
  const auto notes_within = [&](std::size_t allowance) {
    Request request{"GET", "/"};
    request.allowance = allowance;
    return MeteredSnapshot(forge.index(), request).lookup(LookupKey::notes(target()));
  };
  CHECK(notes_within(1536).size() == 3);
  CHECK_THROWS_AS(notes_within(1535), NotQuick);
}

}  // namespace kledger::test
