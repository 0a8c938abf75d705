#include "ledger/index/compare.hpp"

#include "ledger/base/bytes.hpp"
#include "ledger/base/errors.hpp"
#include "ledger/manifest/comparison.hpp"
#include "ledger/rules/stored_record.hpp"

namespace kledger {
namespace {

using Rows = std::vector<std::pair<std::string, std::string>>;

// Each of these tables only grows, and its keys end with a position.
constexpr std::array compared_tables{tables::entries,  tables::hashes,   tables::facts,
                                     tables::lists,    tables::payloads, tables::signers,
                                     tables::setbacks, tables::exports};

// Gives the next rows of `table` that belong to the first `size` entries.
Rows next_rows(const Transaction& rows, Table table, const std::string& from, std::uint64_t size) {
  constexpr std::size_t rows_in_a_step = 4096;
  Rows found;
  rows.scan(table, from, [&](std::string_view key, std::string_view value) {
    if (from_big_endian(key.substr(key.size() - sizeof(Position))) < size)
      found.emplace_back(key, value);
    return found.size() < rows_in_a_step;
  });
  return found;
}

// An audit's index has neither manifests nor groups, so these are checked by what they must be.
bool has_what_readers_need(const Snapshot& served, const Snapshot& derived, Position first,
                           std::uint64_t size) {
  const Facts facts = derived.facts(first);
  if (facts.kind != Kind::artifact) std::ignore = served.record_bytes(first);
  const auto workload =
      facts.kind == Kind::benchmark_run ? find_record(derived, facts.workload) : std::nullopt;
  return !workload || workload->first >= size || !is_workload(workload->kind()) ||
         served.find_run_in_group(comparison_key(facts, workload->facts));
}

}  // namespace

void compare_indexes(const QueryIndex& served, const Snapshot& derived,
                     const std::stop_token& stop) {
  const std::uint64_t size = std::min(Snapshot(served).size(), derived.size());
  derived.lookups_.written();
  derived.payloads_.written();
  for (const Table table : compared_tables) {
    for (std::string from(1, '\0'); !stop.stop_requested();) {
      const Snapshot log(served);
      const Rows rows = next_rows(derived.transaction_, table, from, size);
      // A scan and a search take different ways through the pages, so both are tried.
      const auto is_found = [&](const auto& row) {
        return log.transaction_.find(table, row.first) == row.second &&
               (table != tables::facts ||
                has_what_readers_need(log, derived, from_big_endian(row.first), size));
      };
      if (next_rows(log.transaction_, table, from, size) != rows ||
          !std::ranges::all_of(rows, is_found))
        throw log.transaction_.database().damaged("it differs from what an audit derives");
      if (rows.empty()) break;
      from = rows.back().first + '\0';
    }
  }
  for (unsigned part = 0; part < 256 && !stop.stop_requested(); ++part) {
    const Snapshot log(served);
    log.find_roots();
    log.lookups_.check_pages_under(fmt::format("{:02x}", part));
    log.payloads_.check_pages_under(fmt::format("{:02x}", part));
  }
}

}  // namespace kledger
