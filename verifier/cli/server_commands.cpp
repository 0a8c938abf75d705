// The commands that keep running: `serve` and `mirror`, and what goes with them.

#include "verifier/cli/alarm_warning.hpp"
#include "verifier/cli/session.hpp"
#include "verifier/daemon/daemon.hpp"
#include "verifier/mirror/follower.hpp"

namespace kledger {
namespace {

using Count = Option::Count;

Follower::Options following_in(const Arguments& given, const std::string& upstream) {
  Follower::Options options;
  options.upstream = upstream;
  options.trust_file = given.text("--trust", environment_variable("KLEDGER_TRUST"));
  // A witness that waited for the quorum would be waiting for itself.
  if (given.has("--no-quorum") || given.has("--witness-key")) options.quorum = Quorum::ignored;
  // A witness in another process cannot ask for a fetch, and readers lag by up to two intervals.
  if (given.has("--follow") && given.has("--no-quorum") && !given.has("--witness-key") &&
      !given.has("--interval")) {
    options.interval = Milliseconds(500);
    options.max_lag = std::chrono::minutes(1);
  }
  options.interval = given.interval("--interval").value_or(options.interval);
  options.max_age = given.interval("--max-age").value_or(options.max_age);
  if (given.has("--max-lag")) options.max_lag = given.interval("--max-lag");
  return options;
}

DaemonOptions daemon_options_in(const Arguments& given) {
  DaemonOptions options;
  const auto read = [&given](const char* name, auto& setting) {
    if constexpr (std::is_same_v<decltype(setting), Milliseconds&>) {
      setting = given.interval(name).value_or(setting);
    } else {
      setting = given.number(name).value_or(setting);
    }
  };
  options.server.listen = given.text("--listen", options.server.listen);
  options.server.client_header = given.text("--client-header");
  options.read_only = given.has("--read-only");
  options.uses_sandbox = !given.has("--no-sandbox");
  options.witness_key = given.text("--witness-key");
  options.witness_name = given.text("--witness-name");
  if (options.witness_key.empty() && !options.witness_name.empty())
    throw bad_usage("--witness-name needs --witness-key FILE");
  read("--max-connections", options.server.connections);
  read("--idle-timeout", options.server.idle_timeout);
  read("--batch-interval", options.sequencer.batch_interval);
  read("--heartbeat", options.sequencer.heartbeat);
  read("--queue-depth", options.sequencer.queue_depth);
  read("--audit-interval", options.background.audit_interval);
  read("--max-clones", options.clones);
  read("--notes-per-key", options.quota.per_key);
  read("--notes-per-address", options.quota.per_address);
  read("--notes-per-run", options.quota.per_run);
  options.on_alarm = given.text("--on-alarm");
  return options;
}

int serve_ledger(Session& session) {
  const Arguments& given = session.arguments;
  const DaemonOptions options = daemon_options_in(given);
  const auto on_ready = [&](const std::string& url) {
    session.wants_json() ? say(R"({{"url":"{}"}})", url) : say("Listening on {}", url);
    std::ignore = std::fflush(stdout);
  };
  if (!given.has("--follow")) {
    for (const char* option : {"--interval", "--max-age", "--max-lag", "--no-quorum"}) {
      if (given.has(option)) throw bad_usage("{} needs --follow URL", option);
    }
    serve(session.ledger().location(), session.trust_file(), options, on_ready);
    return 0;
  }
  const LedgerFolder folder{session.options().ledger};
  if (!session.has_ledger() || is_url(session.options().ledger))
    throw bad_usage("--follow needs --ledger to name the mirror's folder, which may be new");

  follow_and_serve(folder, following_in(given, given.text("--follow")), options, on_ready);
  return 0;
}

int mirror_ledger(Session& session) {
  const Arguments& arguments = session.arguments;
  if (arguments.has("--interval") && !arguments.has("--follow"))
    throw bad_usage("--interval needs --follow");
  const LedgerFolder folder{arguments.text("DIR")};
  Follower::Options options = following_in(arguments, arguments.text("URL"));
  options.on_alarm = arguments.text("--on-alarm");

  Follower follower(folder, options);
  if (const auto standing = MirrorStatus::of(folder).fault)
    remark(
        fmt::format("warning: this alarm remains until you run `kledger clear-alarm {}`: {} [{}]",
                    folder.root.string(), standing->message, standing->code));
  if (arguments.has("--follow")) follower.follow();
  const Mirror::Progress progress = follower.update_once();
  heed_alarm(session, folder.root, MirrorStatus::of(folder).fault);
  heed_alarm(session, options.upstream, follower.upstream_alarm());
  if (!session.wants_json())
    say("The mirror has {} entries, {} of them new and all audited, as of {}.", progress.size,
        progress.size - progress.old_size, format_time(progress.as_of));
  PlainJson answer{{"ok", true},
                   {"size", progress.size},
                   {"added", progress.size - progress.old_size},
                   {"asOf", progress.as_of}};
  set_if_given(answer, "upstreamAlarm", follower.upstream_alarm());
  return session.finish(answer);
}

int clear_alarm(Session& session) {
  const std::string name = session.arguments.text("DIR");
  if (!MirrorStatus::of(Location(name))) throw bad_usage("{} is not a mirror's folder", name);
  const LedgerFolder folder{name};
  const auto cleared = clear_fault(folder);
  const auto remaining = MirrorStatus::of(folder).alarm();
  if (!session.wants_json()) {
    cleared ? say("Cleared {}. Its record stays in {}.", cleared->code, folder.evidence().string())
            : say("There was no alarm to clear.");
    if (remaining)
      say("This one ends with the next good fetch: {} [{}]", remaining->message, remaining->code);
  }
  return session.finish({{"cleared", cleared}, {"alarm", remaining}});
}

}  // namespace

Commands server_commands() {
  const Option interval{"--interval", "TIME",
                        "Between fetches (default: 5s, or 500ms with --no-quorum)"};
  const Option max_age{"--max-age", "TIME",
                       "Report an upstream as frozen after this long (default: 48h)"};
  const Option max_lag{"--max-lag", "TIME",
                       "Raise the alarm after this long with no good fetch (default: 1m, or 12 of "
                       "a given --interval)"};
  const Option no_quorum{"--no-quorum", nullptr,
                         "Take checkpoints that witnesses have yet to cosign, as a witness must"};
  const Option on_alarm{"--on-alarm", "SCRIPT",
                        "Run this shell command for each new alarm, given as JSON on its input"};
  return {
      {"serve",
       "Run the daemon: pages, proofs, clones and submissions",
       "kledger serve --ledger my-ledger --listen 127.0.0.1:8080",
       {{"--listen", "HOST:PORT", "Default: 127.0.0.1:8080. Port 0 takes any free one"},
        {"--read-only", nullptr, "Take no writes, even with the keys at hand"},
        {"--no-sandbox", nullptr,
         "Read uploaded papers without bubblewrap; only if you isolate them otherwise"},
        {"--audit-interval", "TIME", "The pause between whole audits (default: 10m)"},
        {"--batch-interval", "TIME", "The least time between commits (default: 5ms)"},
        {"--heartbeat", "TIME", "Append a heartbeat after this long with no write (default: 24h)"},
        {"--client-header", "NAME",
         "Behind a proxy, the header that it writes the client's address to"},
        {"--max-connections", "N", "Default: 2048"},
        {"--idle-timeout", "TIME", "Default: 30s"},
        {"--queue-depth", "N", "Default: 4096"},
        {"--max-clones", "N", "At once (default: 8)"},
        {"--notes-per-key", "N", "Notes an hour by one key that is not enrolled (default: 1000)"},
        {"--notes-per-address", "N", "Such notes an hour from one address (default: 5000)"},
        {"--notes-per-run", "N", "Such notes an hour on one run (default: 5000)"},
        {"--witness-key", "FILE", "On a mirror: cosign audited checkpoints with this Ed25519 key"},
        {"--witness-name", "NAME", "The name to cosign under"},
        {"--follow", "URL", "Keep --ledger a mirror of this upstream, as `mirror --follow` does"},
        interval,
        max_age,
        max_lag,
        no_quorum,
        on_alarm},
       serve_ledger},
      {"mirror",
       "Copy a ledger, taking only what passes an audit",
       "kledger mirror https://ledger.example.org my-mirror --trust trust --follow",
       {{"URL", nullptr, "A daemon, a ledger folder, a static copy or any git remote",
         Count::required},
        {"DIR", nullptr, "The mirror's folder", Count::required},
        {"--follow", nullptr, "Keep following"},
        interval,
        max_age,
        max_lag,
        no_quorum,
        on_alarm},
       mirror_ledger},
      {"clear-alarm",
       "Clear a mirror's alarm about a fork or a bad entry, and keep the evidence",
       "kledger clear-alarm my-mirror",
       {{"DIR", nullptr, "The mirror's folder", Count::required}},
       clear_alarm},
  };
}

}  // namespace kledger
