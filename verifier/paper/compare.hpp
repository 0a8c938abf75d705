#pragma once

// Whether what a paper says is what a record says, leaving aside whose the words are.

#include <optional>
#include <string>
#include <vector>

#include "verifier/paper/judge.hpp"

namespace kledger {

struct Agreement {
  enum Level : std::uint8_t {
    agrees,
    may_differ,  ///< It differs, but an honest author could have written it.
    differs,
  };

  Level level;
  std::string recorded;
};

/// Whether `value` rounds to the very digits of `printed`.
bool is_printed_as(const Measurement& value, const Mention& printed);

/// Returns nothing if the record has no say in the matter.
std::optional<Agreement> compare(const Mention& mention, const Present& run);

/// Compares what is said of `subject` over `object`, which must be comparable.
std::optional<Agreement> compare(const Mention& mention, const Present& subject,
                                 const Present& object);

/// Compares a speed-up or a difference with what `run` and any of `values` give. With no `run`, it
/// is any of `instead` that stands for it.
std::optional<Agreement> compare(const Mention& mention, const Present* run,
                                 std::span<const Mention> values,
                                 std::span<const Mention> instead = {});

// These two are in credit.cpp.

/// Returns the claims that a reference makes by its title and author.
std::vector<Claim> judge_credit(const Credit& credit, const Present& record);

/// Whether `words` are part of the record's own title or credit, and so claim nothing.
bool is_own_wording(std::string_view words, const Present& record);

}  // namespace kledger
