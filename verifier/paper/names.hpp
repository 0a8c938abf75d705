#pragma once

// Finds the names of records in a text, however it was wrapped or encoded on its way.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kledger {

struct Name {
  enum class Form : std::uint8_t {
    digest,
    id,
    permalink,  ///< A link that ends in an id or a digest.
    slug,   ///< A link to KernelIndex that names an implementation by a word that no ledger holds.
    entry,  ///< As BoardEntry::str() gives it.
  };

  /// What the words right before it say that it is.
  enum class Lead : std::uint8_t { nothing, a_run, something_else };

  Form form;
  std::size_t begin;
  std::size_t end;
  std::string text;  ///< As Ref::read() takes it, unless malformed. A damaged digest ends in `?`.
  Lead lead = Lead::nothing;
  bool is_checksum = false;            ///< `name@sha256:…`, or a line of `sha256sum`.
  std::optional<bool> says_serving{};  ///< What a link to KernelIndex says of the run's kind.
  bool is_bare = false;                ///< It is only some hex digits near the word "KernelIndex".
};

std::vector<Name> find_names(std::string_view text);

/// Whether `text` speaks of KernelIndex in words, rather than only in an address.
bool mentions_kernelindex(std::string_view text);

}  // namespace kledger
