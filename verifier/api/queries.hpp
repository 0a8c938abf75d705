#pragma once

// Questions put to an index, shared by the JSON routes and the pages.

#include "ledger/index/snapshot.hpp"
#include "verifier/http/router.hpp"
#include "verifier/verdict/ref.hpp"
#include "verifier/verdict/verdict.hpp"

namespace kledger {

/// Returns `ref`, with a prefix made whole.
std::variant<Ref, Unresolved> complete(const ProvableLog& log, const Ref& ref);

/// As complete(), but throws `NOT_FOUND`, or `AMBIGUOUS_REF` with the candidates.
Ref require_complete(const ProvableLog& log, const Ref& ref);

/// Gives the index's word on `ref`. Here and below, `most_events` is as in verdict_on().
Answer ask(const ProvableLog& log, const Ref& ref, Extras extras = {},
           std::size_t most_events = SIZE_MAX);

/// Gives the verdict on a record that stood at `at`, or stands now if that is empty. Throws
/// `NOT_FOUND` or `RECORD_REVOKED`.
RecordVerdict require_record(const ProvableLog& log, const Ref& ref, Extras extras = {},
                             const std::string& at = "", std::size_t most_events = SIZE_MAX);

/// As require_record(), with a run's rank and a note's fate, which come from the index's
/// cache. A run's own notes are left for Snapshot::read_notes().
RecordVerdict require_ranked(const Snapshot& log, const Ref& ref, const std::string& at = "",
                             std::size_t most_events = SIZE_MAX);

LoggedStatement note_with_words(const Snapshot& log, const NoteFate& fate);

/// Says what had become of the note at `position` when the log had `size` entries.
NoteFate fate_of(const Snapshot& log, Position position, std::uint64_t size);

/// The size that `at` names: a size, a time, or a date, which means the end of that day in UTC.
std::uint64_t size_at(const ProvableLog& log, const std::string& at);

template <class Row>
struct Page {
  std::vector<Row> rows;
  std::optional<Position> next;  ///< The cursor of the following page.
};

/// A page may come back short, with a cursor, so that a rare filter cannot hold a thread for long.
constexpr std::size_t most_scanned_for_a_page = 50'000;

constexpr std::size_t largest_page = 1000;

/// The request's `limit`. Throws a usage error if it is out of range.
std::size_t page_size(const Request& request, std::size_t fallback = 100);

/// Returns `others`, and after them `cursor` and `limit`.
std::vector<Parameter> with_paging(std::vector<Parameter> others);

/// Gives the `next` of a reply, which is null on the last page.
PlainJson cursor_json(std::optional<std::uint64_t> next);

/// Returns the comparison key that `ref` is, or is the start of. Throws `AMBIGUOUS_REF`.
std::optional<Digest> find_comparison_key(const Snapshot& log, const Ref& ref);

struct FoundGroup {
  Digest key;
  std::uint64_t size;  ///< Of the log in which it is so.
  std::shared_ptr<const Group> group;
};

/// Finds a group as of `size`, or of now. Throws `NOT_FOUND` if no run had the comparison key.
FoundGroup require_group(const Snapshot& log, const std::string& key,
                         std::optional<std::uint64_t> size);

}  // namespace kledger
