// The `.bbl` files of biblatex, in which each item of data starts a line.

#include <algorithm>

#include <re2/re2.h>

#include "ledger/base/text.hpp"
#include "verifier/paper/read/bibtex.hpp"

namespace kledger {
namespace {

// Returns "Jo Doe and Al Roe" for the `family={Doe}, given={Jo}` parts of a list of names.
std::string bbl_names(std::string_view list) {
  static const RE2 part(R"(\b(family|given|prefix)=\{)");
  std::vector<std::string> names;
  re2::StringPiece rest(list);
  std::size_t family_size = 0;
  for (std::string kind; RE2::FindAndConsume(&rest, part, &kind);) {
    const std::string value(rest.data(), bib_group_end({rest.data(), rest.size()}));
    rest.remove_prefix(value.size());
    if (kind == "family" || names.empty()) {
      names.push_back(value);
      family_size = value.size();
    } else if (names.back().size() < 1000) {
      names.back().insert(names.back().size() - family_size, value + " ");
    }
  }
  return join(names, " and ");
}

// Joins the `\verb` lines of a value, which is wrapped anywhere.
std::string bbl_verbatim(std::string_view lines) {
  std::string value;
  for (std::string_view line : split(lines, '\n')) {
    line = trim(line);
    if (consume(line, "\\verb ")) value += line;
  }
  return value;
}

}  // namespace

bool is_biblatex_bbl(std::string_view text) {
  static const RE2 start(R"(\A\s*(?:% \$ biblatex|\\(?:refsection|datalist|sortlist|entry)\b))");
  return RE2::PartialMatch(text, start) && contains(text, "\\endentry");
}

BibFile parse_biblatex_bbl(std::string_view text) {
  static const RE2 item(
      R"(\\(entry|field|verb|list|name)\{([^{}\n]*)\}(?:\{\d+\}(?:\{\})?\{|\{)?)");
  // These only sort and label, or repeat another field.
  static const RE2 internal(
      "(?:sort|label|extra).*|.*(?:source|era|hash)|urlraw|url(?:day|month|year)");
  BibFile file;
  re2::StringPiece rest(text);
  const char* counted_to = text.data();
  std::size_t line = 1;
  std::string kind;
  for (std::string name; RE2::FindAndConsume(&rest, item, &kind, &name);) {
    line += std::count(counted_to, rest.data(), '\n');
    counted_to = rest.data();
    if (kind == "entry") file.entries.push_back({name});
    if (kind == "entry" || file.entries.empty()) continue;
    std::string_view value(rest.data(), rest.size());
    value = value.substr(0, kind == "verb" ? value.find("\\endverb") : bib_group_end(value));
    rest.remove_prefix(value.size());
    if (RE2::FullMatch(name, internal)) continue;
    file.entries.back().fields.push_back({name,
                                          kind == "verb"   ? bbl_verbatim(value)
                                          : kind == "name" ? bbl_names(value)
                                                           : replace_all(value, "}%\n", "}\n"),
                                          kind == "verb" ? line + 1 : line});
  }
  return file;
}

}  // namespace kledger
