#pragma once

// Passing on the alarm of a mirror or a daemon to whoever reads from it.

#include <optional>

#include "verifier/cli/session.hpp"
#include "verifier/mirror/alarm.hpp"

namespace kledger {

/// Warns of the alarm that `location` has raised, if any, and returns it.
std::optional<Alarm> warn_of_alarm(const Session& session, const Location& location);

/// The same, of the ledger that the session has read.
std::optional<Alarm> warn_of_alarm_at_source(const Session& session);

/// As Session::finish(), but warns of the ledger's alarm, and adds it to an answer that is an
/// object.
int finish_reading(const Session& session, PlainJson answer);

/// Runs `command`, and warns of the ledger's alarm if it fails. The alarm may be the very reason
/// why a record is absent, or why a proof is too old or conflicts with one seen before.
template <int (*command)(Session&)>
int heeding_alarm(Session& session) try {
  return command(session);
} catch (const Error& error) {
  if (error.failure() != Failure::usage && error.code() != code::network_error)
    warn_of_alarm_at_source(session);
  throw;
}

}  // namespace kledger
