#pragma once

#include <set>
#include <string>
#include <string_view>

#include "verifier/pasted/pasted.hpp"

namespace kledger {

/// What it means if a field differs from the ledger.
enum class Mismatch : std::uint8_t { contradicted, doubtful };

/// Fills the four lists of a PastedRecord, with nothing twice.
class FieldFindings {
 public:
  explicit FieldFindings(PastedRecord& record) : record_(record) {}

  void agree(std::string_view field);
  void skip(std::string_view field);

  /// Says "`field` is `shown` here, but `recorded` in the ledger", and then `why`. An empty value
  /// is called absent.
  void differ(std::string_view field, std::string_view shown, std::string_view recorded,
              Mismatch mismatch = Mismatch::contradicted, std::string_view why = {});

  /// Calls agree() if the two are the same once squeezed(), and otherwise differ().
  void compare(std::string_view field, std::string_view shown, std::string_view recorded,
               Mismatch mismatch = Mismatch::contradicted);

  /// Calls skip() if the ledger's listing has no such text, and otherwise compare().
  void compare_if_listed(std::string_view field, std::string_view shown, std::string_view listed,
                         Mismatch mismatch) {
    listed.empty() ? skip(field) : compare(field, shown, listed, mismatch);
  }

  /// For a field that could not be compared, and must not pass in silence.
  void doubt(std::string_view field, std::string_view sentence);

 private:
  void add(std::vector<std::string>& list, std::string_view text);

  PastedRecord& record_;
  std::set<std::pair<const void*, std::string>> added_;
};

/// Returns `text` without what copying may change: all spaces, and which letter is the micro sign.
std::string squeezed(std::string_view text);

/// Splits `a · b · c`, and trims each part.
std::vector<std::string> dotted_parts(std::string_view text);

/// Returns a text as it is, null as an empty text, and any other value as JSON.
std::string shown_text(const Json& value);

}  // namespace kledger
