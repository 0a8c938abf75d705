#pragma once

#include <string>
#include <vector>

#include "ledger/base/time.hpp"
#include "ledger/json/plain_fwd.hpp"
#include "verifier/verdict/verdict.hpp"

namespace kledger {

struct MacroStyle {
  std::string name{};  ///< What each macro's name starts with. If empty, it is made of the digest.
  std::string unit{};  ///< Of a time.
  std::optional<int> digits{};  ///< Significant ones. None before the point is ever dropped.
};

/// Where a ledger shows its records to a browser.
struct RecordLinks {
  std::string home{};       ///< The ledger's URL, or empty if it has none.
  std::string_view page{};  ///< The file that shows them in a static copy, or empty for a daemon.
};

/// A citation of a record, in forms that `verify` reads back. Each form says if the run failed, or
/// if the record is retracted or superseded.
class CitationWriter {
 public:
  /// It links to a static copy's page. Failing that, a record with an upstream id links to
  /// KernelIndex, and any other to the daemon.
  CitationWriter(const Present& record, const RecordLinks& links, Time accessed,
                 const MacroStyle& style = {});

  /// The cite key. It is made of the digest's first 12 digits.
  [[nodiscard]] const std::string& key() const { return key_; }

  [[nodiscard]] std::string text() const;

  /// It needs only the `url` package.
  [[nodiscard]] std::string bibtex() const;

  /// Returns an array of one item.
  [[nodiscard]] PlainJson csl() const;

  /// Returns a `\newcommand` for each fact that an author might otherwise retype.
  [[nodiscard]] std::string latex() const;

 private:
  struct Macro {
    std::string fact;
    std::string tex;
  };

  static std::vector<Macro> macros_of(const Present& record, const MacroStyle& style);
  [[nodiscard]] std::string with_access_date(const std::string& link) const;
  [[nodiscard]] std::string note() const { return remarks_ + digest_.str(); }

  Digest digest_;
  std::string key_;
  std::string title_;
  std::string author_;
  std::string source_;
  std::string caveats_;  // "Retracted. ", or empty for a good run
  std::string remarks_;  // the caveats, value, credit and id, which lead up to the digest
  std::string brief_;    // the same for a list of references, with the GPU and without the id
  std::string macro_name_;
  std::string permalink_;
  std::string published_;
  std::string accessed_;
  std::vector<Macro> macros_;
};

}  // namespace kledger
