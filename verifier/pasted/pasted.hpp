#pragma once

// Checks pasted manifests, run pages and replies of KernelIndex's API against a ledger.

#include <string>
#include <string_view>
#include <vector>

#include "verifier/paper/check.hpp"

namespace kledger {

/// One pasted manifest, and how the words around it agree with the ledger. The lists are empty if
/// the ledger lacks the record, and all their texts are printable().
struct PastedRecord {
  Digest digest;
  std::size_t line;
  RecordVerdict verdict;
  std::vector<std::string> contradicted{};  ///< Sentences on what is false, with both values.
  std::vector<std::string> doubtful{};      ///< The same, on what may differ honestly.
  std::vector<std::string> checked{};       ///< Fields that were compared, whatever the result.
  std::vector<std::string> unchecked{};     ///< Fields that could not be.
};

struct Pasted {
  std::vector<PastedRecord> records;
  std::vector<Warning> warnings;
  bool about_one_record;  ///< One manifest, or one run and then what it names.
};

/// Checks each manifest in `text`, and each field of the page or reply around it. `ask` is asked
/// for a rank only where one is shown. Throws as read_manifests() does, and if `ask` gives no
/// verdict on a pasted manifest.
Pasted check_pasted(std::string_view text, const std::string& label, const Oracle& ask);

}  // namespace kledger
