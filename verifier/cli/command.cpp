#include "verifier/cli/command.hpp"

#include <algorithm>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/system/logins.hpp"

namespace kledger {

std::vector<std::string> Arguments::list(const std::string& name) const {
  std::vector<std::string> values = has(name) ? values_.at(name) : std::vector<std::string>();
  if (name == trailing_command) return values;
  for (std::string& value : values) {
    value = value == "/dev/stdout" ? "-" : set_login_aside(value);
    if (name == "DIR" && contains(value, "://"))
      throw bad_usage("DIR is a folder on this machine, and not the address {}", value);
  }
  return values;
}

std::string Arguments::text(const std::string& name, const std::string& fallback) const {
  return has(name) ? list(name).back() : fallback;
}

std::string Arguments::prose(const std::string& name) const {
  std::string words = has(name) ? values_.at(name).back() : "";
  if (find_invalid_utf8(words))
    throw bad_usage("{} is not UTF-8; check the terminal's encoding", name);
  return words;
}

std::string Arguments::choice(const std::string& name,
                              const std::vector<std::string_view>& allowed) const {
  std::string given = has(name) ? prose(name) : std::string(allowed.front());
  if (std::ranges::count(allowed, given) > 0) return given;
  throw bad_usage("{} is one of {}, not {}", name, join({allowed.begin(), allowed.end()}, ", "),
                  excerpt(given));
}

std::optional<std::uint64_t> Arguments::number(const std::string& name) const {
  const auto value = parse_decimal(text(name));
  if (has(name) && !value)
    throw bad_usage("{} takes a whole number, not {}", name, excerpt(text(name)));
  return value;
}

std::optional<std::uint64_t> Arguments::positive(const std::string& name) const {
  if (number(name) == 0U) throw bad_usage("{} must be at least 1", name);
  return number(name);
}

std::optional<Milliseconds> Arguments::interval(const std::string& name) const {
  const auto value = parse_interval(text(name));
  if (has(name) && !value)
    throw bad_usage("{} takes a time such as 500ms, 30s, 10m, 12h or 7d, not {}", name,
                    excerpt(text(name)));
  return value;
}

bool Arguments::can_be_repeated() const {
  return !has("--key") && !has(trailing_command) && !has("--harness") &&
         std::ranges::none_of(
             values_, [](const auto& given) { return std::ranges::count(given.second, "-") > 0; });
}

const std::vector<Option>& common_options() {
  static const std::vector<Option> options{
      {"--ledger", "PLACE",
       "A ledger folder, a clone, a URL or a catalog export (default: $KLEDGER_LEDGER)"},
      {"--trust", "FILE", "The trust file (default: $KLEDGER_TRUST, then the folder's own)"},
      {"--json", nullptr, "Print one JSON value"},
  };
  return options;
}

Commands all_commands() {
  Commands all;
  for (const auto group : {auditor_commands, reader_commands, submitter_commands, author_commands,
                           worker_commands, job_commands, publisher_commands, decision_commands,
                           policy_commands, operator_commands, server_commands, manual_commands}) {
    std::ranges::move(group(), std::back_inserter(all));
  }
  return all;
}

}  // namespace kledger
