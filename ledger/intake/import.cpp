#include "ledger/intake/import.hpp"

#include "ledger/base/limits.hpp"
#include "ledger/base/pipeline.hpp"
#include "ledger/base/text.hpp"
#include "ledger/intake/corrections.hpp"
#include "ledger/intake/relisting.hpp"
#include "ledger/json/parse.hpp"
#include "ledger/rules/authority.hpp"
#include "ledger/rules/evidence.hpp"

namespace kledger {
namespace {

// A publication must fit in one request, and a batch in memory.
constexpr std::size_t publication_bytes = 32 * limits::mib;
constexpr std::size_t batch_bytes = 48 * limits::mib;
constexpr std::size_t publications_per_task = 16;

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
        {code::older_export, fmt::format("{} {}. Kept {}; --allow-older reverts to this export's",
                                         file.label, why, counted(plan.kept, "newer listing"))});
  }
  if (!file.is_whole || is_late || (plan.kept > 0 && !is_newer)) return;
  plan.stamp = file.stamp;
  // With nothing else to publish, the pointer itself carries the stamp.
  if (plan.to_publish.empty() && file.pointer && (!last || last->stamp.file != file.stamp.file)) {
    plan.to_publish.push_back({make_artifact(file.pointer->str()), Json::object(), {file.label}});
    ++plan.artifacts;
  }
}

// Counts `candidate`, and says whether it has anything to add.
bool adds_something(Candidate& candidate, const View& ledger, const ImportOptions& options,
                    ImportPlan& plan) {
  const auto stored = find_standing(ledger, candidate.record.digest);
  if (!stored) {
    ++(is_manifest(candidate.record.kind()) ? plan.added : plan.artifacts);
    return true;
  }
  if (!is_manifest(candidate.record.kind())) return false;
  ++plan.existing;
  const Json listed = listing_of(ledger, *stored);
  Json merged = merge_listings(listed, candidate.listing);
  if (merged != listed && candidate.from_export && plan.newest_export && !options.allow_older &&
      (comes_late(plan) ||
       restores_earlier_listing(ledger, *stored, candidate.listing, plan.newest_export->stamp))) {
    candidate.listing = only_additions(listed, std::move(candidate.listing));
    const Json wanted = std::exchange(merged, merge_listings(listed, candidate.listing));
    plan.kept += merged != wanted ? 1 : 0;
  }
  const bool says_more = merged != listed;
  plan.relisted += says_more ? 1 : 0;
  return says_more;
}

Listed to_listed(Candidate candidate) try {
  if (!is_manifest(candidate.record.kind())) return {std::move(candidate.record)};
  Listing listing(candidate.listing);
  return {std::move(candidate.record), std::move(listing)};
} catch (const Error& error) {
  throw error.at(candidate.place.str());
}

std::size_t values_in(const Json& value) {
  std::size_t count = 2;
  for (const Json& item : value.items()) count += values_in(item);
  for (const auto& [name, member] : value.members()) count += values_in(member);
  return count;
}

// A value takes at least two bytes, which is bound enough for all but a large manifest.
std::size_t most_values_in(const Candidate& candidate) {
  const std::string& bytes = candidate.record.bytes;
  if (!is_manifest(candidate.record.kind())) return 2;
  return values_in(candidate.listing) +
         (bytes.size() < 32 * limits::kib ? bytes.size() / 2 : count_json_values(bytes));
}

std::vector<Candidate> take_publication(std::deque<Candidate>& candidates) {
  std::vector<Candidate> taken;
  std::size_t bytes = 0;
  std::size_t values = limits::kib;  // The envelope and the frame have fewer than this.
  for (; !candidates.empty() && taken.size() < limits::subjects && bytes < publication_bytes;
       candidates.pop_front()) {
    bytes += candidates.front().record.bytes.size();
    values += most_values_in(candidates.front());
    if (values > limits::request_values && !taken.empty()) break;
    taken.push_back(std::move(candidates.front()));
  }
  return taken;
}

Submission sign_publication(std::vector<Candidate> candidates,
                            const std::optional<ExportStamp>& stamp, const std::string& origin,
                            const Signer& signer) {
  Submission submission;
  Draft draft{statement_type<Publication>, {}};
  if (stamp) draft.fields.set("nonce", stamp->new_nonce());
  for (Candidate& candidate : candidates) {
    draft.subjects.push_back(
        submission.records.emplace_back(to_listed(std::move(candidate))).subject());
  }
  submission.statement = draft.sign(origin, signer);
  return submission;
}

// KernelIndex shows a run that it has reproduced as verified, but its word is no rerun.
void warn_of_lower_levels(std::vector<Digest> reproduced, const View& ledger, ImportPlan& plan) {
  std::erase_if(reproduced, [&](const Digest& digest) {
    const auto run = find_standing(ledger, digest);
    return run && assess_run(ledger, *run).level >= Level::verified;
  });
  if (reproduced.empty()) return;
  plan.warnings.push_back(
      {code::level_lower,
       fmt::format(
           "KernelIndex marks {} as reproducedByKernelindex, starting with {}. The ledger derives "
           "its own level, which is lower until a runner commits a rerun that counts",
           counted(reproduced.size(), "run"), reproduced.front().str())});
}

}  // namespace

void ImportPlan::require_roles(const PublicKey& key, const Policy& policy) const {
  if (!to_publish.empty()) require_role(key, Role::publisher, policy, "publish");
  if (corrections.empty()) return;
  require_role(key, Role::maintainer, policy,
               fmt::format("retract or supersede {} as the input does, first {} (--corrections "
                           "FILE leaves that to one)",
                           counted(corrections.size(), "record"),
                           corrections.front().subjects.front().digest.str()));
}

ImportPlan plan_import(Inputs inputs, const View& ledger, const ImportOptions& options) {
  ImportPlan plan;
  plan.skipped = std::move(inputs.skipped);
  if (!inputs.exports.empty()) {
    plan.newest_export = inputs.exports.back();
    plan.last_export = last_export_in(ledger);
  }

  {
    const KnownManifests known(inputs, &ledger);
    plan.unchecked_keys = known.check_claims();
    for (NeededCorrection& needed : plan_corrections(inputs, known, ledger, plan.warnings)) {
      if (options.leave_corrections) {
        plan.left.push_back(std::move(needed.source));
        continue;
      }
      ++(needed.source.retracted_at.empty() ? plan.superseded : plan.retracted);
      plan.corrections.push_back(std::move(needed.draft));
    }
  }
  warn_of_lower_levels(std::move(inputs.reproduced_upstream), ledger, plan);
  for (; !inputs.candidates.empty(); inputs.candidates.pop_front()) {
    Candidate& candidate = inputs.candidates.front();
    if (adds_something(candidate, ledger, options, plan))
      plan.to_publish.push_back(std::move(candidate));
  }
  if (const auto file = plan.newest_export) plan_stamp(*file, options, plan);
  return plan;
}

void sign_import(ImportPlan& plan, const std::string& origin, const Signer& signer,
                 const std::function<void(std::vector<Submission>)>& commit) {
  // All is signed before any is committed, so that a listing which is refused writes nothing.
  std::deque<Submission> all;
  Pipeline<std::vector<Submission>> signing(
      [&](std::vector<Submission> some) { std::ranges::move(some, std::back_inserter(all)); });
  while (!plan.to_publish.empty()) {
    std::vector<std::vector<Candidate>> task;
    while (!plan.to_publish.empty() && task.size() < publications_per_task)
      task.push_back(take_publication(plan.to_publish));
    signing.add([&plan, &origin, &signer, task = std::move(task)]() mutable {
      std::vector<Submission> some;
      some.reserve(task.size());
      for (auto& candidates : task)
        some.push_back(sign_publication(std::move(candidates), plan.stamp, origin, signer));
      return some;
    });
  }
  signing.finish();
  for (const Draft& correction : plan.corrections) all.push_back({correction.sign(origin, signer)});

  while (!all.empty()) {
    std::vector<Submission> batch;
    for (std::size_t bytes = 0; !all.empty() && bytes < batch_bytes; all.pop_front()) {
      for (const Listed& listed : all.front().records)
        bytes += limits::kib + listed.record.bytes.size();
      batch.push_back(std::move(all.front()));
    }
    commit(std::move(batch));
  }
}

}  // namespace kledger
