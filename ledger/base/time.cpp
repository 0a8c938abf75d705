#include "ledger/base/time.hpp"

#include <array>

#include <fmt/core.h>

#include "ledger/base/text.hpp"

namespace kledger {
namespace {

namespace chrono = std::chrono;

// Takes `lead` and then exactly `width` digits, of a value below `bound`, off `text`.
std::optional<int> take_field(std::string_view& text, std::string_view lead, std::size_t width,
                              int bound) {
  if (!consume(text, lead) || text.size() < width) return std::nullopt;
  int value = 0;
  for (const char c : text.substr(0, width)) {
    if (!is_digit(c)) return std::nullopt;
    value = value * 10 + (c - '0');
  }
  text.remove_prefix(width);
  return value < bound ? std::optional(value) : std::nullopt;
}

std::optional<Milliseconds> take_hours_and_minutes(std::string_view& text, std::string_view lead) {
  const auto hours = take_field(text, lead, 2, 24);
  const auto minutes = take_field(text, ":", 2, 60);
  if (!hours || !minutes) return std::nullopt;
  return chrono::hours(*hours) + chrono::minutes(*minutes);
}

}  // namespace

Time now() {
  return chrono::floor<Milliseconds>(chrono::system_clock::now());
}

std::string format_date(Time time) {
  const chrono::year_month_day date(chrono::floor<chrono::days>(time));
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::string format_time(Time time) {
  const chrono::hh_mm_ss clock(time - chrono::floor<chrono::days>(time));
  return fmt::format("{}T{:02}:{:02}:{:02}.{:03}Z", format_date(time), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
}

std::optional<Time> parse_date(std::string_view text) {
  const auto year = take_field(text, "", 4, 10'000);
  const auto month = take_field(text, "-", 2, 13);
  const auto day = take_field(text, "-", 2, 32);
  if (!year || !month || !day || !text.empty()) return std::nullopt;
  const chrono::year_month_day date = chrono::year(*year) / *month / *day;
  return date.ok() ? std::optional<Time>(chrono::sys_days(date)) : std::nullopt;
}

std::optional<Time> parse_time(std::string_view text) {
  const auto date = parse_date(text.substr(0, 10));
  if (!date || !text.ends_with('Z')) return std::nullopt;
  text = text.substr(10, text.size() - 11);
  const auto clock = take_hours_and_minutes(text, "T");
  if (!clock) return std::nullopt;
  if (text.empty()) return *date + *clock;
  const auto seconds = take_field(text, ":", 2, 60);
  if (!seconds || !(text.empty() || (consume(text, ".") && all_digits(text)))) return std::nullopt;
  const Milliseconds fraction(std::stoi((std::string(text.substr(0, 3)) + "000").substr(0, 3)));
  return *date + *clock + chrono::seconds(*seconds) + fraction;
}

std::optional<Milliseconds> parse_utc_offset(std::string_view text) {
  if (text == "Z" || to_lower(text) == "utc") return Milliseconds(0);
  const bool behind = text.starts_with('-');
  const auto offset = take_hours_and_minutes(text, behind ? "-" : "+");
  if (!offset || !text.empty()) return std::nullopt;
  return behind ? -*offset : *offset;
}

std::optional<Time> parse_local_time(std::string_view text,
                                     std::optional<Milliseconds> usual_offset) {
  if (const auto utc = parse_time(text)) return utc;
  constexpr std::size_t offset_bytes = 6;
  const auto own = text.size() > offset_bytes
                       ? parse_utc_offset(text.substr(text.size() - offset_bytes))
                       : std::nullopt;
  if (own) text.remove_suffix(offset_bytes);
  const auto offset = own ? own : usual_offset;
  const auto local = parse_time(replace_all(text, " ", "T") + 'Z');
  return local && offset ? std::optional(*local - *offset) : std::nullopt;
}

std::optional<Milliseconds> parse_interval(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::int64_t>, 6> units{
      {{"ms", 1}, {"s", 1000}, {"m", 60'000}, {"h", 3'600'000}, {"d", 86'400'000}, {"", 1000}}};
  for (const auto& [unit, length] : units) {
    if (!text.ends_with(unit)) continue;
    const auto count = parse_decimal(trim(text.substr(0, text.size() - unit.size())));
    if (!count || *count > 1'000'000'000) return std::nullopt;
    return Milliseconds(static_cast<std::int64_t>(*count) * length);
  }
  return std::nullopt;
}

}  // namespace kledger
