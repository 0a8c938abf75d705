#pragma once

#include <map>
#include <stop_token>

#include "ledger/index/findings.hpp"
#include "ledger/index/snapshot.hpp"
#include "ledger/log/trust.hpp"
#include "ledger/store/location.hpp"

namespace kledger {

/// Whether to insist on the witnesses. Those who cosign, or gather cosignatures, cannot.
enum class Quorum : bool { ignored, required };

struct AuditOptions {
  std::optional<Checkpoint> since{};  ///< An earlier checkpoint that the log must extend.
  Quorum quorum = Quorum::required;
  Path scratch = std::filesystem::temp_directory_path();
  std::stop_token stop{};
};

struct AuditReport {
  Findings findings;
  std::optional<Checkpoint> checkpoint;
  std::string as_of;
  std::map<std::string_view, std::uint64_t> kinds;     ///< Distinct records.
  std::map<std::string_view, std::uint64_t> evidence;  ///< Benchmark runs, by level.
  std::uint64_t comparison_keys = 0;

  [[nodiscard]] Json json() const;
};

/// Checks a whole ledger from its files, trusting only `trust`. Throws if it cannot check.
AuditReport audit(const FileTree& files, const Trust& trust, const AuditOptions& options = {});

/// require_trusted(), with refusals added to `findings`.
void check_trusted(const Checkpoint& checkpoint, const View& log, const Trust& trust, Quorum quorum,
                   Findings& findings);

}  // namespace kledger
