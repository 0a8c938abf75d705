#include "verifier/worker/hardware.hpp"

#include <algorithm>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"

namespace kledger {
namespace {

std::string spaced_lower_case(std::string_view name) {
  std::string spaced = replace_all(to_lower(name), "\u00a0", " ");
  std::ranges::replace_if(spaced, [](char c) { return c == '_' || c == '-'; }, ' ');
  return spaced;
}

// A driver says `NVIDIA H100 80GB HBM3` for the catalog's `NVIDIA H100`. The model must be there as
// a whole word, since an L40S is no L4 and a GB200 no B200. A MIG slice is no whole GPU.
bool is_drivers_name_for(std::string_view reported, std::string_view product) {
  const std::string long_name = spaced_lower_case(reported);
  const std::string short_name = spaced_lower_case(product);
  const std::vector<std::string_view> present = words(long_name);
  std::vector<std::string_view> model = words(short_name);
  std::erase_if(model, [](std::string_view word) { return std::ranges::none_of(word, is_digit); });
  return !model.empty() && std::ranges::count(present, "mig") == 0 &&
         std::ranges::all_of(
             model, [&](std::string_view word) { return std::ranges::count(present, word) > 0; });
}

std::string product_used(const std::string& original, const std::string& reported,
                         const std::string& given) {
  const std::string& asserted = is_name_for(given, original) ? original : given;
  if (!reported.empty() && !is_drivers_name_for(reported, asserted))
    require_as_asserted("--hardware", asserted, reported);
  const std::string& product = asserted.empty() ? reported : asserted;
  if (!original.empty() && is_same_product(product, original)) return original;
  if (asserted.empty() && is_drivers_name_for(reported, original)) {
    throw bad_usage("the result names {}; if that is the original's product, say --hardware {}",
                    excerpt(reported), excerpt(original));
  }
  return product;
}

}  // namespace

bool is_same_product(std::string_view a, std::string_view b) {
  const auto squeezed = [](std::string_view name) {
    std::string letters = spaced_lower_case(name);
    std::erase_if(letters, is_space);
    return letters;
  };
  return squeezed(a) == squeezed(b);
}

bool is_name_for(std::string_view given, std::string_view product) {
  const std::string_view vendor = split(product, ' ').front();
  const bool has_vendor = is_same_product(vendor, "NVIDIA") || is_same_product(vendor, "AMD");
  return !given.empty() && (is_same_product(given, product) ||
                            (has_vendor && is_same_product(given, product.substr(vendor.size()))));
}

void require_as_asserted(std::string_view flag, std::string_view asserted,
                         std::string_view reported) {
  if (asserted.empty() || is_name_for(asserted, reported)) return;
  throw bad_usage("{} says {}, but the result says {}", flag, excerpt(asserted), excerpt(reported));
}

Json hardware_for(const Job& job, Json reported, const Assertions& asserted, bool passed) {
  const Json& original = job.spec("environment")["hardware"];
  Json hardware = std::move(reported);
  hardware.set_if_given("product", product_used(original["product"].text(),
                                                hardware["product"].text(), asserted.hardware));
  const std::string architecture = hardware["architecture"].text_or(asserted.architecture);
  require_as_asserted("--architecture", asserted.architecture, architecture);
  hardware.set_if_given("architecture",
                        is_same_product(architecture, original["architecture"].text())
                            ? original["architecture"].text()
                            : architecture);

  const bool is_original = hardware.has("product") && hardware["product"] == original["product"];
  for (const char* key : {"vendor", "architecture"}) {
    if (!hardware.has(key)) hardware.set(key, is_original ? original[key] : "unknown");
  }
  // A rerun is for ever, so one is not recorded as a mismatch for want of a flag.
  if (passed && hardware["product"].text().empty() &&
      original["product"].text_or("unknown") != "unknown") {
    throw bad_usage(
        "the result does not name its hardware; assert it with --hardware (the original's is {})",
        excerpt(original["product"].text()));
  }
  return hardware.set("product", hardware["product"].text_or("unknown"));
}

}  // namespace kledger
