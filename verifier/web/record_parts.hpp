#pragma once

// The parts of a record's page, which record_model() puts together.

#include "verifier/web/feed_index.hpp"
#include "verifier/web/models.hpp"

namespace kledger {

/// What a reader must know before the number: corrections, rulings and warnings, gravest first.
PlainJson banners_model(const Snapshot& log, const Present& record, FeedIndex& decisions);

/// The record's labelled rows, with the names that follow from it.
PlainJson sections_model(const View& log, const Present& record);

/// The https links to a record's code, its upstream result and KernelIndex.
PlainJson outward_links_model(const Present& record);

/// What `_rivals.html` lays out: a close run's exact value, and the groups that beat a leader.
PlainJson rivals_model(const Snapshot& log, const Present& run);

/// A run's reruns, attestations and reports, and what its forms need.
PlainJson replications_model(const Visit& visit, const Present& run);

}  // namespace kledger
