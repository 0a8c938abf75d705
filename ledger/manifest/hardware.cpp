#include "ledger/manifest/hardware.hpp"

#include <algorithm>

#include "ledger/base/text.hpp"

namespace kledger {
namespace {

std::vector<std::string> words_of_product(std::string_view name) {
  std::string spaced = replace_all(to_lower(name), "\u00a0", " ");
  std::ranges::replace_if(spaced, [](char c) { return !is_alnum(c) && (c & 0x80) == 0; }, ' ');
  const std::vector<std::string_view> found = words(spaced);
  return {found.begin(), found.end()};
}

// People run words together, and leave one out between them.
bool has_word(const std::vector<std::string>& product, const std::string& word) {
  for (auto first = product.begin(); first != product.end(); ++first) {
    const auto joins = [&](const std::string& next) {
      return !is_digit(first->back()) && *first + next == word;
    };
    if (*first == word ||
        std::any_of(first + 1, first + std::min<std::ptrdiff_t>(3, product.end() - first), joins))
      return true;
  }
  return false;
}

}  // namespace

CardForm form_in(std::string_view text) {
  const std::string lower = to_lower(text);
  if (contains(lower, "pcie")) return CardForm::pcie;
  if (contains(lower, "nvl")) return CardForm::nvl;
  return contains(lower, "sxm") || contains(lower, "hbm3") ? CardForm::sxm : CardForm::unstated;
}

bool forms_differ(CardForm a, CardForm b) {
  return a != b && a != CardForm::unstated && b != CardForm::unstated;
}

Likeness likeness_of(std::string_view name, std::string_view product) {
  const std::vector<std::string> given = words_of_product(name);
  const std::vector<std::string> whole = words_of_product(product);
  if (given.empty()) return !name.empty() && name == product ? Likeness::same : Likeness::other;
  for (const char* vendor : {"", "nvidia", "amd"}) {
    if (vendor + join(given, "") == join(whole, "")) return Likeness::same;
  }
  return std::ranges::all_of(given, [&](const std::string& word) { return has_word(whole, word); })
             ? Likeness::abridged
             : Likeness::other;
}

bool is_one_gpu(std::string_view a, std::string_view b) {
  return likeness_of(a, b) == Likeness::same || likeness_of(b, a) == Likeness::same;
}

bool is_drivers_name_for(std::string_view reported, std::string_view product) {
  std::vector<std::string> model = words_of_product(product);
  std::erase_if(model, [](std::string_view word) { return std::ranges::none_of(word, is_digit); });
  const auto tells_apart = [&](const char* variant) {
    return likeness_of(variant, reported) != Likeness::other &&
           likeness_of(variant, product) == Likeness::other;
  };
  return likeness_of(join(model, " "), reported) != Likeness::other &&
         std::ranges::none_of(std::array{"MIG", "Ti", "Super", "D", "Ada", "Laptop"}, tells_apart);
}

}  // namespace kledger
