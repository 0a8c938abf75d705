#include "verifier/search/search_record.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "ledger/base/bytes.hpp"
#include "verifier/search/words.hpp"

namespace kledger {
namespace {

constexpr std::size_t trait_size_bytes = 4;

// A run's hardware and level rest on the manifests that it names, and on its reruns.
std::vector<Digest> unsettled_parts(const Facts& facts, const RunSummary& run) {
  std::vector<Digest> parts;
  for (const Reference& reference : references_of(facts)) {
    if (std::ranges::count(run.unresolved, reference.part) > 0) parts.push_back(reference.digest);
  }
  for (const Rerun& rerun : run.reruns) {
    parts.push_back(rerun.result);
    if (rerun.counts()) continue;
    parts.push_back(rerun.result_facts.environment);
    std::ranges::copy(rerun.result_facts.raw_evidence, std::back_inserter(parts));
  }
  return parts;
}

}  // namespace

Traits Traits::of(const Summary& record) {
  Traits traits{.kind = record.kind(),
                .lifecycle = record.lifecycle.state(),
                .status = record.facts.status,
                .source = record.description.source};
  if (const auto& run = record.run) {
    traits.level = run->level;
    traits.needs_rerun = record.kind() == Kind::benchmark_run && record.facts.passed() &&
                         run->level < Level::verified && record.lifecycle.active() &&
                         !run->rerun_of;
    traits.has_source = run->evidence.has_source;
    traits.hardware = run->hardware;
  }
  return traits;
}

std::string Traits::packed() const {
  std::string bytes{static_cast<char>(kind), static_cast<char>(lifecycle), static_cast<char>(level),
                    static_cast<char>(needs_rerun), static_cast<char>(has_source)};
  for (const std::string* text : {&status, &source, &hardware})
    bytes += sized(*text, trait_size_bytes);
  return bytes;
}

Traits Traits::unpack(std::string_view packed) {
  ByteReader reader(packed);
  return {static_cast<Kind>(reader.number(1)),
          static_cast<Lifecycle::State>(reader.number(1)),
          static_cast<Level>(reader.number(1)),
          reader.number(1) != 0,
          reader.number(1) != 0,
          std::string(reader.sized(trait_size_bytes)),
          std::string(reader.sized(trait_size_bytes)),
          std::string(reader.sized(trait_size_bytes))};
}

Digest operation_of(const View& log, const Facts& record) {
  if (!is_run(record.kind)) return record.operation;
  const auto workload = find_record(log, record.workload);
  return workload ? workload->facts.operation : Digest();
}

std::uint64_t tag_of(const Digest& operation) {
  return from_big_endian(as_bytes(operation.bytes()).substr(0, sizeof(std::uint64_t)));
}

SearchRecord SearchRecord::of(const View& log, const StoredRecord& record) {
  const Summary summary = summarise(log, record);
  const Description& listed = summary.description;
  SearchRecord found{Traits::of(summary), operation_of(log, record.facts)};
  std::string others =
      fmt::format("{} {} {} {}", listed.metadata["name"].text(), listed.project, listed.source,
                  summary.run ? summary.run->hardware : record.facts.product);
  if (summary.run) {
    others += ' ' + spec_of(log, record)["sourceNative"]["externalId"].text();
    found.depends_on = unsettled_parts(record.facts, *summary.run);
  }
  found.title_words = indexed_words(listed.title());
  found.other_words = indexed_words(others);

  const Digest subject = record.kind() == Kind::serving_run ? record.facts.model : found.operation;
  if (subject == Digest()) return found;
  if (const Positions entries = log.lookup(LookupKey::record(subject)); !entries.empty()) {
    found.subject = entries.front();
  } else {
    found.depends_on.push_back(subject);
  }
  return found;
}

}  // namespace kledger
