#include "ledger/intake/export_stamp.hpp"

#include <ranges>

#include <fmt/core.h>

#include "ledger/base/bytes.hpp"
#include "ledger/base/hash.hpp"
#include "ledger/base/text.hpp"
#include "ledger/rules/statement.hpp"

namespace kledger {
namespace {

// A nonce has room for 128 characters, so a time is in milliseconds, and empty if unknown.
std::string write_stamp_time(std::optional<Time> time) {
  return time ? std::to_string(time->time_since_epoch().count()) : "";
}

std::optional<Time> read_stamp_time(std::string_view text) {
  const auto count = text.size() <= 15 ? parse_decimal(text) : std::nullopt;
  return count ? std::optional(Time(Milliseconds(*count))) : std::nullopt;
}

}  // namespace

bool ExportStamp::is_older_than(const ExportStamp& other) const {
  if (generated && other.generated) return *generated < *other.generated;
  return newest_row && other.newest_row && *newest_row < *other.newest_row;
}

std::string ExportStamp::new_nonce() const {
  return fmt::format("{}{}:{}:{}:{}", export_nonce, file.hex(), write_stamp_time(generated),
                     write_stamp_time(newest_row), to_hex(random_bytes(8)));
}

std::string ExportStamp::str() const {
  const std::string name = "sha256:" + file.hex().substr(0, 12);
  if (generated) return name + ", generated " + format_time(*generated);
  return newest_row ? name + ", with rows up to " + format_time(*newest_row) : name;
}

std::optional<ExportStamp> stamp_of(const Statement& publication) {
  const auto parts = split(publication.nonce, ':');
  const auto file = parts.size() == 5 && publication.nonce.starts_with(export_nonce)
                        ? Digest::from_hex(parts[1])
                        : std::nullopt;
  if (!file || publication.as<Publication>() == nullptr) return std::nullopt;
  return ExportStamp{*file, read_stamp_time(parts[2]), read_stamp_time(parts[3])};
}

std::optional<ImportedExport> last_export_in(const Snapshot& ledger) {
  const Positions stamped = ledger.exports();
  for (const Position position : std::views::reverse(stamped)) {
    const auto statement = ledger.statement(position);
    const auto stamp = stamp_of(*statement);
    if (stamp && !ledger.policies().latest().voids(statement->signer(), position))
      return ImportedExport{*stamp, position, ledger.entry(position).at};
  }
  return std::nullopt;
}

}  // namespace kledger
