#pragma once

// What the commands that make and run jobs share.

#include "verifier/cli/session.hpp"
#include "verifier/worker/forecast.hpp"
#include "verifier/worker/job.hpp"
#include "verifier/worker/result.hpp"
#include "verifier/worker/source.hpp"

namespace kledger {

/// Makes the job for a proven run, without its source.
Job prepare_job(Session& session, const RecordVerdict& run);

/// Judges a rerun that is not yet sent, from proofs of the records that bear on it.
Forecast forecast_of(Session& session, const Submission& rerun);

/// Returns the bytes of an artifact, checked against `digest`, if it stands in the ledger.
std::optional<std::string> held_artifact(Session& session, const Digest& digest);

/// The places that --sources and --site name.
SourcePlaces source_places(const Arguments& arguments);

/// What the options assert of a result. Throws a usage error for a bad --utc-offset.
Assertions assertions_in(const Arguments& arguments);

/// The words after `--`. Throws a usage error if there are none.
std::vector<std::string> harness_words(const Arguments& arguments);

Milliseconds harness_time_limit(const Arguments& arguments);

/// Runs `kledger worker`.
int run_worker(Session& session);

}  // namespace kledger
