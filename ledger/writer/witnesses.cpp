#include "ledger/writer/witnesses.hpp"

#include <algorithm>

#include "ledger/base/errors.hpp"
#include "ledger/base/workers.hpp"
#include "ledger/json/parse.hpp"
#include "ledger/json/plain.hpp"
#include "ledger/json/schema.hpp"
#include "ledger/system/log.hpp"

namespace kledger {
namespace {

constexpr Milliseconds shortest_rest(100);
constexpr Milliseconds longest_rest(3000);
constexpr Milliseconds lag_worth_logging(10'000);

std::string request_body(std::uint64_t old_size, const Checkpoint& checkpoint,
                         const HashReader& hashes) {
  std::string body = fmt::format("old {}\n", old_size);
  if (old_size > 0) {
    for (const Hash& hash : prove_consistency(old_size, checkpoint.size(), hashes))
      body += hash_to_base64(hash) + '\n';
  }
  return body + '\n' + checkpoint.str();
}

// Returns whether `lines` hold a valid cosignature by `key`. They may be anything at all.
bool adopt_cosignature(Checkpoint& checkpoint, std::string_view lines, const NoteKey& key) try {
  return checkpoint.adopt_signature(lines, key);
} catch (const Error& error) {
  if (error.failure() != Failure::refused) throw;
  return false;
}

}  // namespace

Witnesses::Witnesses(const Trust& trust, Milliseconds timeout, Path objections_file)
    : trust_(trust), objections_file_(std::move(objections_file)) {
  const Json objections =
      parse_json(read_file_if_any(objections_file_).value_or("{}"), {objections_file_});
  schema::dictionary(schema::text(), schema::text())
      .require(objections, code::bad_json, objections_file_.string());
  for (const auto& [name, key, url] : trust.witnesses()) {
    if (url.empty()) continue;
    witnesses_.push_back({name, key, std::make_unique<HttpClient>(url, timeout, 64 * limits::kib)});
    witnesses_.back().objection = objections[key.str()].text();
  }
}

void Witnesses::recall(const Checkpoint& released) {
  if (trust_.has_quorum(released)) witnessed_ = released;
}

void Witnesses::Witness::ask(const Checkpoint& checkpoint, const HashReader& hashes) {
  auto send = [&http = *client, body = request_body(size, checkpoint, hashes)] {
    leave_signals_to_owner();
    const auto start = Clock::now();
    HttpClient::Reply reply;
    try {
      reply = http.post("/add-checkpoint", body, "text/plain");
    } catch (const Error& error) {
      reply.body = error.what();
    }
    return Answer{std::move(reply), Clock::now() - start};
  };
  exchange = Exchange{checkpoint, std::async(std::launch::async, std::move(send))};
}

// A mirror answers 503 until it has fetched the tree. That is routine, so it is soon asked again,
// and less often the longer it goes on.
void Witnesses::Witness::rest_after(const HttpClient::Reply& failure, std::uint64_t asked_size) {
  if (!failing_since) failing_since = Clock::now();
  const auto lag = std::chrono::duration_cast<Milliseconds>(Clock::now() - *failing_since);
  is_busy = failure.status == 503;
  resting_until =
      Clock::now() + (is_busy ? std::clamp(lag / 8, shortest_rest, longest_rest) : longest_rest);
  if (!objection.empty() || (is_busy && lag < lag_worth_logging) ||
      std::exchange(failure_logged, true))
    return;
  log_line("the witness {} did not cosign size {}: {}", name, asked_size,
           failure.status == 0
               ? failure.body
               : fmt::format("it answered {} {}", failure.status, excerpt(trim(failure.body))));
}

void Witnesses::gather(Checkpoint& latest, const HashReader& hashes, Milliseconds patience) {
  for (Witness& witness : witnesses_) witness.cosigned = latest.is_signed_by(witness.key);
  take_answers(latest, Milliseconds(0));
  // The second round is for those whose size we had wrong, or who have just reached the goal.
  for (int round = 0; round < 2; ++round) {
    for (Witness& witness : witnesses_) {
      // One whose size we have yet to learn is asked all the same: it may know more than we do.
      if (!witness.can_be_asked() || (witness.cosigned && witness.size > 0)) continue;
      witness.ask(goal_ && witness.size < goal_->size() ? *goal_ : latest, hashes);
    }
    take_answers(latest, patience);
  }
}

void Witnesses::take_answers(Checkpoint& latest, Milliseconds patience) {
  const auto start = Clock::now();
  for (Witness& witness : witnesses_) {
    if (!witness.exchange) continue;
    const bool waits =
        witness.exchange->asked.size() == latest.size() && witness.last_took < patience;
    if (witness.exchange->answer.wait_until(waits ? start + patience : start) ==
        std::future_status::ready) {
      take_answer(witness, latest);
    } else if (waits) {
      witness.last_took = Clock::duration::max();
    }
  }
  move_goal(latest);
}

void Witnesses::take_answer(Witness& witness, Checkpoint& latest) {
  auto [asked, answer] = *std::exchange(witness.exchange, std::nullopt);
  const auto [reply, took] = answer.get();
  witness.last_took = took;
  witness.is_busy = true;  // Unless rest_after() finds otherwise.
  if (reply.status == 200 &&
      (asked.is_signed_by(witness.key) || adopt_cosignature(asked, reply.body, witness.key))) {
    if (goal_ && goal_->size() == asked.size()) adopt_cosignature(*goal_, reply.body, witness.key);
    if (latest.size() == asked.size() && !witness.cosigned)
      witness.cosigned = adopt_cosignature(latest, reply.body, witness.key);
    witness.size = asked.size();
    witness.has_agreed = true;
    witness.failing_since.reset();
    witness.failure_logged = false;
    return set_objection(witness, "");
  }
  const auto its_size = reply.status == 409 ? parse_decimal(trim(reply.body)) : std::nullopt;
  if (its_size && *its_size <= latest.size() && *its_size != witness.size) {
    witness.size = *its_size;
    return;
  }
  // For our size and another root, tlog-witness v1.0.0 answers 409, and later drafts 422.
  if (its_size > latest.size()) {
    set_objection(witness, fmt::format("a tree of {} entries, when this one had {}", *its_size,
                                       latest.size()));
  } else if (reply.status == 422 || (reply.status == 409 && witness.size == asked.size())) {
    set_objection(witness,
                  fmt::format("a tree that conflicts with this one of {} entries", asked.size()));
  }
  witness.rest_after(reply, asked.size());
}

void Witnesses::move_goal(const Checkpoint& latest) {
  // A witness cannot go back, so a goal that one has passed without cosigning may be out of reach.
  const auto has_passed = [this](const Witness& witness) {
    return witness.size >= goal_->size() && !goal_->is_signed_by(witness.key);
  };
  if (trust_.has_quorum(latest)) {
    witnessed_ = latest;
    goal_.reset();
  } else if (goal_ && trust_.has_quorum(*goal_)) {
    witnessed_ = std::exchange(goal_, latest);
  } else if (!goal_ || std::ranges::any_of(witnesses_, has_passed)) {
    goal_ = latest;
  }
}

std::string Witnesses::witnessed_before(const Checkpoint& latest) const {
  return witnessed_ && witnessed_->size() < latest.size() ? witnessed_->str() : "";
}

void Witnesses::set_objection(Witness& witness, const std::string& objection) {
  if (std::exchange(witness.objection, objection) == objection) return;
  PlainJson all = PlainJson::object();
  for (const Witness& each : witnesses_) set_if_given(all, each.key.str(), each.objection);
  write_durably(objections_file_, dump(all, 2) + '\n');
}

std::optional<Error> Witnesses::objection() const {
  for (const Witness& witness : witnesses_) {
    if (witness.objection.empty()) continue;
    return uncheckable(
        code::repository_behind,
        "the witness {} has seen {}. Was a backup restored? To sign now would fork the "
        "log, so nothing is written until the newest copy is restored and the witness cosigns it",
        witness.name, witness.objection);
  }
  return std::nullopt;
}

bool Witnesses::any_has_agreed() const {
  return std::ranges::any_of(witnesses_, &Witness::has_agreed);
}

bool Witnesses::any_yet_to_answer() const {
  return std::ranges::any_of(witnesses_, [](const Witness& witness) {
    return witness.size == 0 && witness.can_be_asked();
  });
}

bool Witnesses::any_busy() const {
  return std::ranges::any_of(
      witnesses_, [](const Witness& witness) { return witness.is_busy && !witness.cosigned; });
}

std::size_t Witnesses::missing() const {
  return static_cast<std::size_t>(std::ranges::count(witnesses_, false, &Witness::cosigned));
}

}  // namespace kledger
