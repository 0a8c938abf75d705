#include "verifier/citation/quote.hpp"

#include <charconv>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "ledger/base/text.hpp"
#include "ledger/manifest/facts.hpp"

namespace kledger {
namespace {

bool is_word_character(char c) {
  return is_alnum(c) || c == '_';
}

class Cursor {
 public:
  Cursor(std::string_view text, std::size_t at) : text_(text), at_(at) {}

  [[nodiscard]] std::size_t at() const { return at_; }

  // Digits, with points and commas between them, and an exponent.
  std::string number() {
    skip_space();
    const std::size_t begin = at_;
    while (is_digit(peek()) || ((peek() == '.' || peek() == ',') && is_digit(peek(1)))) ++at_;
    const std::size_t sign = peek(1) == '-' || peek(1) == '+' ? 1 : 0;
    if (peek() == 'e' && is_digit(peek(1 + sign))) {
      for (at_ += 1 + sign; is_digit(peek());) ++at_;
    }
    return std::string(text_.substr(begin, at_ - begin));
  }

  std::string word() {
    std::string found = eat("µ") ? "µ" : "";
    skip_space();
    while (is_word_character(peek())) {
      found += text_[at_++];
      if (peek() == '-' && peek(1) == '\n') at_ += 2;
    }
    return found;
  }

  bool eat(std::string_view mark) {
    const std::size_t before = at_;
    skip_space();
    const bool found = text_.substr(at_).starts_with(mark);
    at_ = found ? at_ + mark.size() : before;
    return found;
  }

 private:
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }

  void skip_space() {
    while (is_space(peek())) ++at_;
  }

  std::string_view text_;
  std::size_t at_;
};

bool is_statistic(std::string_view word) {
  constexpr std::string_view known =
      " mean median geomean reported unspecified minimum maximum min max average ";
  return contains(known, fmt::format(" {} ", word)) || (consume(word, "p") && all_digits(word));
}

std::optional<Quote> read_quote(Cursor& cursor) {
  Quote quote{.begin = cursor.at(), .number = cursor.number()};
  if (cursor.eat("±") || cursor.eat("+/-")) cursor.number();
  Cursor ahead = cursor;
  quote.unit = ahead.word();
  quote.end = ahead.at();
  const bool is_time = time_unit_exponent(quote.unit).has_value();
  if (!quote.unit.empty() && ahead.eat("(")) {
    std::string statistic = ahead.word();
    std::string metric;
    if (ahead.eat(",")) metric = std::exchange(statistic, ahead.word());
    // KernelIndex's own form is known by its full stop, whatever the statistic is called.
    if (ahead.eat(")") &&
        (is_statistic(statistic) || (is_time && Cursor(ahead).eat(". reported by")))) {
      return Quote{quote.begin, ahead.at(), quote.number, quote.unit, metric, statistic};
    }
  }
  return is_time ? std::optional(quote) : std::nullopt;
}

// The value, and the size of its last printed digit. Commas must group thousands.
std::optional<std::pair<double, double>> read_number(std::string_view printed) {
  const std::size_t mark = std::min(printed.find('e'), printed.size());
  const auto parts = split(printed.substr(0, mark), '.');
  const auto groups = split(parts.front(), ',');
  const bool grouped = std::all_of(groups.begin() + 1, groups.end(),
                                   [](std::string_view group) { return group.size() == 3; });
  if (parts.size() > 2 || !grouped || (parts.size() == 2 && !all_digits(parts[1])))
    return std::nullopt;
  const auto read = [](const std::string& digits) {
    double value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
  };
  const double decimals = parts.size() == 2 ? static_cast<double>(parts[1].size()) : 0;
  return std::pair(read(replace_all(printed, ",", "")),
                   read("1" + std::string(printed.substr(mark))) * std::pow(10, -decimals));
}

// The primary measurement first, and then every other that the run states.
std::vector<Measurement> measurements_in(const Json& spec) {
  std::vector<Measurement> all;
  if (const auto primary = primary_measurement(spec)) all.push_back(*primary);
  for (const auto& [statistic, value] : spec["timing"]["latencyNs"].members()) {
    if (const auto number = value.number()) all.push_back({"latency", statistic, "ns", *number});
  }
  for (const Json& other : spec["measurements"].items()) {
    all.push_back({other["metric"].text(), other["statistic"].text(), other["unit"].text(),
                   other["value"].number().value_or(0)});
  }
  return all;
}

bool agrees(const Quote& quote, double value, double last_digit, const Measurement& actual) {
  const auto quoted_exponent = time_unit_exponent(quote.unit);
  const auto actual_exponent = time_unit_exponent(actual.unit);
  const bool both_times = quoted_exponent && actual_exponent;
  if (!both_times && quote.unit != actual.unit) return false;
  const double in_quoted_unit =
      actual.value * (both_times ? std::pow(10, *actual_exponent - *quoted_exponent) : 1);
  // The slack covers binary rounding only, so that a value exactly half way is right both ways.
  return std::abs(in_quoted_unit - value) <= last_digit / 2 + std::abs(value) * 1e-12;
}

}  // namespace

std::string Quote::str() const {
  const std::string note = metric.empty() ? statistic : fmt::format("{}, {}", metric, statistic);
  return fmt::format("{} {}{}", number, unit, note.empty() ? "" : " (" + note + ")");
}

std::vector<Quote> find_quotes(std::string_view text) {
  std::vector<Quote> quotes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_digit(text[at]) || (at > 0 && is_word_character(text[at - 1]))) continue;
    Cursor cursor(text, at);
    if (auto quote = read_quote(cursor)) quotes.push_back(std::move(*quote));
    at = cursor.at();
  }
  return quotes;
}

std::optional<std::string> find_misquote(const Quote& quote, const Json& spec) {
  const auto number = read_number(quote.number);
  if (!number)
    return fmt::format("it quotes {}, whose comma is ambiguous; write a decimal point",
                       quote.str());
  const std::vector<Measurement> all = measurements_in(spec);
  if (all.empty()) {
    // KernelIndex prints a run that measured nothing as zero.
    return number->first == 0 ? std::nullopt
                              : std::optional(fmt::format(
                                    "it quotes {}, but the run measured nothing", quote.str()));
  }
  auto meant = std::ranges::find_if(all, [&](const Measurement& m) {
    return (quote.statistic.empty() || m.statistic == quote.statistic) &&
           m.metric == (quote.metric.empty() ? all.front().metric : quote.metric);
  });
  if (meant != all.end() && agrees(quote, number->first, number->second, *meant))
    return std::nullopt;
  if (meant == all.end()) meant = all.begin();
  return fmt::format("it quotes {}, but the record has {} ({}{})", quote.str(), meant->display(),
                     quote.metric.empty() ? "" : meant->metric + ", ", meant->statistic);
}

}  // namespace kledger
