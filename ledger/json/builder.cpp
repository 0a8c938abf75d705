#include "ledger/json/builder.hpp"

#include <charconv>
#include <cmath>
#include <cstdlib>

#include "ledger/base/errors.hpp"
#include "ledger/base/limits.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"

namespace kledger {
namespace {

void refuse_nul(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw refused(code::nul_character, "a text holds the character NUL");
  }
}

// The canonical spelling of a large double, such as 123456789012345680000, is not its exact value.
// It is accepted all the same, or canonical records could not be read back.
bool spells_exactly(std::string_view digits, double value) {
  while (digits.size() > 1 && digits.front() == '0') digits.remove_prefix(1);
  return value < 0x1p53 || digits == fmt::format("{:.0f}", value) || digits == format_number(value);
}

// Says on which side a number is out of a double's range, by the place of its first digit.
bool is_below_one(std::string_view number) {
  const std::string_view digits = number.substr(0, number.find_first_of("eE"));
  const double exponent =
      digits == number
          ? 0
          : std::strtod(std::string(number.substr(digits.size() + 1)).c_str(), nullptr);
  return static_cast<double>(std::min(digits.find('.'), digits.size())) + exponent <
         static_cast<double>(digits.find_first_not_of("0."));
}

}  // namespace

std::size_t line_of(const LineMap& lines, std::string_view path) {
  for (; !path.empty(); path = path.substr(0, path.find_last_of("$.["))) {
    if (const auto found = lines.find(path); found != lines.end()) return found->second;
    if (path.find_last_of("$.[") == std::string_view::npos) break;
  }
  return 1;
}

void JsonBuilder::begin(bool is_object) {
  if (open_.size() >= limits::json_depth) {
    throw refused(code::too_large, "values are nested more than {} deep", limits::json_depth);
  }
  mark_line();
  open_.emplace_back().is_object = is_object;
}

void JsonBuilder::key(std::string name) {
  refuse_nul(name);
  Container& object = open_.back();
  if (!object.keys.insert(name).second) {
    throw refused(code::duplicate_key, "duplicate key {}", excerpt(name));
  }
  object.members.emplace_back(std::move(name), Json());
  object.has_key = true;
  mark_line();
}

void JsonBuilder::value(Json value) {
  refuse_nul(value.text());
  mark_line();
  place(std::move(value));
}

void JsonBuilder::number(std::string_view literal) {
  std::string_view digits = literal;
  const bool negative = consume(digits, "-");
  consume(digits, "+");
  double magnitude = 0;
  const auto read = std::from_chars(digits.data(), digits.data() + digits.size(), magnitude);
  // A number too small for a double is 0, as in JavaScript.
  if ((read.ec != std::errc() && !is_below_one(digits)) || !std::isfinite(magnitude)) {
    throw refused(code::bad_number, "{} is not a finite number", excerpt(literal));
  }
  if (all_digits(digits) && !spells_exactly(digits, magnitude)) {
    throw refused(code::bad_number, "the integer {} is too large for a double to hold exactly",
                  excerpt(literal));
  }
  value(negative ? -magnitude : magnitude);
}

const Json& JsonBuilder::end() {
  Container closed = std::move(open_.back());
  open_.pop_back();
  return place(closed.is_object ? Json::object(std::move(closed.members))
                                : Json::array(std::move(closed.items)));
}

bool JsonBuilder::expects_key() const {
  return !open_.empty() && open_.back().is_object && !open_.back().has_key;
}

std::string JsonBuilder::path() const {
  std::string path = "$";
  for (const Container& container : open_) {
    if (!container.is_object) {
      path += fmt::format("[{}]", container.items.size());
    } else if (container.has_key) {
      path.append(".").append(container.members.back().first);
    }
  }
  return path;
}

void JsonBuilder::mark_line() {
  if (lines_ == nullptr) return;
  // Each path repeats the keys above it, so values under very long ones get their ancestor's line.
  constexpr std::size_t most_key_bytes = 256;
  std::size_t key_bytes = 0;
  for (const Container& container : open_)
    key_bytes += container.has_key ? container.members.back().first.size() : 0;
  if (key_bytes <= most_key_bytes) lines_->emplace(path(), line_);
}

const Json& JsonBuilder::place(Json value) {
  if (open_.empty()) return root_ = std::move(value);
  Container& parent = open_.back();
  if (!parent.is_object) return parent.items.emplace_back(std::move(value));
  parent.has_key = false;
  return parent.members.back().second = std::move(value);
}

}  // namespace kledger
