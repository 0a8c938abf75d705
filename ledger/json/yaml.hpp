#pragma once

#include <string_view>
#include <vector>

#include "ledger/json/parse.hpp"

namespace kledger {

struct YamlDocument {
  Json value;
  LineMap lines;
};

/// Reads every document of a stream by the YAML 1.2 core schema, so timestamps and `no` are texts.
/// It is as strict as parse_json(), and limits aliases.
std::vector<YamlDocument> parse_yaml(std::string_view text, const Place& place);

}  // namespace kledger
