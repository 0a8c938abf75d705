#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "ledger/base/variants.hpp"

namespace kledger {

constexpr std::string_view manifest_api_version = "kernelindex.dev/v1alpha1";

/// What a log entry is about: one of KernelIndex's 13 manifests, or one of the ledger's own three.
enum class Kind : std::uint8_t {
  operation,
  workload_case,
  workload_suite,
  project,
  implementation,
  protocol,
  environment,
  benchmark_run,
  model,
  serving_stack,
  serving_configuration,
  serving_workload,
  serving_run,
  artifact,
  statement,
  index_entry,
};

constexpr std::array<std::string_view, 16> kind_names{"OperationSpec",
                                                      "WorkloadCase",
                                                      "WorkloadSuite",
                                                      "SoftwareProject",
                                                      "ImplementationRevision",
                                                      "BenchmarkProtocol",
                                                      "ExecutionEnvironment",
                                                      "BenchmarkRun",
                                                      "ModelRevision",
                                                      "ServingStackRevision",
                                                      "ServingConfiguration",
                                                      "ServingWorkload",
                                                      "ServingRun",
                                                      "Artifact",
                                                      "Statement",
                                                      "Index"};

constexpr std::size_t manifest_kinds = 13;

template <>
inline constexpr auto names<Kind> = kind_names;

constexpr bool is_manifest(Kind kind) {
  return kind < Kind::artifact;
}
constexpr bool is_workload(Kind kind) {
  return kind == Kind::workload_case || kind == Kind::workload_suite;
}

constexpr bool is_run(Kind kind) {
  return kind == Kind::benchmark_run || kind == Kind::serving_run;
}

}  // namespace kledger
