// A small real benchmark for the rerun tests: it sums as many floats as the job's workload says.

#include <chrono>
#include <iostream>
#include <numeric>

#include "ledger/json/parse.hpp"
#include "ledger/json/print.hpp"
#include "ledger/system/files.hpp"

int main() try {
  using kledger::Json;
  const Json job =
      kledger::parse_json(kledger::read_file(kledger::environment_variable("KLEDGER_JOB")));
  const std::vector<float> values(job["workload"]["spec"]["axes"]["n"].count(), 1);
  Json samples;
  bool correct = !values.empty();
  for (int i = 0; i < 9; ++i) {
    const auto start = std::chrono::steady_clock::now();
    correct &=
        std::accumulate(values.begin(), values.end(), 0.0) == static_cast<double>(values.size());
    samples.push(std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count());
  }
  std::cout << kledger::pretty(Json::object(
      {{"status", correct ? "passed" : "incorrect_numerical"}, {"samplesNs", samples}}));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
