#include "ledger/intake/export_rows.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace kledger {
namespace {

// In the order in which KernelIndex writes them, so pointers to them compare as places in a file.
constexpr std::array<ExportTable, 16> export_tables{{
    {"sources"},
    {"projects", true},
    {"operations", true, "semanticDigest"},
    {"operation_aliases"},
    {"workloads", true, "workloadDigest"},
    {"implementations", true, "implementationDigest"},
    {"benchmark_runs", true, "runDigest"},
    {"measurements"},
    {"record_events"},
    {"artifacts"},
    {"model_revisions", true, "modelDigest"},
    {"serving_stack_revisions", true, "stackDigest"},
    {"serving_configurations", true, "configurationDigest"},
    {"serving_workloads", true, "workloadDigest"},
    {"serving_runs", true, "runDigest"},
    {"serving_measurements"},
}};

}  // namespace

const ExportTable* find_export_table(std::string_view name) {
  const auto* found = std::ranges::find(export_tables, name, &ExportTable::name);
  return found == export_tables.end() ? nullptr : found;
}

void ExportRows::add(std::string_view table, const Json& row) {
  if (empty()) first_table_ = table;
  const ExportTable* known = find_export_table(table);
  if (known == nullptr) return;
  if (furthest_ == nullptr || furthest_ < known) furthest_ = known;
  for (const char* column : {"createdAt", "publishedAt", "retractedAt"})
    newest_ = std::max(newest_, parse_time(row[column].text()));

  const auto promise = [this](const Json& name, std::string_view kept_by) {
    if (name.is_text()) promised_[name.text()] = find_export_table(kept_by);
  };
  const auto keep = [this](const Json& name) {
    if (!kept_.empty() && kept_.back() == name.text()) return;
    promised_.erase(kept_.emplace_back(name.text()));
  };
  const Json& spec = row["manifest"]["spec"];
  if (table == "sources") promise(row["id"], "serving_runs");
  if (table == "implementations") promise(spec["source"]["contentDigest"], "artifacts");
  if (table == "benchmark_runs" && row["primaryValue"].is_number())
    promise(row["id"], "measurements");
  if (table == "serving_runs" && !spec["measurements"].items().empty())
    promise(row["id"], "serving_measurements");
  if (table.ends_with("_runs")) keep(row["sourceId"]);
  if (table.ends_with("measurements")) keep(row["runId"]);
  if (table == "artifacts") keep(row["contentDigest"]);
}

void ExportRows::absorb(ExportRows later) {
  if (empty()) first_table_ = std::move(later.first_table_);
  furthest_ = std::max(furthest_, later.furthest_, std::less());
  newest_ = std::max(newest_, later.newest_);
  for (const std::string& name : later.kept_) promised_.erase(name);
  promised_.merge(later.promised_);
}

std::optional<std::string> ExportRows::sign_of_cut() const {
  if (!starts_as_export()) return std::nullopt;
  // Once the file is past a table, what that lacks was lacking upstream too.
  const ExportTable* awaited = nullptr;
  for (const auto& [name, table] : promised_) {
    if (table >= furthest_ && (awaited == nullptr || table < awaited)) awaited = table;
  }
  if (awaited == nullptr) return std::nullopt;
  return fmt::format("it ends in the table {}, and lacks rows of {} that earlier rows need",
                     furthest_->name, awaited->name);
}

}  // namespace kledger
