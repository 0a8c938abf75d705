#include <algorithm>
#include <cmath>

#include <simdjson.h>

#include "kledger/error.hpp"
#include "ledger/base/limits.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/parse.hpp"

namespace kledger {
namespace {

namespace dom = simdjson::dom;

// Anything doubtful is left to the reference parser, which sees how it was spelled.
[[noreturn]] void give_up() {
  throw Error(Failure::refused, code::bad_json, "");
}

// The fields of the objects being converted, the innermost last.
using Fields = std::vector<std::pair<std::string_view, dom::element>>;

Json convert(dom::element element, std::size_t depth, Fields& fields) {
  if (element.is_string()) return element.get_string().value_unsafe();
  if (element.is_number()) {
    const double value = element.get_double().value_unsafe();
    if (std::abs(value) >= 0x1p53) give_up();
    return value;
  }
  if (element.is_bool()) return element.get_bool().value_unsafe();
  if (element.is_null()) return nullptr;
  if (depth >= limits::json_depth) give_up();
  if (element.is_array()) {
    const dom::array array = element.get_array().value_unsafe();
    Json::Array items;
    items.reserve(array.size());
    for (const dom::element item : array) items.push_back(convert(item, depth + 1, fields));
    return items;
  }
  const dom::object object = element.get_object().value_unsafe();
  // Sorting views is far cheaper than sorting finished members.
  const std::size_t first = fields.size();
  for (const auto [key, value] : object) fields.emplace_back(key, value);
  const std::size_t last = fields.size();
  const auto by_name = [](const auto& a, const auto& b) { return utf16_less(a.first, b.first); };
  if (!std::is_sorted(fields.begin() + first, fields.end(), by_name))
    std::sort(fields.begin() + first, fields.end(), by_name);
  Json::Members members;
  members.reserve(last - first);
  for (std::size_t i = first; i < last; ++i) {
    const auto [key, value] = fields[i];
    members.emplace_back(key, convert(value, depth + 1, fields));
  }
  fields.resize(first);
  return Json::object(std::move(members));
}

}  // namespace

std::optional<Json> parse_json_quickly(std::string_view text) {
  if (text.empty() || contains(text, "\\u0000")) return std::nullopt;
  // A parser keeps its buffers, so one that has read a large text is not kept.
  thread_local dom::parser reused;
  dom::parser once;
  dom::parser& parser = text.size() <= limits::mib ? reused : once;
  dom::element root;
  if (parser.parse(text.data(), text.size()).get(root) != simdjson::SUCCESS) return std::nullopt;
  // simdjson is lax about what follows a bare scalar.
  if (!root.is_object() && !root.is_array()) return std::nullopt;
  try {
    Fields fields;
    fields.reserve(64);
    return convert(root, 0, fields);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace kledger
