// Errors in the words of a page. Their own messages are written for a terminal and for programs.

#include <array>
#include <string>

#include <re2/re2.h>

#include "ledger/base/text.hpp"
#include "verifier/web/models.hpp"

namespace kledger {
namespace {

struct Rewording {
  RE2 pattern;
  const char* words;
};

const char* error_title(const Error& error) {
  if (error.code() == code::record_revoked) return "That record no longer stands";
  switch (status_of(error)) {
    case 404:
      return "Not in this ledger";
    case 413:
      return "That is too large";
    case 500:
      return "The server has a fault";
    case 503:
      return "The server cannot answer now";
    default:
      return "That cannot be looked up";
  }
}

}  // namespace

std::string for_people(std::string_view message) {
  // They apply in order. The first two leave the last name of a path such as `$.spec.status`.
  static const std::array<Rewording, 11> rewordings{{
      {R"((^|: )\$[^ ]*\.([^ .\[]+)(?:\[\d+\])*: )", R"(\1“\2”: )"},
      {R"(^(\w+): \$: )", R"(“\1”: )"},
      {R"((^|: )\$(?:\[\d+\])*: )", R"(\1)"},
      {R"(”: expected (.*), but found )", R"(” must be \1, not )"},
      {R"(”: this field is missing)", "” is missing"},
      {R"(syntax error while parsing.*)", "the JSON has a mistake here"},
      {R"(: pdf\w+ exited with .*)", ""},
      {R"(^text:(\d+): )", R"(line \1: )"},
      {R"(^text: )", ""},
      {R"(^the request's target is not a valid URL)",
       "this address has a character that must be escaped, such as % or |"},
      {R"(`([^`]*)`)", R"(“\1”)"},
  }};
  std::string text = printable(message);
  for (const auto& [pattern, words] : rewordings) RE2::GlobalReplace(&text, pattern, words);
  // A digest or a file's name keeps its case.
  static const RE2 starts_with_a_word("^[a-z]+ ");
  if (RE2::PartialMatch(text, starts_with_a_word)) text = capitalised(text);
  return text.ends_with('.') ? text : text + '.';
}

PlainJson error_model(const Error& error) {
  return {{"title", error_title(error)},
          {"problem",
           {{"status", status_of(error)},
            {"code", error.code()},
            {"words", for_people(error.what())}}}};
}

}  // namespace kledger
