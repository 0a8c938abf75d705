#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "ledger/intake/left_out.hpp"
#include "ledger/intake/shelved_inputs.hpp"
#include "ledger/rules/submission.hpp"
#include "ledger/rules/view.hpp"

namespace kledger {

struct ImportOptions {
  bool allow_older = false;           ///< Whether an older export may replace newer listings.
  bool leave_corrections = false;     ///< Whether corrections wait for a maintainer.
  std::vector<Correction> waiting{};  ///< Those that an earlier import left for one.
  std::optional<PublicKey>
      author{};  ///< If an author signs, what others have listed is left as it is.
};

/// What an import would add to a ledger. All that could refuse it has been checked.
struct ImportPlan {
  std::unique_ptr<Shelf> shelf;
  std::deque<Shelved> to_publish;
  std::vector<Draft> corrections;
  std::vector<Correction> left;  ///< In place of `corrections`, when they are to wait.
  std::vector<Warning> warnings;
  SkippedCounts skipped;
  LeftOut left_out;

  std::optional<ExportFile> newest_export;    ///< Of those in the input.
  std::optional<ImportedExport> last_export;  ///< Looked up only if the input has an export.
  std::optional<ExportStamp> stamp;           ///< What the publications will bear.

  std::size_t added = 0;     ///< Manifests that the ledger lacks.
  std::size_t existing = 0;  ///< Manifests that it has,
  std::size_t relisted = 0;  ///< of which these have a listing that says something new,
  std::size_t kept = 0;      ///< and these keep one that is newer than the export's.
  std::size_t artifacts = 0;
  std::size_t retracted = 0;
  std::size_t superseded = 0;
  std::size_t unchecked_keys = 0;

  [[nodiscard]] bool empty() const { return to_publish.empty() && corrections.empty(); }

  /// Throws unless `key` may sign all of it.
  void require_roles(const PublicKey& key, const Policy& policy) const;
};

ImportPlan plan_import(ShelvedInputs inputs, const Snapshot& ledger,
                       const ImportOptions& options = {});

/// Signs the plan on all cores, and hands it to `commit` in order, one batch at a time. Only a
/// batch and the start of the next are in memory.
void sign_import(ImportPlan& plan, const std::string& origin, const Signer& signer,
                 const std::function<void(std::vector<Submission>)>& commit);

}  // namespace kledger
