#include "verifier/paper/read/bibtex.hpp"

#include <algorithm>
#include <map>

#include <re2/re2.h>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "verifier/paper/read/document.hpp"

namespace kledger {
namespace {

// Returns the offset of the first match of `pattern`'s one group, or the size of `text`.
std::size_t find_in_bib(std::string_view text, const RE2& pattern) {
  re2::StringPiece found;
  if (!RE2::PartialMatch(text, pattern, &found)) return text.size();
  return found.data() - text.data();
}

class BibParser {
 public:
  BibParser(std::string_view text, const std::string& file, std::size_t line)
      : place_{file, line}, budget_(1'000'000 + 8 * text.size()) {
    // An entry ends at the latest where a line starts another, so a lost brace spoils only one.
    static const RE2 line_with_entry(R"(\n[ \t]*(@)[ \t]*[A-Za-z]+\s*[{(])");
    while (!text.empty()) {
      rest_ = text.substr(0, find_in_bib(text, line_with_entry));
      text.remove_prefix(rest_.size());
      while (!rest_.empty()) {
        read_loose_text();
        if (!rest_.empty()) read_item();
      }
    }
  }

  BibFile take() { return std::move(file_); }

 private:
  std::string_view advance(std::size_t count) {
    const std::string_view passed = rest_.substr(0, count);
    place_.line += std::ranges::count(passed, '\n');
    rest_.remove_prefix(passed.size());
    return passed;
  }

  void skip_blanks() {
    for (advance(rest_.find_first_not_of(" \t\r\n")); rest_.starts_with('%');
         advance(rest_.find_first_not_of(" \t\r\n")))
      advance(rest_.find('\n'));
  }

  bool accept(char character) {
    skip_blanks();
    return rest_.starts_with(character) && !advance(1).empty();
  }

  std::string_view word() {
    skip_blanks();
    return advance(rest_.find_first_of(" \t\r\n,=#{}()\""));
  }

  // Reads up to the next entry that no `%` comments out.
  void read_loose_text() {
    static const RE2 entry(R"((?m)^(?:[^%\n]*?[\s})])??(@)[ \t]*[A-Za-z]+\s*[{(])");
    static const RE2 blank_line(R"(\n[ \t\r]*(\n))");
    for (std::size_t left = find_in_bib(rest_, entry); left > 0;) {
      const std::size_t line = place_.line;
      const std::string_view paragraph = advance(find_in_bib(rest_.substr(0, left), blank_line));
      if (!trim(paragraph).empty()) file_.loose_text.push_back({"", std::string(paragraph), line});
      left -= paragraph.size();
    }
  }

  void read_item() {
    advance(1);
    const std::string type = to_lower(trim(advance(rest_.find_first_of("{("))));
    const char closer = advance(1) == "(" ? ')' : '}';
    if (type == "comment") {
      advance(bib_group_end(rest_, closer) + 1);
    } else if (type == "preamble") {
      file_.preambles.push_back(value(""));
      accept(closer);
    } else if (type == "string") {
      for (const BibField& field : fields(closer))
        strings_[field.name] = replace_all(field.value, "\n", " ");
    } else {
      skip_blanks();
      // A key may hold nearly anything, but what comes before `=` is a field's name.
      const std::size_t end = rest_.find_first_of(std::string(",=\n") + closer);
      const bool has_key = end == std::string_view::npos || rest_[end] != '=';
      std::string key(has_key ? trim(advance(end)) : "");
      file_.entries.push_back({std::move(key), fields(closer)});
    }
  }

  std::vector<BibField> fields(char closer) {
    std::vector<BibField> found;
    while (!accept(closer) && !rest_.empty()) {
      if (accept(',')) continue;
      const std::size_t line = place_.line;
      const std::string_view start = rest_;
      const std::string_view name = word();
      if (!name.empty() && accept('=')) {
        found.push_back(value(to_lower(name)));
        continue;
      }
      // What is no field may still hold a citation.
      advance(rest_.starts_with('{')
                  ? bib_group_end(rest_.substr(1)) + 2
                  : std::max<std::size_t>(name.empty() ? 1 : 0, bare_end(closer)));
      found.push_back({"", std::string(start.substr(0, start.size() - rest_.size())), line});
    }
    return found;
  }

  [[nodiscard]] std::size_t bare_end(char closer) const {
    return rest_.find_first_of(std::string(",\n{") + closer);
  }

  BibField value(std::string name) {
    skip_blanks();
    BibField field{std::move(name), "", place_.line};
    do {
      const char closer = accept('{') ? '}' : accept('"') ? '"' : '\0';
      if (closer != '\0') {
        field.value += advance(bib_group_end(rest_, closer));
        advance(1);
      } else {
        field.value += abbreviation(advance(rest_.find_first_of(" \t\r\n,#})")));
      }
    } while (accept('#'));
    return field;
  }

  std::string_view abbreviation(std::string_view name) {
    const auto found = strings_.find(to_lower(name));
    if (found == strings_.end()) return name;
    if (found->second.size() > budget_) {
      throw uncheckable(code::unreadable, "{}: its @string values grow too large",
                        printable(place_.str()));
    }
    budget_ -= found->second.size();
    return found->second;
  }

  std::string_view rest_;
  Where place_;
  std::size_t budget_;  // How many more bytes `@string`s may give.
  std::map<std::string, std::string> strings_;
  BibFile file_;
};

}  // namespace

std::size_t bib_group_end(std::string_view text, char closer) {
  std::size_t braces = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_umlaut = text[i] == '"' && i > 0 && text[i - 1] == '\\';
    if (braces == 0 && text[i] == closer && !is_umlaut) return i;
    if (text[i] == '{') ++braces;
    if (text[i] == '}' && braces > 0) --braces;
  }
  return text.size();
}

BibFile parse_bibtex(std::string_view text, const std::string& file, std::size_t line) {
  // An entry that was copied from a web page may be laid out with no-break spaces.
  const std::string spaced = replace_all(text, "\u00a0", " ");
  return BibParser(spaced, file, line).take();
}

}  // namespace kledger
