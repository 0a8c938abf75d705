// What kledger says about itself: its man page, shell completions and JSON Schemas.

#include <ranges>

#include "ledger/base/text.hpp"
#include "ledger/manifest/schemas.hpp"
#include "verifier/api/receipt.hpp"
#include "verifier/cli/session.hpp"

namespace kledger {
namespace {

using Count = Option::Count;

std::string roff(std::string_view text) {
  return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "`", "\\(ga");
}

void print_options(const std::vector<Option>& options) {
  for (const Option& option : options) {
    print_lines(fmt::format(".TP\n\\fB{}\\fR {}\n{}", roff(option.name),
                            option.value != nullptr ? roff(option.value) : "", roff(option.help)));
  }
}

void print_man_page() {
  print_lines(
      fmt::format(".TH KLEDGER 1 \"\" \"kledger\"\n.SH NAME\nkledger \\- {}\n.SH SYNOPSIS\n.B "
                  "kledger\n.I command\n[options]\n.SH OPTIONS",
                  program_summary));
  print_options(common_options());
  say(".SH COMMANDS");
  for (const CommandSpec& command : all_commands()) {
    print_lines(fmt::format(".SS {}\n{}.\n.PP\n.EX\n{}\n.EE", roff(command.name),
                            roff(command.summary), roff(command.example)));
    print_options(command.options);
  }
  print_lines(
      ".SH EXIT STATUS\n0 good; 1 refused or proven false; 2 usage; 3 could not check; 4 "
      "authentic, but retracted or superseded.");
}

// For each start of a command line, the words that may come next.
std::map<std::string, std::vector<std::string>> next_words() {
  std::map<std::string, std::vector<std::string>> next;
  for (const CommandSpec& command : all_commands()) {
    const auto path = split(command.name, ' ');
    if (std::ranges::count(next[""], path.front()) == 0) next[""].emplace_back(path.front());
    if (path.size() == 2) next[std::string(path.front())].emplace_back(path.back());
    for (const auto& options : {command.options, common_options()}) {
      for (const Option& option : options) {
        if (!option.is_positional()) next[command.name].emplace_back(option.name);
      }
    }
  }
  return next;
}

// Longer starts come first, since the first pattern to match wins.
void print_cases() {
  const auto next = next_words();
  for (const auto& [start, choices] : next | std::views::reverse) {
    say(R"(    "{}"*) choices="{}" ;;)", start.empty() ? "" : start + ' ', join(choices, " "));
  }
  say("  esac");
}

int manual(Session& session) {
  const std::string what = session.arguments.choice("WHAT", {"man", "bash", "zsh"});
  if (what == "man") {
    print_man_page();
  } else if (what == "bash") {
    print_lines("_kledger() {\n  local choices\n  case \"${COMP_WORDS[*]:1:COMP_CWORD-1} \" in");
    print_cases();
    print_lines(
        "  [[ $choices == -* && $2 != -* ]] || mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- "
        "\"$2\")\n}\ncomplete -o default -F _kledger kledger");
  } else {
    print_lines("#compdef kledger\n  local choices\n  case \"${words[2,CURRENT-1]} \" in");
    print_cases();
    print_lines(
        "  if [[ $choices == -* && $PREFIX != -* ]]; then _files; else compadd -- ${=choices}; fi");
  }
  return 0;
}

int print_schema(Session& session) {
  std::map<std::string, const Schema*> schemas{{"note-body", &note_body_schema()},
                                               {"proof", &proof_schema()},
                                               {"receipt", &Receipt::schema()},
                                               {"submission", &Submission::schema()},
                                               {"listing", &Listing::schema()}};
  schemas.merge(statement_schemas());
  for (std::size_t i = 0; i < manifest_kinds; ++i)
    schemas[std::string(kind_names[i])] = &manifest_schema(static_cast<Kind>(i));
  const auto found = schemas.find(session.arguments.text("NAME"));
  if (found == schemas.end()) {
    std::vector<std::string> names;
    names.reserve(schemas.size());
    for (const auto& [name, shape] : schemas) names.emplace_back(name);
    throw bad_usage("expected one of {}", join(names, ", "));
  }
  print_json(found->second->to_json_schema().set("$schema",
                                                 "https://json-schema.org/draft/2020-12/schema"));
  return 0;
}

}  // namespace

Commands manual_commands() {
  return {
      {"schema",
       "Print the JSON Schema of a statement, a policy, a proof or a manifest",
       "kledger schema attestation",
       {{"NAME", nullptr,
         "A statement type, a manifest kind, listing, note-body, submission, receipt or proof",
         Count::required}},
       print_schema},
      {"manual",
       "Print the man page, or a shell's completions",
       "kledger manual man | man -l -",
       {{"WHAT", nullptr, "man, bash or zsh", Count::required}},
       manual},
  };
}

}  // namespace kledger
