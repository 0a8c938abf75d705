#include "verifier/worker/outcome.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"

namespace kledger {

HarnessOutcome HarnessOutcome::read(const Json& json) {
  const auto started_at = parse_time(json["startedAt"].text());
  if (!started_at) throw refused(code::bad_result, "the outcome does not say when it started");
  if (!json["exitCode"].is_number())
    throw refused(code::bad_result, "the outcome does not say how it ended");
  return {{static_cast<int>(json["exitCode"].number().value()), json["timedOut"].is_true(),
           json["overflowed"].is_true(), json["stdout"].text(), json["stderr"].text()},
          json["original"].digest(),
          *started_at,
          json["program"].text(),
          json["sourceChecked"].is_true(),
          {json["card"].text(), Json::object(json["software"].members())},
          json["harness"]};
}

std::string HarnessOutcome::str() const {
  Json json = Json::object({{"format", format},
                            {"original", original},
                            {"startedAt", format_time(started_at)},
                            {"program", program},
                            {"exitCode", status},
                            {"timedOut", timed_out},
                            {"overflowed", overflowed},
                            {"stdout", output},
                            {"stderr", errors}});
  if (is_source_checked) json.set("sourceChecked", true);
  if (!machine.software.members().empty()) json.set("software", machine.software);
  return pretty(json.set_if_given("card", machine.card).set_if_given("harness", harness));
}

std::string HarnessOutcome::ending() const {
  if (timed_out) return "the harness timed out";
  if (overflowed) return "the harness printed too much";
  // torch follows the line of an exception with several of advice.
  static const RE2 exception(R"([\w.]*(?:Error|Exception): .*)");
  const std::vector<std::string_view> lines = split(trim(errors), '\n');
  const auto oldest = lines.rbegin() + std::min<std::ptrdiff_t>(std::ssize(lines), 8);
  const auto raised = std::find_if(lines.rbegin(), oldest, [](std::string_view line) {
    return RE2::FullMatch(line, exception);
  });
  const std::string_view last = raised != oldest ? *raised : lines.back();
  return fmt::format("the harness exited with {} and reported no result{}{}", status,
                     last.empty() ? "" : ": ", first_characters(last, 200));
}

std::string HarnessOutcome::inferred_status() const {
  if (timed_out) return "timeout";
  if (overflowed) return "resource_exceeded";
  if (status == 0) return "incomplete_evidence";
  return contains(output + errors, "Compilation failed") ? "compile_error" : "runtime_error";
}

}  // namespace kledger
