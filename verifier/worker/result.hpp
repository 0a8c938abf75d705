#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ledger/json/parse.hpp"
#include "ledger/rules/submission.hpp"
#include "verifier/worker/job.hpp"

namespace kledger {

/// What the worker vouches for, where a harness's output is silent.
struct Assertions {
  std::string protocol;  ///< The digest of the protocol that was followed.
  std::string hardware;
  std::string architecture;
  std::optional<Milliseconds> utc_offset;  ///< Of a trace's timestamps.
  Time measured_at = now();                ///< For a result that has no time of its own.
};

/// What a harness found, before it is made into manifests.
struct Reading {
  Json run;          ///< `status`, `observedAt`, and what was measured: part of a run's `spec`.
  Json environment;  ///< An environment's `spec`.
};

/// An environment's `spec` for what a harness said of its `hardware`, completed by `asserted`.
/// Throws if a run that `passed` could not count for want of a flag.
Json environment_for(const Job& job, Json hardware, const Assertions& asserted, bool passed);

/// The statement and records of a rerun.
struct RerunDraft {
  Draft draft;
  std::vector<Listed> records;
};

/// Reads a result: a manifest bundle, a SOL-ExecBench trace, a measurement, or an outcome of
/// run_job() that printed one of those or failed. `evidence` are the bytes of further files.
RerunDraft draft_rerun(const Job& job, const std::string& result, const Place& place,
                       std::vector<std::string> evidence, const Assertions& asserted);

}  // namespace kledger
