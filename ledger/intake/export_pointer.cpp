#include "ledger/intake/export_pointer.hpp"

#include "ledger/base/errors.hpp"
#include "ledger/base/limits.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/parse.hpp"
#include "ledger/json/print.hpp"
#include "ledger/system/http_client.hpp"

namespace kledger {

std::optional<ExportPointer> ExportPointer::parse(std::string_view text, const std::string& label) {
  text = trim(text);
  if (text.size() > 64 * limits::kib || !text.starts_with('{') || !contains(text, "\"sha256\"") ||
      first_json_value(text) != text)
    return std::nullopt;
  const Json json = parse_json(text, {label});
  if (!json.has("sha256") || json.has("kind")) return std::nullopt;
  const auto expect = [&](bool holds, std::string_view member, std::string_view expected) {
    if (!holds) throw refused(code::bad_json, "$.{}: expected {}", member, expected).at(label);
  };
  const std::string& file = json["file"].text();
  const auto digest = Digest::from_hex(to_lower(json["sha256"].text()));
  const auto generated = parse_time(json["generatedAt"].text());
  expect(!file.empty() && !file.starts_with('.') && !contains(file, "/"), "file",
         "the export's name, with no folder");
  expect(json["url"].is_null() || is_url(json["url"].text()), "url", "an http or https URL");
  expect(digest.has_value(), "sha256", "64 hex digits");
  for (const char* member : {"sizeBytes", "lines"})
    expect(json[member].count() > 0, member, "a number above 0");
  expect(generated.has_value(), "generatedAt", "a time in UTC with no offset");
  return ExportPointer{file,
                       json["url"].text(),
                       digest.value_or(Digest()),
                       json["sizeBytes"].count(),
                       json["lines"].count(),
                       generated.value_or(Time())};
}

std::string ExportPointer::str() const {
  return canonical(Json::object({{"file", file},
                                 {"sha256", digest.hex()},
                                 {"sizeBytes", bytes},
                                 {"lines", lines},
                                 {"generatedAt", format_time(generated)}}));
}

}  // namespace kledger
