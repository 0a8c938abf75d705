#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace kledger {

using Milliseconds = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Milliseconds>;

Time now();

std::string format_time(Time time);  ///< `2026-08-16T15:55:17.382Z`
std::string format_date(Time time);  ///< `2026-08-16`

/// `YYYY-MM-DD`, as its first instant in UTC.
std::optional<Time> parse_date(std::string_view text);

/// `YYYY-MM-DDThh:mm[:ss[.fraction]]Z`. Digits past the millisecond are dropped.
std::optional<Time> parse_time(std::string_view text);

/// `Z`, `UTC`, `+hh:mm` or `-hh:mm`, as the amount by which local time is ahead of UTC.
std::optional<Milliseconds> parse_utc_offset(std::string_view text);

/// As parse_time(), but a time may end in an offset, or have no zone and be in `usual_offset`.
std::optional<Time> parse_local_time(std::string_view text,
                                     std::optional<Milliseconds> usual_offset);

/// A whole number with `ms`, `s`, `m`, `h` or `d`; a bare number counts seconds.
std::optional<Milliseconds> parse_interval(std::string_view text);

}  // namespace kledger
