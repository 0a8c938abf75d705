#include "ledger/intake/import.hpp"

#include "ledger/base/limits.hpp"
#include "ledger/base/pipeline.hpp"
#include "ledger/base/text.hpp"
#include "ledger/intake/corrections.hpp"
#include "ledger/intake/relisting.hpp"
#include "ledger/json/parse.hpp"
#include "ledger/rules/authority.hpp"
#include "ledger/rules/evidence.hpp"
#include "ledger/system/progress.hpp"

namespace kledger {
namespace {

// A publication must fit in one request, and a batch in memory.
constexpr std::size_t publication_bytes = 32 * limits::mib;
constexpr std::size_t batch_bytes = 40 * limits::mib;
constexpr std::size_t signing_task_bytes = limits::mib;

bool comes_late(const ImportPlan& plan) {
  return plan.newest_export && plan.last_export &&
         plan.newest_export->stamp.is_older_than(plan.last_export->stamp);
}

// Decides whether the ledger now follows `file`. An older export only fills gaps, so it does not.
void plan_stamp(const ExportFile& file, const ImportOptions& options, ImportPlan& plan) {
  const auto& last = plan.last_export;
  const bool is_newer = !last || last->stamp.is_older_than(file.stamp);
  const bool is_late = comes_late(plan) && !options.allow_older;
  if (is_late || plan.kept > 0) {
    const std::string why =
        is_late && last
            ? fmt::format("is older than the export imported last ({})", last->stamp.str())
            : "would bring back listings that have been replaced";
    plan.warnings.push_back(
        {code::older_export,
         fmt::format("{} {}. Kept {}{}; --allow-older reverts to this export's", file.label, why,
                     counted(plan.kept, "newer listing"), is_late ? " and every lifecycle" : "")});
  }
  if (!file.is_whole || is_late || (plan.kept > 0 && !is_newer)) return;
  plan.stamp = file.stamp;
  // With nothing else to publish, the pointer itself carries the stamp.
  if (plan.to_publish.empty() && file.pointer && (!last || last->stamp.file != file.stamp.file)) {
    plan.to_publish.push_back(
        plan.shelf->put_artifact(make_artifact(file.pointer->str()), {file.label}));
    ++plan.artifacts;
  }
}

// Counts `candidate`, and says whether it has anything to add.
bool adds_something(Shelved& candidate, const View& ledger, const ImportOptions& options,
                    ImportPlan& plan) {
  const auto stored = find_standing(ledger, candidate.record.digest);
  if (!stored) {
    ++(is_manifest(candidate.record.kind) ? plan.added : plan.artifacts);
    return true;
  }
  if (!is_manifest(candidate.record.kind)) return false;
  ++plan.existing;
  if (options.author && !is_own_record(ledger, stored->digest, *options.author)) return false;
  const Json listed = listing_of(ledger, *stored);
  Json offered = plan.shelf->json(candidate.listing);
  Json merged = merge_listings(listed, offered);
  if (merged != listed && candidate.from_export && plan.newest_export && !options.allow_older &&
      (comes_late(plan) ||
       restores_earlier_listing(ledger, *stored, offered, plan.newest_export->stamp))) {
    offered = only_additions(listed, std::move(offered));
    candidate.listing = plan.shelf->put_listings({&offered, 1}).front();
    const Json wanted = std::exchange(merged, merge_listings(listed, offered));
    plan.kept += merged != wanted ? 1 : 0;
  }
  // A publisher's listing, even an equal one, takes a record out of its author's hands.
  const bool takes_over =
      !options.author && std::ranges::all_of(stored->standing, [&](Position entry) {
        return is_self_published(ledger, entry);
      });
  const bool says_more = merged != listed || takes_over;
  plan.relisted += says_more ? 1 : 0;
  return says_more;
}

// What a record takes of a batch: its bytes, and about a kibibyte for its listing and entry.
std::size_t batch_share(std::size_t record_bytes) {
  return limits::kib + record_bytes;
}

// A value takes at least two bytes, which is bound enough for all but a large manifest.
std::size_t most_values_in(const Shelved& candidate, const Shelf& shelf) {
  const std::size_t bytes = candidate.record.bytes.size;
  if (!is_manifest(candidate.record.kind)) return 2;
  return candidate.listing.ids_and_json.size / 2 +
         (bytes < 32 * limits::kib ? bytes / 2 : count_json_values(shelf.bytes(candidate.record)));
}

std::vector<Shelved> take_publication(ImportPlan& plan) {
  std::vector<Shelved> taken;
  std::size_t bytes = 0;
  std::size_t values = limits::kib;  // The envelope and the frame have fewer than this.
  for (; !plan.to_publish.empty() && taken.size() < limits::subjects && bytes < publication_bytes;
       plan.to_publish.pop_front()) {
    const Shelved& next = plan.to_publish.front();
    bytes += next.record.bytes.size;
    values += most_values_in(next, *plan.shelf);
    if (values > limits::request_values && !taken.empty()) break;
    taken.push_back(next);
  }
  return taken;
}

// Takes as many publications as are worth handing to another core.
std::vector<std::vector<Shelved>> take_signing_task(ImportPlan& plan) {
  std::vector<std::vector<Shelved>> task;
  for (std::size_t bytes = 0; !plan.to_publish.empty() && bytes < signing_task_bytes;) {
    for (const Shelved& candidate : task.emplace_back(take_publication(plan)))
      bytes += batch_share(candidate.record.bytes.size);
  }
  return task;
}

Submission sign_publication(const std::vector<Shelved>& candidates, const ImportPlan& plan,
                            const std::string& origin, const Signer& signer) {
  Submission submission;
  Draft draft{statement_type<Publication>, {}};
  if (plan.stamp) draft.fields.set("nonce", plan.stamp->new_nonce());
  submission.records = plan.shelf->listed(candidates);
  for (const Listed& listed : submission.records) draft.subjects.push_back(listed.subject());
  submission.statement = draft.sign(origin, signer);
  return submission;
}

// KernelIndex shows a run that it has reproduced as verified, but its word is no rerun.
void warn_of_lower_levels(std::vector<std::pair<Digest, Level>> reproduced, const View& ledger,
                          ImportPlan& plan) {
  std::erase_if(reproduced, [&](const auto& shown) {
    const auto run = find_standing(ledger, shown.first);
    return run && assess_run(ledger, *run).level >= Level::verified;
  });
  if (reproduced.empty()) return;
  plan.warnings.push_back(
      {code::level_lower,
       fmt::format(
           "KernelIndex marks {} as reproducedByKernelindex, starting with {}. The ledger derives "
           "its own level, which is lower until a runner commits a rerun that counts",
           counted(reproduced.size(), "run"), reproduced.front().first.str())});
}

}  // namespace

void ImportPlan::require_roles(const PublicKey& key, const Policy& policy) const {
  if (!to_publish.empty() && !policy.grants(key, Role::author))
    require_role(key, Role::publisher, policy, "publish, as an author may their own runs");
  if (corrections.empty()) return;
  require_role(key, Role::maintainer, policy,
               fmt::format("retract or supersede {} as the input does, first {} (--corrections "
                           "FILE leaves that to one)",
                           counted(corrections.size(), "record"),
                           corrections.front().subjects.front().digest.str()));
}

ImportPlan plan_import(ShelvedInputs inputs, const Snapshot& ledger, const ImportOptions& options) {
  ImportPlan plan;
  plan.skipped = std::move(inputs.skipped);
  if (!inputs.exports.empty()) {
    plan.newest_export = inputs.exports.back();
    plan.last_export = last_export_in(ledger);
  }
  // A newer export has spoken for the records that the ledger holds, and may have taken these back.
  if (comes_late(plan) && !options.allow_older) {
    std::erase_if(inputs.corrections, [&](const Correction& row) {
      const Shelved* run = inputs.find(row.record);
      return run != nullptr && run->from_export && find_record(ledger, row.record);
    });
  }
  std::vector<Correction> waiting = options.waiting;
  if (plan.newest_export && plan.newest_export->is_whole && !comes_late(plan))
    withdraw_retractions(inputs, ledger, waiting, plan.warnings);
  std::ranges::move(waiting, std::back_inserter(inputs.corrections));

  {
    const KnownManifests known(inputs, &ledger);
    plan.unchecked_keys = known.check_claims();
    plan.left_out = LeftOut::of(inputs, known, ledger);
    std::erase_if(inputs.corrections, [&](const Correction& row) {
      return plan.left_out.digests.contains(row.record) && !find_record(ledger, row.record);
    });
    for (NeededCorrection& needed :
         plan_corrections(inputs, known, plan.left_out, ledger, plan.warnings)) {
      if (options.leave_corrections) {
        plan.left.push_back(std::move(needed.source));
        continue;
      }
      ++(needed.source.retracted_at.empty() ? plan.superseded : plan.retracted);
      plan.corrections.push_back(std::move(needed.draft));
    }
  }
  warn_of_lower_levels(std::move(inputs.reproduced_upstream), ledger, plan);
  plan.shelf = std::move(inputs.shelf);
  for (; !inputs.candidates.empty(); inputs.candidates.pop_front()) {
    Shelved& candidate = inputs.candidates.front();
    if (plan.left_out.digests.contains(candidate.record.digest) ||
        !adds_something(candidate, ledger, options, plan))
      continue;
    plan.shelf->require_valid_listing(candidate);
    plan.to_publish.push_back(candidate);
  }
  for (const OddRow& row : plan.left_out.rows)
    plan.warnings.push_back({code::row_skipped, fmt::format("skipped {}", row.why.what())});
  if (const auto file = plan.newest_export) plan_stamp(*file, options, plan);
  return plan;
}

void sign_import(ImportPlan& plan, const std::string& origin, const Signer& signer,
                 const std::function<void(std::vector<Submission>)>& commit) {
  // The plan has not checked the text of a correction, and one that is refused must write nothing.
  std::vector<Submission> corrections;
  for (const Draft& draft : plan.corrections) corrections.push_back({draft.sign(origin, signer)});

  ProgressBar progress("Importing manifests");
  const std::size_t total = plan.to_publish.size();
  std::size_t done = 0;
  std::vector<Submission> batch;
  std::size_t bytes = 0;
  const auto add_to_batch = [&](std::vector<Submission> some) {
    for (Submission& submission : some) {
      if (bytes >= batch_bytes) {
        commit(std::exchange(batch, {}));
        bytes = 0;
      }
      for (const Listed& listed : submission.records)
        bytes += batch_share(listed.record.bytes.size());
      progress.show(done += submission.records.size(), total);
      batch.push_back(std::move(submission));
    }
  };
  Pipeline<std::vector<Submission>> signing(add_to_batch);
  while (!plan.to_publish.empty()) {
    signing.add([&plan, &origin, &signer, task = take_signing_task(plan)] {
      std::vector<Submission> some;
      for (const std::vector<Shelved>& candidates : task)
        some.push_back(sign_publication(candidates, plan, origin, signer));
      return some;
    });
  }
  signing.finish();
  add_to_batch(std::move(corrections));
  if (!batch.empty()) commit(std::move(batch));
}

}  // namespace kledger
