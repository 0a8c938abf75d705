#pragma once

// describe_record() as labelled rows of plain text, for the terminal and the pages alike. What the
// ledger lacks is said, and never guessed.

#include <string>
#include <utility>
#include <vector>

#include "ledger/json/json.hpp"

namespace kledger {

using Rows = std::vector<std::pair<std::string, std::string>>;

struct Section {
  std::string title;
  Rows rows{};
  std::string remark{};
};

/// The measurement, rank and level.
Rows headline_rows(const Json& record);

/// "2 of 14 in this ledger", or why it has no rank. Empty if the rank was not asked for.
std::string rank_line(const Json& record);

/// "SOL 0.7966 · 3.88× reference · 16/16 cases faster", or an empty text.
std::string sol_line(const Json& record);

/// Identity, and then what the record's kind has.
std::vector<Section> sections_of(const Json& record);

Rows note_rows(const Json& note);
std::string event_summary(const Json& event);

}  // namespace kledger
