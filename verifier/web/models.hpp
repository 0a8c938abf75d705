#pragma once

// Each page's model: the plain text and links that its template lays out.

#include "ledger/json/plain.hpp"
#include "verifier/api/queries.hpp"
#include "verifier/check/report.hpp"
#include "verifier/verdict/doubts.hpp"

namespace kledger {

class FeedIndex;
class SearchIndex;
struct Health;

/// With their digests, the address of a feed stays under the 8 KiB that proxies allow.
constexpr std::size_t most_runs_in_a_feed = 100;

/// A record's page shows only the newest of its history.
constexpr std::size_t most_events_on_a_page = 50;

struct Visit {
  const Snapshot& log;
  const Request& request;
  std::string url;  ///< Where the reader reached this server, with no final slash.
  const Health& health;
};

PlainJson record_model(const Visit& visit, const Present& record, FeedIndex& decisions);
PlainJson compare_model(const Visit& visit);
PlainJson compare_form(const Request& request);  ///< The page with only what was typed.

/// The records that pass the request's filters, with the words in `q`.
PlainJson search_model(const Visit& visit, const SearchIndex& search);
PlainJson operation_model(const Visit& visit, const SearchIndex& search);
PlainJson group_model(const Visit& visit);
PlainJson log_model(const Visit& visit, std::size_t rows);
PlainJson notes_model(const Visit& visit);
PlainJson citations_model(const CheckReport& report, bool is_pasted);
PlainJson error_model(const Error& error);

/// The feed of the records in the request's `run`, or else of the whole ledger.
PlainJson feed_model(const Visit& visit, FeedIndex& index);
PlainJson badge_model(const Visit& visit);

// Parts that several pages have.

/// The address of the feed that follows `runs`.
std::string feed_of(std::span<const Digest> runs);

/// Rewords an error's message as a sentence, without schema paths or a parser's own words.
std::string for_people(std::string_view message);

std::string page_of(const Digest& digest);

/// Gives the type of the statement at `position`. It does not open a policy, which may be large.
const StatementType& type_at(const View& log, Position position);

/// An attestation or a report, with its words.
PlainJson note_model(const LoggedStatement& logged);

/// A run's `evidence`, `evidenceTone`, `tally` and `doubts`, as every page shows them.
PlainJson standing_model(const Summary& record);

/// What `_doubts.html` lays out.
PlainJson doubts_model(const std::vector<Doubt>& doubts);

/// Returns "bad" or "caution".
const char* tone_of(const Doubt& doubt);

/// Gives "Rank 2 of 14 in this ledger", or why there is none.
std::string rank_line(const Placing& placing);

/// Turns a row's path, such as `slo[0].metric`, into "slo 1 · metric".
std::string label_for_people(std::string_view path);

std::string capitalised(std::string text);

/// Returns the name of a lifecycle that has ended, or an empty text.
std::string_view ending_of(const Lifecycle& lifecycle);

/// Returns `{name: list}`, or null for an empty list, so that a template can leave out its frame.
PlainJson holding(const char* name, PlainJson list);

/// "2026-08-24 15:55 UTC"
std::string minute_of(Time time);

/// The request's own address, with one parameter changed.
std::string link_with(const Request& request, const std::string& name, std::uint64_t value);

/// One page of a list that is held whole. The parameter `name` is the place of its first row.
struct Slice {
  Slice(const Request& request, const std::string& name, std::size_t total, std::size_t rows);

  std::size_t begin;
  std::size_t end;
  PlainJson pager;  ///< Null if there is one page.
};

}  // namespace kledger
