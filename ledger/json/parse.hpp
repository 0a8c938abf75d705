#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "ledger/json/builder.hpp"
#include "ledger/json/json.hpp"

namespace kledger {

/// Where a text came from, for messages.
struct Place {
  std::string file;
  std::size_t line = 1;

  /// The place of the text's own line `line_in_text`.
  [[nodiscard]] Place down(std::size_t line_in_text) const {
    return {file, line + line_in_text - 1};
  }
  [[nodiscard]] std::string str() const;  ///< `file:line`
};

/// Reads one value strictly. An error names the line and the JSON path.
Json parse_json(std::string_view text, const Place& place = {});

/// Reads a value that must be spelled exactly as RFC 8785 does. Throws `NOT_CANONICAL`.
Json parse_canonical_json(std::string_view text);

/// The reference parser (nlohmann), which decides what is JSON and explains what is not.
Json parse_json_carefully(std::string_view text, const Place& place, LineMap* lines = nullptr);

/// The fast parser (simdjson). It gives the reference parser's answer, or none.
std::optional<Json> parse_json_quickly(std::string_view text);

/// Counts the values in a JSON text by its brackets and commas, without parsing it.
std::size_t count_json_values(std::string_view text);

/// The object or array at the start of `text`, found by its brackets; all of `text` if unclosed.
std::string_view first_json_value(std::string_view text);

/// Visits the text of each JSON object or array in `text`: one, or several as in JSON Lines.
void split_json_values(std::string_view text, const Place& place,
                       const std::function<void(std::string_view, const Place&)>& visit);

}  // namespace kledger
