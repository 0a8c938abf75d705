#include "verifier/mirror/follow_state.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "ledger/base/errors.hpp"

namespace kledger {
namespace {

Path follow_state_file(const LedgerFolder& folder) {
  return folder.root / "following.json";
}

Path fault_file(const LedgerFolder& folder) {
  return folder.root / "alarm.json";
}

// What cannot be read may have held an alarm, so it is one.
Alarm unreadable_state(const Path& file) {
  return {code::file_damaged,
          fmt::format("this mirror's {} cannot be read", file.filename().string())};
}

std::optional<Alarm> read_fault(const LedgerFolder& folder) try {
  const auto text = read_file_if_any(fault_file(folder));
  return text ? std::optional(Alarm::read(PlainJson::parse(*text))) : std::nullopt;
} catch (const std::exception&) {
  return unreadable_state(fault_file(folder));
}

// The lock asked for is shared, so that two who ask at once do not take each other for a follower.
bool has_follower(const LedgerFolder& folder) {
  const Descriptor lock(::open(follower_lock(folder).c_str(), O_RDONLY | O_CLOEXEC));
  return lock.is_open() && ::flock(lock.number(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

}  // namespace

Path follower_lock(const LedgerFolder& folder) {
  return folder.root / "follower.lock";
}

Path alarm_memory(const LedgerFolder& folder) {
  return folder.root / "alarm-told";
}

FollowState FollowState::read(const LedgerFolder& folder) {
  FollowState state;
  try {
    const auto text = read_file_if_any(follow_state_file(folder));
    if (!text) return state;
    const PlainJson json = PlainJson::parse(*text);
    json.at("expectsFollower").get_to(state.expects_follower);
    json.at("isTroubleAlarming").get_to(state.is_trouble_alarming);
    state.checked_at = parse_time(json.value("checkedAt", ""));
    state.synced_at = parse_time(json.value("syncedAt", ""));
    state.overdue_at = parse_time(json.value("overdueAt", ""));
    if (json.contains("upstreamSize"))
      state.upstream_size = json.at("upstreamSize").get<std::uint64_t>();
    if (json.contains("trouble")) state.trouble = Alarm::read(json.at("trouble"));
  } catch (const std::exception&) {
    state.trouble = unreadable_state(follow_state_file(folder));
    state.is_trouble_alarming = true;
  }
  return state;
}

void FollowState::write(const LedgerFolder& folder) const {
  PlainJson json{{"expectsFollower", expects_follower}, {"isTroubleAlarming", is_trouble_alarming}};
  set_if_given(json, "checkedAt", checked_at);
  set_if_given(json, "syncedAt", synced_at);
  set_if_given(json, "overdueAt", overdue_at);
  set_if_given(json, "upstreamSize", upstream_size);
  set_if_given(json, "trouble", trouble);
  replace_file(follow_state_file(folder), dump(json, 2) + '\n');
}

void record_fault(const LedgerFolder& folder, const Alarm& fault) {
  const auto standing = read_fault(folder);
  if (!standing || (fault.code == code::fork && standing->code != code::fork))
    write_durably(fault_file(folder), dump(fault, 2) + '\n');
}

std::optional<Alarm> clear_fault(const LedgerFolder& folder) {
  auto fault = read_fault(folder);
  if (!fault) return std::nullopt;
  make_folders(folder.evidence());
  rename(fault_file(folder),
         folder.evidence() / fmt::format("cleared-{}.json", format_time(now())));
  sync_folder(folder.root);
  return fault;
}

// A mirror that has been given the keys is the ledger now, and follows nothing.
std::optional<MirrorStatus> MirrorStatus::of(const Location& location) {
  const auto& folder = location.folder();
  if (!folder || folder->has_secrets()) return std::nullopt;
  return of(*folder);
}

// A follower records why it stops before it lets go of the lock, so the lock is tried first.
MirrorStatus MirrorStatus::of(const LedgerFolder& folder) {
  const bool is_following = has_follower(folder);
  MirrorStatus status{FollowState::read(folder), is_following, read_fault(folder)};
  if (status.fault && !status.fault->evidence.empty())
    status.fault->evidence = absolute(folder.evidence()) / status.fault->evidence;
  return status;
}

std::optional<Alarm> MirrorStatus::alarm() const {
  if (fault) return fault;
  if (last.expects_follower && !is_following)
    return Alarm{code::follower_stopped, "nothing is following this mirror's upstream any more",
                 last.checked_at};
  if (last.is_trouble_alarming) return last.trouble;
  if (last.overdue_at && now() > *last.overdue_at)
    return Alarm{code::fetch_overdue, "this mirror is overdue for a fetch from its upstream",
                 last.overdue_at};
  return std::nullopt;
}

}  // namespace kledger
