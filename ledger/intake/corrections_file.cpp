#include "ledger/intake/corrections_file.hpp"

#include "ledger/json/print.hpp"
#include "ledger/json/schema.hpp"

namespace kledger {
namespace schema {
namespace {

Schema waiting_retraction() {
  return object({required("correction", one_of({"retraction", "supersession"})),
                 required("record", digest()), required("retractedAt", filled_text(100)),
                 optional("reason", text())});
}

Schema waiting_supersession() {
  return object({required("correction", text()), required("record", digest()),
                 required("supersedesId", uuid())});
}

}  // namespace
}  // namespace schema

std::string write_corrections(const std::vector<Correction>& corrections) {
  std::string lines;
  for (const Correction& correction : corrections) {
    const char* type = correction.retracted_at.empty() ? "supersession" : "retraction";
    Json line = Json::object({{"correction", type}, {"record", correction.record}});
    line.set_if_given("retractedAt", correction.retracted_at)
        .set_if_given("reason", correction.reason)
        .set_if_given("supersedesId", correction.supersedes_id);
    lines += canonical(line) + '\n';
  }
  return lines;
}

Correction read_correction(const Json& line, const Place& place) try {
  static const Schema retraction = schema::waiting_retraction();
  static const Schema supersession = schema::waiting_supersession();
  (line["correction"].text() == "supersession" ? supersession : retraction)
      .require(line, code::bad_json, "correction");
  return {line["record"].digest(), place, line["retractedAt"].text(), line["reason"].text(),
          line["supersedesId"].text()};
} catch (const Error& error) {
  throw error.at(place.str());
}

}  // namespace kledger
