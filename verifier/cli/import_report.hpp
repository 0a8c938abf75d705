#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ledger/intake/import.hpp"
#include "ledger/json/plain.hpp"

namespace kledger {

/// What `import` says of a plan. Make it before the plan is signed, which uses up the records.
class ImportReport {
 public:
  /// `plan` must outlive this. `lands` is false if nothing is to be sent to the ledger.
  ImportReport(const ImportPlan& plan, bool lands, std::string corrections_file);

  void print() const;
  [[nodiscard]] PlainJson json() const;

 private:
  const ImportPlan& plan_;
  bool lands_;
  std::string corrections_file_;
  std::vector<Digest> artifacts_;
  std::vector<Warning> warnings_;
};

void print_last_export(const std::optional<ImportedExport>& last);

void to_json(PlainJson& out, const ExportStamp& stamp);
void to_json(PlainJson& out, const ImportedExport& imported);

}  // namespace kledger
