#include "verifier/daemon/daemon.hpp"

#include <sys/resource.h>

#include "ledger/base/errors.hpp"
#include "ledger/json/plain.hpp"
#include "ledger/keyring/key_file.hpp"
#include "ledger/store/repository.hpp"
#include "ledger/system/interruption.hpp"
#include "ledger/system/log.hpp"
#include "ledger/system/process.hpp"
#include "ledger/system/text_file.hpp"
#include "verifier/api/read_routes.hpp"
#include "verifier/api/receipt.hpp"
#include "verifier/audit/audit.hpp"
#include "verifier/daemon/git_routes.hpp"
#include "verifier/daemon/post_entry.hpp"
#include "verifier/daemon/status.hpp"
#include "verifier/mirror/witness.hpp"
#include "verifier/search/search_index.hpp"
#include "verifier/web/pages.hpp"

namespace kledger {
namespace {

constexpr Milliseconds health_watch_interval(200);
constexpr std::size_t largest_quick_submission = 64 * limits::kib;

// Tells the command line where to send this folder's writes. The lock shows that it is current.
class Announcement : Pinned {
 public:
  Announcement(Path file, const std::string& url) : file_(std::move(file)) {
    replace_file(file_,
                 replace_all(replace_all(url, "//0.0.0.0", "//127.0.0.1"), "[::]", "[::1]") + '\n');
    lock_ = try_lock(file_, std::chrono::seconds(5));
  }
  ~Announcement() {
    std::error_code ignored;
    remove(file_, ignored);
  }

 private:
  Path file_;
  std::optional<Descriptor> lock_;
};

class Daemon : Pinned {
 public:
  // A writer has a `lock`, and a mirror that this process updates has a `follower`.
  Daemon(const Ledger& ledger, Path trust_file, const DaemonOptions& options,
         const WriterLock* lock, Follower* follower)
      : trust_file_(std::move(trust_file)),
        ledger_(ledger),
        follower_(follower),
        alarm_command_(options.on_alarm),
        quota_(options.quota),
        checker_(ledger, search_, options.uses_sandbox),
        server_(options.server, router_) {
    if (lock != nullptr) {
      sequencer_.emplace(ledger_, *lock, options.sequencer);
    } else {
      ledger_.refresh();
    }
    require_own_ledger();
    ledger_.index().spare_readers();
    add_routes(options);
    BackgroundWork::Options chores = options.background;
    chores.is_writer = lock != nullptr;
    const auto on_verdict = [this](const std::optional<Error>& failure) {
      if (sequencer_) sequencer_->halt(failure);
    };
    background_.emplace(
        ledger_, [this] { return trust(); }, chores,
        BackgroundWork::Listener{on_verdict, [this] { server_.stop(); }});
    indexing_ = std::jthread([this](const std::stop_token& stop) { search_.keep_up(stop); });
    if (follower_ != nullptr) {
      follower_->begin_following();
      following_ = std::jthread([this](const std::stop_token& stop) { follow(stop); });
    }
    if (!options.on_alarm.empty())
      watching_ = std::jthread([this](const std::stop_token& stop) { watch_health(stop); });
  }

  // Serves until it is told to stop, and returns false if that was for a damaged index.
  bool run() {
    server_.run();
    return !ledger_.index().is_damaged();
  }

  [[nodiscard]] std::string address() const { return server_.address(); }

 private:
  [[nodiscard]] Trust trust() const { return Trust::parse(read_text(trust_file_), trust_file_); }
  [[nodiscard]] const Sequencer* sequencer() const { return sequencer_ ? &*sequencer_ : nullptr; }
  [[nodiscard]] Condition condition() const {
    return Condition::of(ledger_, background_.value(), sequencer());
  }
  [[nodiscard]] DaemonStatus status() const { return DaemonStatus::of(ledger_, condition()); }

  void follow(const std::stop_token& stop) try {
    follower_->follow(stop);
  } catch (const std::exception& error) {
    log_line("following has stopped: {}", error.what());
  }

  void watch_health(const std::stop_token& stop) {
    interruption = stop;
    for (; !stop.stop_requested(); std::this_thread::sleep_for(health_watch_interval))
      alarm_command_.tell(condition().problem());
  }

  void require_own_ledger() const {
    const Snapshot log(ledger_.index());
    require_trusted(Checkpoint::parse(log.checkpoint()), log.policies(), trust(), Quorum::ignored);
  }

  Response post(const Request& request) {
    if (sequencer_) return post_entry(request, ledger_, *sequencer_, quota_);
    const auto& folder = ledger_.location().folder();
    const std::string upstream = folder ? Settings::read(*folder).upstream : "";
    // A URL that needs a login, or a path on this machine, is not for the public.
    const bool public_url = is_url(upstream) && !logins().contains(origin_of(upstream));
    throw refused(code::read_only, "this is a mirror; send writes to the daemon of {}{}",
                  Snapshot(ledger_.index()).policies().origin,
                  public_url ? " (mirrored from " + upstream + ')' : "");
  }

  void add_routes(const DaemonOptions& options) {
    static const Schema entry = schema::any_object();
    router_.add(
        {"POST",
         "/v1/entries",
         "Append a DSSE envelope, or {envelope, records, content}; answers once it is durable",
         [this](const Request& request) { return post(request); },
         {},
         json_type,
         &Receipt::schema(),
         &entry},
        [](const Request& request) {
          return request.body.size() > largest_quick_submission ? Lane::page : Lane::quick;
        });
    add_read_routes(router_, ledger_, search_);
    router_.add({"GET", "/v1/status",
                 "The log's size, the last audit, and a mirror's lag and alarm",
                 [this](const Request&) { return json_response(status()); }});
    router_.add({"GET", "/healthz", "200, or 503 with the reason",
                 [this](const Request&) { return health_response(condition()); }});
    router_.add({"GET",
                 "/metrics",
                 "For Prometheus",
                 [this](const Request&) { return metrics_response(status(), server_.counters()); },
                 {},
                 text_type});
    router_.add({"GET", "/openapi.json", "This description",
                 [this](const Request&) { return json_response(router_.describe()); }},
                Lane::page);
    add_pages(router_, ledger_,
              {[this] { return health_for_pages(condition()); },
               [this] { return read_text(trust_file_); }, uploads_, checker_, search_});
    if (const auto& repository = ledger_.location().repository())
      add_git_routes(router_, *repository, options.clones);
    if (const auto& folder = ledger_.location().folder())
      add_evidence_route(router_, folder->evidence());
    if (!options.witness_key.empty()) add_witness(options);
  }

  void add_witness(const DaemonOptions& options) {
    const auto& folder = ledger_.location().folder();
    if (sequencer_ || !folder) throw bad_usage("only a mirror's folder can be served as a witness");
    auto witness =
        std::make_shared<MirrorWitness>(ledger_, folder->root / "cosigned", trust(),
                                        options.witness_name, load_signer(options.witness_key));
    log_line("cosigning as {}", witness->key().str());
    router_.add({"POST",
                 "/add-checkpoint",
                 "Cosign a checkpoint (C2SP tlog-witness)",
                 [this, witness](const Request& request) {
                   auto [code, body] = witness->add_checkpoint(request.body);
                   // It does not wait, since a log asks before it publishes what is to be fetched.
                   if (code == 503 && follower_ != nullptr) follower_->fetch_now();
                   return Response{code, code == 409 ? "text/x.tlog.size" : text_type,
                                   std::move(body)};
                 },
                 {},
                 text_type},
                Lane::page);
    router_.add({"GET",
                 "/{origin}/checkpoint",
                 "The last checkpoint cosigned (C2SP tlog-witness)",
                 [witness](const Request& request) {
                   if (auto note = witness->latest(request.text("origin")))
                     return Response{200, text_type, std::move(*note)};
                   throw refused(code::not_found,
                                 "this witness has cosigned nothing for that origin");
                 },
                 {},
                 text_type},
                Lane::page);
  }

  // The last answers of the queue and the sequencer go to the server's connections, so those two
  // must stop first.
  Path trust_file_;
  const Ledger& ledger_;
  Follower* follower_;
  AlarmCommand alarm_command_;
  Quota quota_;
  SearchIndex search_{ledger_.index()};
  UploadChecker checker_;
  Router router_;
  Server server_;
  WorkQueue uploads_{1, 4};
  std::optional<Sequencer> sequencer_;
  std::optional<BackgroundWork> background_;
  std::jthread indexing_;
  std::jthread following_;
  std::jthread watching_;
};

void allow_many_descriptors() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

bool has_entries(const LedgerFolder& folder) {
  return Repository(folder.repository()).resolve(main_ref).has_value();
}

// Calls `serve_once` again whenever it ends for a damaged index, which opening then rebuilds.
void serve_through_rebuilds(const std::function<bool()>& serve_once) {
  allow_many_descriptors();
  for (bool first = true;; first = false) {
    try {
      if (serve_once()) return;
    } catch (const Error& error) {
      if (!first || error.code() != code::index_damaged) throw;
    }
    log_line("the index is damaged; rebuilding it from the repository");
  }
}

}  // namespace

void serve(const Location& location, const Path& trust_file, DaemonOptions options,
           const std::function<void(const std::string&)>& on_ready) {
  if (location.is_remote())
    throw bad_usage("serve needs a ledger on this machine; `kledger mirror` makes one");
  try {
    std::ignore = find_program("git");
  } catch (const Error& error) {
    log_line("nobody can clone or mirror this ledger, and its packs cannot be merged: {}",
             error.what());
  }
  const auto& folder = location.folder();
  std::optional<WriterLock> lock;
  if (folder && folder->has_secrets() && !options.read_only)
    lock.emplace(*folder, std::chrono::seconds(2));
  serve_through_rebuilds([&] {
    const Ledger ledger(location);
    Daemon daemon(ledger, trust_file, options, lock ? &*lock : nullptr, nullptr);
    options.server.listen = daemon.address();
    const std::string url = "http://" + options.server.listen;
    std::optional<Announcement> announcement;
    if (lock && folder) announcement.emplace(folder->daemon_address(), url);
    on_ready(url);
    return daemon.run();
  });
}

void follow_and_serve(const LedgerFolder& folder, const Follower::Options& following,
                      DaemonOptions options,
                      const std::function<void(const std::string&)>& on_ready) {
  serve_through_rebuilds([&] {
    Follower follower(folder, following);
    try {
      if (!has_entries(folder)) follower.update_once();
    } catch (const Error&) {
      // A frozen upstream fills the mirror all the same.
      if (!has_entries(folder)) {
        AlarmCommand(options.on_alarm, alarm_memory(folder)).tell(MirrorStatus::of(folder).alarm());
        throw;
      }
    }
    Daemon daemon(follower.ledger(), folder.trust(), options, nullptr, &follower);
    options.server.listen = daemon.address();
    on_ready("http://" + options.server.listen);
    return daemon.run();
  });
}

}  // namespace kledger
