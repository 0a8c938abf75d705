#include "ledger/intake/relisting.hpp"

namespace kledger {

Json only_additions(const Json& listed, Json offered) {
  for (const auto& [name, value] : listed.members()) {
    if (name != "ids" && offered.has(name)) offered.set(name, value);
  }
  return offered;
}

bool restores_earlier_listing(const View& ledger, const StoredRecord& record, const Json& offered,
                              const ExportStamp& source) {
  const Entry last = ledger.entry(record.standing.back());
  const auto last_source = stamp_of(*ledger.statement(last.by));
  if (last_source ? last_source->is_older_than(source) : source.generated > last.at) return false;
  Json earlier = Json::object();
  for (const Position position : record.standing) {
    if (const auto listing = ledger.entry(position).listing)
      earlier = merge_listings(std::move(earlier), listing->json());
    if (merge_listings(earlier, offered) == earlier) return true;
  }
  return false;
}

}  // namespace kledger
