#pragma once

// Many records have one title. This is what a list shows beside it, and so what a search finds.

#include <string>
#include <vector>

#include "verifier/verdict/verdict.hpp"

namespace kledger {

constexpr std::string_view phrase_separator = " · ";

/// Gives "sha256:" and 12 digits.
std::string short_form(const Digest& digest);

/// Gives the `spec` of a manifest that stands, or else null.
Json spec_if_standing(const View& log, const Digest& digest);

/// Gives the title of a record that stands, or else an empty text.
std::string title_of(const View& log, const Digest& digest);

/// As title_of(), but gives the digest in place of an empty text.
std::string title_or_digest(const View& log, const Digest& digest);

/// Gives the facts of a benchmark run's environment, which are empty if that does not stand.
Facts hardware_of(const View& log, const Facts& run);

/// Gives the axes of a workload, such as "m=104, n=8", or says that it is a suite. Gives an empty
/// text for any other record, and for one that does not stand.
std::string workload_label(const View& log, const Digest& workload);

/// It does not depend on a row's neighbours, so it is the same on any page. Any part may be empty.
struct RowDetails {
  std::string workload{};     ///< For a serving run, its accelerators and precision.
  std::string system{};       ///< A serving run's, such as "PowerEdge XE9680".
  std::string project{};      ///< Unless the title has it.
  std::string external_id{};  ///< As the run's page shows it.
  std::string occasion{};     ///< When a rerun, or a run of no external id, was measured.

  static RowDetails of(const View& log, const Summary& record);

  [[nodiscard]] std::string line() const;
};

/// Splits a title at each `phrase_separator`.
std::vector<std::string> phrases_of(std::string_view title);

/// Joins the phrases that are not empty.
std::string join_phrases(std::vector<std::string> phrases,
                         std::string_view separator = phrase_separator);

}  // namespace kledger
