#pragma once

// A later listing replaces an earlier one, so an export that comes late could undo a newer one.

#include "ledger/intake/export_stamp.hpp"
#include "ledger/rules/stored_record.hpp"

namespace kledger {

/// Returns `offered` without the members that would replace those of `listed`.
Json only_additions(const Json& listed, Json offered);

/// For when dates do not put two exports in order: whether `offered` says what `record` was listed
/// with before, and nothing shows `source` to be newer than the listing that replaced that.
bool restores_earlier_listing(const View& ledger, const StoredRecord& record, const Json& offered,
                              const ExportStamp& source);

}  // namespace kledger
