#include "ledger/log/entry.hpp"

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/parse.hpp"

namespace kledger {

Entry Entry::parse(std::string_view bytes) {
  const Json json = parse_json(bytes);
  const auto kind = parse_kind(json["kind"].text());
  if (!kind && json["kind"].is_text())
    throw upgrade_needed("the entry kind " + excerpt(json["kind"].text()));
  Entry entry{.kind = kind.value_or(Kind::index),
              .at = parse_time(json["at"].text()).value_or(Time()),
              .digest = json["digest"].digest(),
              .by = json["by"].count(),
              .map_root = json["root"].digest().bytes()};
  if (is_manifest(entry.kind)) entry.listing.emplace(json["listing"]);
  // Printing it again catches every missing, extra or misspelled member at once.
  if (entry.bytes() != bytes) throw refused("BAD_ENTRY", "it is not a canonical log entry");
  return entry;
}

// The members are written in canonical order, and none of their values needs an escape.
std::string Entry::bytes() const {
  const std::string time = format_time(at);
  if (kind == Kind::index) {
    return fmt::format(R"({{"at":"{}","kind":"Index","root":"{}"}})", time, Digest(map_root).str());
  }
  return fmt::format(R"({{"at":"{}",{}"digest":"{}","kind":"{}"{}{}}})", time,
                     is_admitted() ? fmt::format(R"("by":{},)", by) : "", digest.str(),
                     name_of(kind), listing ? R"(,"listing":)" : "",
                     listing ? std::string_view(listing->bytes()) : "");
}

}  // namespace kledger
