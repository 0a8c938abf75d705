#include "verifier/api/proof_routes.hpp"

#include "ledger/base/bytes.hpp"
#include "verifier/api/prover.hpp"
#include "verifier/api/queries.hpp"
#include "verifier/verdict/doubts.hpp"
#include "verifier/verdict/to_json.hpp"

namespace kledger {
namespace {

// The log as of its newest checkpoint with the witnesses' quorum, or null if that is the latest or
// the request asks for the latest.
std::unique_ptr<const ProvableLog> witnessed_for(const ProvableLog& log, const Request& request) {
  return request.flag("latest") ? nullptr : log.witnessed();
}

std::optional<StoredRecord> standing_record(const View& log, const Ref& ref) {
  const auto digest = find_digest(log, ref);
  return digest ? find_standing(log, *digest) : std::nullopt;
}

// All that a verdict says, but for its time and for what any stranger can change: new notes.
PlainJson substance_of(const View& log, const Question& question) {
  const auto record = standing_record(log, question.ref);
  if (!record) return {};
  const Summary summary = summarise(log, *record, SIZE_MAX);
  PlainJson said = PlainJson::array({summary, listing_of(log, *record)});
  if (!summary.run) return said;
  for (const Rerun& rerun : summary.run->reruns) said.push_back(rerun.flaws);
  for (const Doubt& doubt : doubts_about(summary)) said.push_back(doubt.str());
  if (question.extras.rank) {
    const Placing placing =
        placing_of(summary, [&] { return std::make_shared<Group>(group_of(log, summary.facts)); });
    said.push_back({placing.rank, placing.group ? placing.group->ranked : 0});
  }
  if (!question.extras.notes) return said;
  for (const Note& note : notes_on(log, record->digest)) {
    if (note.hidden || note.erased || note.ruling)
      said.push_back({note.position, note.hidden, note.erased, note.ruling});
  }
  return said;
}

// As witnessed_for(), but also null if any later entry has changed the answer to `question`. The
// proof is then of the latest checkpoint, whose reader sees that it awaits its witnesses.
std::unique_ptr<const ProvableLog> witnessed_for(const ProvableLog& log, const Request& request,
                                                 const Question& question) {
  auto witnessed = witnessed_for(log, request);
  if (witnessed && substance_of(*witnessed, question) != substance_of(log, question))
    return nullptr;
  return witnessed;
}

Response get_checkpoint(const ProvableLog& log, const Request& request) {
  const auto witnessed = witnessed_for(log, request);
  return {200, text_type, std::string((witnessed ? *witnessed : log).checkpoint())};
}

Response get_tlog_proof(const ProvableLog& latest, const Request& request) {
  const Ref ref = require_complete(latest, Ref::parse(request.text("ref")));
  const auto witnessed = witnessed_for(latest, request, {ref});
  const ProvableLog& log = witnessed ? *witnessed : latest;
  const auto record = standing_record(log, ref);
  if (!record) require_record(log, ref);  // It throws, with the reason.
  return {200, text_type, prove_entry(log, record.value().standing.back(), log.checkpoint())};
}

Response get_consistency(const ProvableLog& log, const Request& request) {
  const std::uint64_t from = request.number("from").value_or(1);
  const std::uint64_t to = request.number("to").value_or(log.size());
  if (from < 1 || from > to || to > log.size())
    throw refused(code::not_found, "expected 1 <= from <= to <= {}", log.size());
  return json_response(
      PlainJson({{"from", from},
                 {"to", to},
                 {"proof", to_base64(join_hashes(prove_consistency(from, to, log)))}}));
}

Response get_entry(const ProvableLog& log, const Request& request) {
  const Position position = request.number("index").value_or(0);
  if (position >= log.size())
    throw refused(code::not_found, "the log has only {} entries", log.size());
  return immutable_response(json_type, std::string(log.entry_bytes(position)));
}

Response get_policy(const ProvableLog& log, const Request& /*request*/) {
  return json_response(log.policies());
}

}  // namespace

void add_proof_routes(Router& router, const LogOpener& open, const LanePicker& lane_of_proof) {
  const auto on_log = [&open](const auto& handler) {
    return [open, handler](const Request& request) -> Response {
      return handler(*open(request), request);
    };
  };
  const auto get_proof = [prover = std::make_shared<Prover>()](const ProvableLog& log,
                                                               const Request& request) {
    const Question question{require_complete(log, Ref::parse(request.text("ref"))),
                            {request.flag("notes"), request.flag("rank")}};
    const auto witnessed = witnessed_for(log, request, question);
    return Response{200, json_type,
                    prover->prove(witnessed ? *witnessed : log, question, request.allowance,
                                  request.number("knownPolicies").value_or(0))};
  };
  const Parameter latest{"latest", "Use the latest checkpoint, even if it awaits its witnesses",
                         schema::boolean()};

  router.add({"GET",
              "/v1/records/{ref}/proof",
              "A proof, of presence or of absence",
              on_log(get_proof),
              {{"notes", "Also prove attestations and reports", schema::boolean()},
               {"rank", "Also prove the rank", schema::boolean()},
               latest,
               {"knownPolicies",
                "Leave out the `record` of this many of the first policies. Put those back from an "
                "earlier proof before you check this one",
                schema::integer(0)}},
              json_type,
              &proof_schema()},
             lane_of_proof);
  router.add({"GET",
              "/v1/records/{ref}/tlog-proof",
              "A C2SP tlog-proof of the record's latest entry",
              on_log(get_tlog_proof),
              {latest},
              text_type});
  router.add({"GET", "/v1/entries/{index}", "One entry of the log", on_log(get_entry)});
  router.add({"GET", "/v1/policy", "The policy in force", on_log(get_policy)});
  router.add({"GET",
              "/v1/consistency",
              "An RFC 6962 consistency proof",
              on_log(get_consistency),
              {{"from", "The smaller size", schema::integer(1)},
               {"to", "The larger size", schema::integer(1)}}});
  router.add({"GET",
              "/checkpoint",
              "The newest checkpoint with its witnesses' quorum (C2SP tlog-checkpoint)",
              on_log(get_checkpoint),
              {latest},
              text_type});
}

}  // namespace kledger
