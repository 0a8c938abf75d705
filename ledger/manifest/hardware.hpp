#pragma once

// Whether two names are one GPU, for people who type or print them. The rules compare products
// exactly.

#include <cstdint>
#include <string_view>

#include "ledger/base/variants.hpp"

namespace kledger {

/// Cards of one product differ in power and memory by their form.
enum class CardForm : std::uint8_t { unstated, pcie, nvl, sxm };
template <>
inline constexpr auto names<CardForm> = spelled("", "PCIe", "NVL", "SXM");

/// Reads KernelIndex's `formFactor`, or a driver's name for a card. The rules depend on this.
CardForm form_in(std::string_view text);

/// Whether both forms are stated, and are not the same.
bool forms_differ(CardForm a, CardForm b);

/// From the least alike to the most. Case, spacing, hyphens and underscores never matter.
enum class Likeness : std::uint8_t {
  other,     ///< As "B200" is to "NVIDIA GB200", or "L4" to "NVIDIA L40S".
  abridged,  ///< Whole words of the product, as "rtx6000" is of "RTX PRO 6000".
  same,      ///< The product's name, with or without its vendor.
};

/// Says how far `name` is a name for the hardware `product`.
Likeness likeness_of(std::string_view name, std::string_view product);

/// Whether two products are the same, though only one of them may name its vendor.
bool is_one_gpu(std::string_view a, std::string_view b);

/// Whether a driver that reports `reported` is speaking of `product`, as `NVIDIA H100 80GB HBM3` is
/// of `NVIDIA H100`. A MIG slice is no whole GPU, and an RTX 3090 Ti is no RTX 3090.
bool is_drivers_name_for(std::string_view reported, std::string_view product);

}  // namespace kledger
