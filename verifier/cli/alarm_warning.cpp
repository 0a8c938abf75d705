#include "verifier/cli/alarm_warning.hpp"

#include "ledger/base/text.hpp"
#include "verifier/client/reported_alarm.hpp"

namespace kledger {

std::optional<Alarm> warn_of_alarm(const Session& session, const Location& location) {
  auto alarm = reported_alarm(location);
  if (!alarm) return std::nullopt;
  const std::string warning = fmt::format(
      "{} has raised an alarm{}: {} [{}]. It may lack later retractions, or differ from what "
      "others are shown.{}",
      location.name(), alarm->since ? " since " + format_time(*alarm->since) : "", alarm->message,
      alarm->code, alarm->evidence.empty() ? "" : " Evidence: " + alarm->evidence);
  remark("warning: " + warning);
  if (session.arguments.text("--format") == "github")
    say("::warning title=kledger::{}", replace_all(printable(warning), "%", "%25"));
  return alarm;
}

// A static host has no status, and saved proofs alone open no ledger.
std::optional<Alarm> warn_of_alarm_at_source(const Session& session) {
  const Connection* ledger = session.opened_ledger();
  if (ledger == nullptr || ledger->is_static_host()) return std::nullopt;
  return warn_of_alarm(session, ledger->location());
}

int finish_reading(const Session& session, PlainJson answer) {
  const auto alarm = warn_of_alarm_at_source(session);
  if (answer.is_object()) set_if_given(answer, "alarm", alarm);
  return session.finish(answer);
}

}  // namespace kledger
