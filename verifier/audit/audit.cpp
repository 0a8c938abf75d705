#include "verifier/audit/audit.hpp"

#include <unordered_set>

#include "ledger/base/text.hpp"
#include "ledger/index/compare.hpp"
#include "ledger/index/replay.hpp"
#include "ledger/json/plain.hpp"
#include "ledger/manifest/comparison.hpp"
#include "ledger/rules/evidence.hpp"
#include "verifier/audit/content_check.hpp"
#include "verifier/audit/layout_check.hpp"

namespace kledger {
namespace {

void check_extends(const Checkpoint& since, const Checkpoint& latest, const Snapshot& log,
                   Findings& findings) {
  if (since.size() > latest.size()) {
    throw uncheckable(code::too_old, "this copy has {} entries, and is behind the checkpoint of {}",
                      latest.size(), since.size());
  }
  if (tree_root(since.size(), log) != since.head().root) {
    findings.fail(
        refused(code::fork, "the log does not extend the checkpoint of size {}", since.size()));
  }
}

void count_records(const Snapshot& log, AuditReport& report) {
  std::unordered_set<Digest> keys;
  log.scan_records(0, [&](Position first, const Digest& digest, const Facts& facts) {
    ++report.kinds[name_of(facts.kind)];
    const auto run = facts.kind == Kind::benchmark_run ? find_standing(log, digest) : std::nullopt;
    if (!run) return true;
    const Assessment assessment = assess_run(log, *run);
    ++report.evidence[name_of(assessment.level)];
    if (assessment.workload) keys.insert(comparison_key(facts, *assessment.workload));
    for (const auto& [code, message] : assessment.warnings)
      report.findings.warnings.push_back({code, first, message});
    return true;
  });
  report.comparison_keys = keys.size();
}

void check_log(const FileTree& files, const Trust& trust, const AuditOptions& options,
               AuditReport& report) {
  const Checkpoint& checkpoint = report.checkpoint.emplace(read_checkpoint(files));
  const QueryIndex index(TemporaryFolder(options.scratch).path(),
                         Database::Life::scratch);  // Its files have no names.
  Appender log(index);
  log.start_afresh(checkpoint.origin());
  StrayCheck strays(files, checkpoint.size());
  report.findings = replay_for(trust, files, checkpoint, log, options.stop);
  if (log.size() < checkpoint.size()) return;
  std::move(strays).finish(log, report.findings);
  for (const Checkpoint& earlier : options.since)
    check_extends(earlier, checkpoint, log, report.findings);
  if (options.seen && options.seen->size() <= checkpoint.size())
    check_extends(*options.seen, checkpoint, log, report.findings);
  if (!report.findings.ok()) return;
  report.findings.check([&] {
    const std::uint64_t size = require_witnessed(checkpoint, files, log, trust, options.quorum);
    if (size == checkpoint.size()) return;
    report.findings.warnings.push_back(
        {code::quorum_not_met, size, "the entries from here on await their witnesses"});
  });
  if (!report.findings.ok()) return;
  if (options.served != nullptr) compare_indexes(*options.served, log, options.stop);
  report.as_of = format_time(log.latest_time());
  count_records(log, report);
  check_content(files, log, report.findings, options.stop);
}

}  // namespace

std::uint64_t require_witnessed(const Checkpoint& latest, const FileTree& files,
                                const Snapshot& log, const Trust& trust, Quorum quorum) {
  require_trusted(latest, log.policies(), trust, Quorum::ignored);
  const std::string note = log.usable_as_witnessed(files.witnessed_checkpoint());
  const Checkpoint witnessed = note.empty() ? latest : Checkpoint::parse(note);
  const bool latest_will_do = quorum == Quorum::ignored || trust.has_quorum(latest);
  // Readers of this copy are given the earlier one, so the log must have signed it in any case.
  if (!latest_will_do || trust.log_signers(witnessed).empty()) require_signed(witnessed, trust);
  return latest_will_do ? latest.size() : witnessed.size();
}

Findings replay_for(const Trust& trust, const FileTree& files, const Checkpoint& checkpoint,
                    Appender& log, const std::stop_token& stop) {
  try {
    return replay(files, checkpoint.head(), log, stop);
  } catch (const UpgradeAnnounced& announced) {
    Findings findings;
    findings.check([&] { require_pinned(announced.first_policy, checkpoint, trust); });
    if (findings.ok()) throw;
    return findings;
  }
}

AuditReport audit(const FileTree& files, const Trust& trust, const AuditOptions& options) {
  for (const Checkpoint& earlier : options.since) {
    if (trust.log_signers(earlier).empty())
      throw bad_usage("the earlier checkpoint is not signed by the trusted log");
  }
  AuditReport report;
  try {
    check_log(files, trust, options, report);
  } catch (const Error& error) {
    // What is proven false stays so, even if the rest cannot be checked.
    if (report.findings.ok() || error.failure() == Failure::refused) report.findings.fail(error);
  }
  return report;
}

void to_json(PlainJson& out, const Finding& finding) {
  out = {
      {"code", finding.code}, {"index", finding.position}, {"message", printable(finding.message)}};
}

void to_json(PlainJson& out, const AuditReport& report) {
  const auto& checkpoint = report.checkpoint;
  out = {{"ok", report.findings.ok()},
         {"kinds", report.kinds},
         {"evidence", report.evidence},
         {"comparisonKeys", report.comparison_keys},
         {"warnings", report.findings.warnings},
         {"failures", report.findings.failures},
         {"size", checkpoint ? checkpoint->size() : 0}};
  if (checkpoint) out.update({{"origin", checkpoint->origin()}, {"checkpoint", checkpoint->str()}});
  set_if_given(out, "asOf", report.as_of);
}

}  // namespace kledger
