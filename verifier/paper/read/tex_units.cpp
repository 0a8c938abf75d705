#include "verifier/paper/read/tex_units.hpp"

#include <cmath>

#include <fmt/core.h>
#include <re2/re2.h>

#include "ledger/base/text.hpp"

namespace kledger {
namespace {

// Pairs of a name and what it prints.
constexpr std::string_view siunitx_symbols =
    "pico p nano n micro µ milli m centi c kilo k mega M giga G tera T peta P exa E kibi Ki "
    "mebi Mi gibi Gi tebi Ti second s minute min hour h day d byte B bit bit hertz Hz watt W "
    "joule J volt V metre m meter m gram g celsius °C percent % per / squared ^2 cubed ^3 ps ps "
    "ns ns us µs ms ms s s Hz Hz kHz kHz MHz MHz GHz GHz W W kW kW J J mJ mJ kB kB MB MB GB GB "
    "TB TB KiB KiB MiB MiB GiB GiB nm nm mm mm";

// The digits in parentheses count in the last places of the value.
std::string siunitx_uncertainty(std::string digits, std::size_t decimals) {
  if (decimals == 0 || contains(digits, ".")) return digits;
  if (digits.size() <= decimals) digits.insert(0, decimals + 1 - digits.size(), '0');
  return digits.insert(digits.size() - decimals, ".");
}

}  // namespace

SiunitxRounding SiunitxRounding::with(std::string_view options) const {
  static const RE2 mode_option(R"(round-mode\s*=\s*([a-z]+))");
  static const RE2 precision_option(R"(round-precision\s*=\s*(\d)\b)");
  SiunitxRounding changed = *this;
  RE2::PartialMatch(options, mode_option, &changed.mode);
  RE2::PartialMatch(options, precision_option, &changed.precision);
  return changed;
}

std::string SiunitxRounding::apply(const std::string& number) const {
  static const RE2 decimal(R"((\d{1,15}\.\d{1,20}))");
  double value = 0;
  if (!is_listed(mode, "places figures") || !RE2::FullMatch(number, decimal, &value) || value == 0)
    return number;
  const int places =
      precision - (mode == "places" ? 0 : static_cast<int>(std::floor(std::log10(value))) + 1);
  const double scale = std::pow(10, places);
  // A half rounds up, though its binary value may lie just below.
  return fmt::format("{:.{}f}", std::round(value * scale * (1 + 1e-12)) / scale,
                     std::max(places, 0));
}

std::optional<std::string_view> siunitx_symbol(std::string_view name) {
  static const auto pairs = words(siunitx_symbols);
  for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) {
    if (pairs[i] == name) return pairs[i + 1];
  }
  return std::nullopt;
}

std::string siunitx_number(const TexTokens& tokens) {
  static const RE2 decimal_comma(R"(^([^,.]*\d),(\d{1,2}|\d{4,})(\D|$))");
  static const RE2 bare_point(R"(^\.)");
  static const RE2 compact(R"((.*?\d(?:\.(\d+))?)\(([\d.]+)\)(.*))");
  static const RE2 exponent(R"(([\d.])[eEdD]\+?(-?\d+)$)");
  std::string number;
  for (const TexToken& token : tokens) {
    if (token.kind != TexToken::Kind::space && !token.is_command(",") && !token.is("$"))
      number += tex_spelling({token});
  }
  RE2::Replace(&number, decimal_comma, R"(\1.\2\3)");
  RE2::Replace(&number, bare_point, "0.");
  std::string value;
  std::string decimals;
  std::string error;
  std::string rest;
  if (RE2::FullMatch(number, compact, &value, &decimals, &error, &rest))
    number = value + "±" + siunitx_uncertainty(error, decimals.size()) + rest;
  RE2::Replace(&number, exponent, R"(\1×10^\2)");
  return replace_all(replace_all(number, "+-", "±"), "±", " ± ");
}

std::string siunitx_unit(const TexTokens& tokens) {
  using enum TexToken::Kind;
  std::string unit;
  for (const TexToken& token : tokens) {
    if (token.kind == character || token.kind == literal) unit += token.text;
    if (token.is("~")) unit += ' ';
    // A unit that we do not know, such as `\token`, is most likely its own name.
    if (token.kind == command && !is_listed(token.text, "si xspace ,"))
      unit += siunitx_symbol(token.text).value_or(token.text);
  }
  return unit;
}

}  // namespace kledger
