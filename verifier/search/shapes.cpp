#include "verifier/search/shapes.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "ledger/base/bytes.hpp"
#include "ledger/base/text.hpp"
#include "verifier/verdict/readable.hpp"

namespace kledger {
namespace {

constexpr std::size_t longest_shape_order = 448;  // LMDB allows a key 511 bytes.

std::string axis_of(std::string_view name, const Json& size) {
  return readable_setting(to_lower(name), size);
}

// Returns the name with which `text` ends, less any spaces after it.
std::string_view name_ending(std::string_view text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  std::size_t begin = text.size();
  while (begin > 0 && (is_alnum(text[begin - 1]) || text[begin - 1] == '_')) --begin;
  return text.substr(begin);
}

// Takes a whole number, which may have commas between its thousands, off the front of `text`.
std::string take_size(std::string_view& text) {
  std::string_view rest = text;
  while (!rest.empty() && is_space(rest.front())) rest.remove_prefix(1);
  const std::string sign = consume(rest, "-") ? "-" : "";
  const auto digits_from = [&rest](std::size_t at) {
    return rest.substr(at, rest.find_first_not_of("0123456789", at) - at);
  };
  std::string size(digits_from(0));
  rest.remove_prefix(size.size());
  for (bool is_grouped = size.size() <= 3;
       is_grouped && rest.starts_with(',') && digits_from(1).size() == 3; rest.remove_prefix(4))
    size += digits_from(1);
  const bool goes_on =
      !rest.empty() && (is_alnum(rest.front()) || (rest.front() == '.' && !digits_from(1).empty()));
  if (size.empty() || goes_on) return "";
  text = rest;
  return sign + size.substr(std::min(size.find_first_not_of('0'), size.size() - 1));
}

}  // namespace

ShapeAndRest take_shape(std::string_view text) {
  std::set<std::string> axes;
  std::string rest;
  for (std::size_t sign = text.find('='); sign != std::string_view::npos; sign = text.find('=')) {
    const std::string_view before = text.substr(0, sign);
    const std::string_view name = name_ending(before);
    text.remove_prefix(sign + 1);
    const std::string size = name.empty() ? "" : take_size(text);
    if (!size.empty()) axes.insert(axis_of(name, size));
    rest.append(size.empty() ? before : before.substr(0, name.data() - before.data())) += ' ';
  }
  return {{axes.begin(), axes.end()}, rest.append(text)};
}

Shape shape_of(const Json& axes) {
  Shape shape;
  for (const auto& [name, size] : axes.members()) shape.push_back(axis_of(name, size));
  return shape;
}

Shape constants_of(const Json& operation) {
  Shape shape;
  for (const auto& [name, axis] : operation["axes"].members()) {
    if (axis["role"] == "constant") shape.push_back(axis_of(name, axis["value"]));
  }
  return shape;
}

std::string axis_prefix(std::string_view axis) {
  return fmt::format("={};", axis);
}

std::string axis_term(std::string_view axis, std::size_t number) {
  return axis_prefix(axis) + (number == 0 ? "" : std::to_string(number));
}

std::string shape_order_of(const Json& workload) {
  constexpr double largest = 0x1p53;
  std::string order(1, workload.has("cases") ? '\0' : '\1');
  for (const auto& [name, size] : workload["axes"].members()) {
    const double bounded = std::clamp(size.number().value_or(0), -largest, largest);
    order += name + '\0' + big_endian(static_cast<std::int64_t>(bounded) + (1LL << 53));
  }
  return order.substr(0, longest_shape_order);
}

}  // namespace kledger
