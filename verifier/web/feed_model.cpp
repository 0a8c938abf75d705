// The Atom feed (RFC 4287) of the whole ledger, or of a set of runs.

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <set>

#include "ledger/base/text.hpp"
#include "ledger/system/http_client.hpp"
#include "verifier/api/statement_lists.hpp"
#include "verifier/web/feed_index.hpp"
#include "verifier/web/feed_items.hpp"
#include "verifier/web/models.hpp"
#include "verifier/web/pages.hpp"

namespace kledger {
namespace {

constexpr std::size_t items_in_a_feed = 100;

// For each statement, newest first, the followed runs that it bears on.
using Bearings = std::map<Position, std::set<Digest>, std::greater<>>;

// A run that a revocation has voided can still be followed, since its feed must tell of that.
StoredRecord followed_record(const Snapshot& log, std::string_view text) {
  const Ref ref = require_complete(log, Ref::parse(text));
  const auto digest = find_digest(log, ref);
  auto record = digest ? find_record(log, *digest) : std::nullopt;
  if (!record) throw refused(code::not_found, "{} is not in this ledger", ref.str());
  if (record->kind() == Kind::statement)
    throw bad_usage("{} is a statement, which has no feed; follow its run", ref.str());
  return std::move(*record);
}

std::map<Digest, StoredRecord> followed_records(const Visit& visit) {
  std::vector<std::string_view> refs;
  for (const auto& [name, value] : visit.request.query) {
    if (name == "run") std::ranges::copy(split(value, ','), std::back_inserter(refs));
  }
  if (refs.size() > most_runs_in_a_feed) {
    throw bad_usage("a feed follows up to {} runs, not {}; split them among several feeds",
                    most_runs_in_a_feed, refs.size());
  }
  std::map<Digest, StoredRecord> records;
  for (const std::string_view ref : refs) {
    const StoredRecord record = followed_record(visit.log, ref);
    records.emplace(record.digest, record);
  }
  return records;
}

// The policies that voided a listing or a rerun of `record`.
Positions revocations_touching(const Snapshot& log, const Digest& record) {
  const PolicyHistory& history = log.policies();
  if (history.latest().revocations.empty()) return {};
  Positions statements = log.lookup(LookupKey::decisions(record));
  std::erase_if(statements, [&](Position position) {
    return log.statement(position)->measurement() == nullptr;
  });
  for (const Position listing : log.lookup(LookupKey::record(record)))
    statements.push_back(log.entry(listing).by);
  Positions policies;
  for (const Position position : statements) {
    const PublicKey signer = log.statement(position)->signer();
    // What is void stays void, so the policies that void it are the last ones.
    const auto first = std::ranges::partition_point(history.enacted, [&](const auto& enacted) {
      return !enacted.policy->voids(signer, position);
    });
    if (first != history.enacted.end()) policies.push_back(first->position);
  }
  return policies;
}

Bearings bearings_on(const Snapshot& log, FeedIndex& index,
                     const std::map<Digest, StoredRecord>& runs) {
  std::map<Digest, std::set<Digest>> resting_on;
  for (const auto& [digest, run] : runs) {
    resting_on[digest].insert(digest);
    for (const Reference& part : references_of(run.facts)) resting_on[part.digest].insert(digest);
  }
  Bearings bearings;
  for (const auto& [record, its_runs] : resting_on) {
    for (const Positions& positions :
         {index.about(log, record), revocations_touching(log, record)}) {
      for (const Position position : positions) {
        const auto statement = log.statement(position);
        const bool is_authors = statement->is_by_author(log.policies().in_force_at(position));
        for (const Digest& run : its_runs) {
          if (run == record || !is_authors || is_own_record(log, run, statement->signer()))
            bearings[position].insert(run);
        }
      }
    }
  }
  return bearings;
}

// A statement's digest is the same on every mirror, so a reader who moves sees nothing twice. Lines
// that depend on what the feed follows make it another entry, since one id has one text.
PlainJson feed_entry(const Visit& visit, FeedIndex& index, Position position,
                     const std::set<Digest>& runs) {
  FeedItem item = index.item_at(visit.log, position);
  const Entry entry = visit.log.entry(position);
  const EarlierView then = just_after(visit.log, position);
  std::string others;
  for (const Digest& run : runs) {
    if (run == item.record) continue;
    item.lines.push_back(fmt::format("This bears on {}.", full_name_in_feed(then, run)));
    others += run.str();
  }
  return {{"id", others.empty() ? entry.digest : Digest::of(entry.digest.str() + others)},
          {"title", item.title},
          {"updated", format_time(entry.at)},
          {"category", type_at(visit.log, position).name},
          {"href", page_of(item.record)},
          {"statement", page_of(entry.digest)},
          {"text", item.lines.empty() ? item.title : join(item.lines, "\n")}};
}

// A mirror that has stopped following has a quiet feed, which must not pass for good news. The
// message of a stoppage changes with each try, and so is left to the home page.
PlainJson alarm_entry(const Alarm& alarm, Time last_entry) {
  const std::string since = format_time(alarm.since.value_or(last_entry));
  const std::string text = alarm.is_grave()
                               ? "Its feed may lack later changes: " + alarm.message + '.'
                               : "Its feed may lack later changes. Its home page says why.";
  return {{"id", Digest::of(alarm.code + since + text)},
          {"title", "This server has raised an alarm: " + alarm.code},
          {"updated", since},
          {"category", "alarm"},
          {"href", "/"},
          {"statement", ""},
          {"text", text}};
}

}  // namespace

std::string feed_of(std::span<const Digest> runs) {
  std::string link = "/feed.atom";
  for (const Digest& run : runs) link += (&run == runs.data() ? "?run=" : ",") + run.str();
  return link;
}

PlainJson feed_model(const Visit& visit, FeedIndex& index) {
  const Snapshot& log = visit.log;
  const Position end = visit.request.number("before").value_or(log.size());
  const auto followed = followed_records(visit);
  Bearings bearings = bearings_on(log, index, followed);
  std::string by;
  if (Signers::are_named_in(visit.request)) {
    if (!followed.empty())
      throw bad_usage("a feed follows either runs, or a signer or an organization");
    const Signers signers(visit.request);
    for (const Positions& some : {index.among(log, signers.statements(log, 0, SIZE_MAX)),
                                  signers.policies(log.policies())}) {
      for (const Position position : some) bearings.try_emplace(position);
    }
    by = signers.is_organization() ? "organization" : "signer";
  } else if (followed.empty()) {
    for (const Position position : index.newest(log, end, items_in_a_feed + 1))
      bearings.try_emplace(position);
  }
  std::vector<Digest> runs;
  for (const auto& [digest, record] : followed) runs.push_back(digest);
  const std::string self =
      feed_of(runs) +
      (by.empty() ? "" : fmt::format("?{}={}", by, percent_encode(visit.request.text(by))));

  PlainJson entries = PlainJson::array();
  std::string next;
  for (auto each = bearings.upper_bound(end); each != bearings.end() && next.empty(); ++each) {
    if (entries.size() < items_in_a_feed) {
      entries.push_back(feed_entry(visit, index, each->first, each->second));
    } else {
      next = fmt::format("{}{}before={}", self, contains(self, "?") ? '&' : '?', each->first + 1);
    }
  }
  const AsOf as_of = AsOf::end_of(log);
  if (const auto& alarm = visit.health.problem)
    entries.insert(entries.begin(), alarm_entry(*alarm, as_of.time));
  const std::string subject =
      runs.size() == 1 ? name_in_feed(log, runs[0]) : counted(runs.size(), "run");
  return {{"id", Digest::of(as_of.origin + self)},
          {"title", by.empty() ? "Changes to " + (runs.empty() ? as_of.origin : subject)
                               : fmt::format("{} in {}", visit.request.text(by), as_of.origin)},
          {"origin", as_of.origin},
          {"url", visit.url},
          {"self", self},
          {"href", runs.size() == 1 ? page_of(runs[0]) : "/"},
          {"next", next},
          {"updated",
           entries.empty() ? PlainJson(format_time(log.entry(0).at)) : entries[0]["updated"]},
          {"entries", entries}};
}

}  // namespace kledger
