#include "verifier/daemon/post_entry.hpp"

#include "ledger/base/errors.hpp"
#include "ledger/json/parse.hpp"
#include "ledger/json/print.hpp"
#include "ledger/rules/admission.hpp"
#include "ledger/rules/authority.hpp"
#include "ledger/writer/screening.hpp"
#include "verifier/api/metered_snapshot.hpp"
#include "verifier/api/receipt.hpp"

namespace kledger {
namespace {

// A small value takes far more room parsed than written.
void require_few_values(std::string_view body) {
  if (body.size() > limits::request_values && count_json_values(body) > limits::request_values)
    throw refused(code::too_large, "a request has at most {} values", limits::request_values);
}

// A payload is stored as it was signed, white space and all. Indentation and escapes are fine.
void require_no_padding(const Statement& statement) {
  constexpr std::size_t allowance = 4 * limits::kib;
  if (statement.bytes.size() <= allowance) return;
  const std::size_t sent = Envelope::read(parse_json(statement.bytes)).payload.size();
  const std::size_t most = allowance + 3 * canonical(statement.own_fields).size();
  if (sent > most) {
    throw refused(
        code::too_large,
        "this payload has {} bytes, and what it says needs under {}; send it without the padding",
        sent, most);
  }
}

// In format 1 a stranger's words would stay in every clone for ever.
void require_erasable_words(const Statement& statement, const Policy& policy) {
  if (policy.format > 1 || (statement.note() == nullptr && !statement.has_free_text)) return;
  throw refused(code::not_enrolled,
                "this ledger is in format 1, whose words cannot be erased, so it takes notes only "
                "from enrolled keys until its maintainers run `kledger policy upgrade`");
}

Response receipt_response(const Receipt& receipt, unsigned status) {
  return {status, json_type, canonical(receipt.json()) + '\n'};
}

Response rate_limited(const Quota::Exceeded& exceeded) {
  Response response =
      problem_response(uncheckable(code::rate_limited,
                                   "too many notes for this {} in one hour; try again in {} s, or "
                                   "ask a maintainer to enrol the key",
                                   exceeded.what, exceeded.wait.count()));
  response.headers.emplace_back("Retry-After", std::to_string(exceeded.wait.count()));
  return response;
}

}  // namespace

Response post_entry(const Request& request, const Ledger& ledger, Sequencer& sequencer,
                    Quota& quota) {
  require_few_values(request.body);
  auto submission =
      std::make_shared<Submission>(Submission::read(parse_json(request.body, {"the request"})));
  const Statement& statement = submission->statement;

  const MeteredSnapshot log(ledger.index(), request);
  if (const auto earlier = log.find_payload(statement.payload_digest))
    return receipt_response(Receipt::make(log, *earlier, statement.digest), 200);
  // The sequencer judges again. This is so that what is sure to be refused takes no place in line.
  authorize(statement, log.size(), log.policies());
  const bool enrolled = std::ranges::any_of(statement.signed_by, [&](const PublicKey& key) {
    return log.policies().latest().find(key) != nullptr;
  });
  if (!enrolled) {
    require_erasable_words(statement, log.policies().latest());
    require_no_padding(statement);
    if (!submission->records.empty()) admit(log, *submission);
    std::size_t bytes = statement.bytes.size();
    for (const std::string& piece : submission->content) bytes += piece.size();
    if (const auto exceeded =
            quota.take(statement.signer().fingerprint(), request.client, statement.target(), bytes))
      return rate_limited(*exceeded);
  }
  require_no_secret(*submission);
  return {.later = [&sequencer, submission, enrolled](const Response::Reply& reply) {
    const Digest sent = submission->statement.digest;
    sequencer.submit(
        std::move(*submission), enrolled,
        [reply, sent](const Placement& placement, const Sequencer::LogOpener& open_log) {
          reply(guarded([&] {
            if (const auto* error = std::get_if<Error>(&placement)) return problem_response(*error);
            const auto [position, is_new] = std::get<Placed>(placement);
            return receipt_response(Receipt::make(open_log(), position, sent), is_new ? 201 : 200);
          }));
        });
  }};
}

}  // namespace kledger
