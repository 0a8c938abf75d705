// Liger-Kernel's authors measure on a branch, and commit the rows with the code. A row names the
// release before that, whose tag mostly lacks the kernel. So the code to run is that of the commit
// which added the run's row.

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "verifier/worker/layout.hpp"
#include "verifier/worker/liger.hpp"

namespace kledger {
namespace {

constexpr const char* liger_results = "benchmark/data/all_benchmark_data.csv";

constexpr const char* liger_driver =
#include "liger_row.inc"
    ;

constexpr const char* liger_script =
    R"(PYTHONPATH=$PWD/src:$PWD${PYTHONPATH:+:$PYTHONPATH} python3 liger_row.py "$@")";

std::string script_of_kernel(const Archive& files, const std::string& kernel) {
  for (const auto& [path, text] : files) {
    const auto names_it = [&text = text, &kernel](const char* lead) {
      return contains(text, fmt::format("{}\"{}\"", lead, kernel));
    };
    if (path.starts_with("benchmark/scripts/") &&
        (names_it("kernel_name=") || names_it("\"kernel_name\": ")))
      return path;
  }
  throw refused(code::not_found, "no script in benchmark/scripts measures {}", excerpt(kernel));
}

std::string heading_and_lines_with(std::string_view table, std::string_view wanted) {
  std::string kept;
  for (const std::string_view line : split(table, '\n')) {
    if (kept.empty() || contains(line, wanted)) kept.append(line) += '\n';
  }
  return kept;
}

}  // namespace

Layout lay_out_liger(const Clone& clone, const Job& job) {
  const std::string stamp = liger_timestamp(job.observed_at());
  for (const std::string& commit : clone.changes_of(liger_results)) {
    const auto& table = clone.file(commit, liger_results);
    if (!table || !contains(*table, stamp)) continue;
    const std::vector<LigerRow> rows =
        liger_rows_in(Printed(heading_and_lines_with(*table, stamp), {liger_results}));
    const auto row =
        std::ranges::find_if(rows, [&](const LigerRow& each) { return each.is_original_of(job); });
    if (row == rows.end()) continue;
    // The committed rows are left out, or the harness would keep them and measure in vain.
    Archive files = clone.files(commit, {"src", "benchmark/scripts"});
    if (!clone.paths_in(commit, "test").empty())
      files.merge(clone.files(commit, {"test", ":(exclude)test/resources"}));
    const std::string script = script_of_kernel(files, row->kernel);
    files["liger_row.py"] = liger_driver;
    files["src/liger_kernel-0.dist-info/METADATA"] =
        fmt::format("Metadata-Version: 2.1\nName: liger-kernel\nVersion: {}\n", row->release);
    return {std::move(files),
            liger_script,
            {script, row->kernel, row->provider, row->pass, row->x_name, row->x, row->config,
             fmt::format("{}", row->ms)},
            {},
            commit};
  }
  throw refused(code::not_found, "no commit of {} has the run's row in {}; `git pull` may bring it",
                clone.folder().string(), liger_results);
}

}  // namespace kledger
