#include "ledger/writer/settings.hpp"

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/parse.hpp"
#include "ledger/json/plain.hpp"
#include "ledger/system/logins.hpp"

namespace kledger {
namespace {

void read_setting(const std::string& name, const PlainJson& value, Settings& settings) {
  if (name == "remote" && !value.get_to(settings.remote).empty()) return;
  if (name == "upstream" && !value.get_to(settings.upstream).empty()) return;
  if (name == "mirrors" && std::ranges::count(value.get_to(settings.mirrors), "") == 0) return;
  if (name == "witnessTimeoutMs" && value.is_number() && value >= 1 && value <= 60'000) {
    settings.witness_timeout = Milliseconds(value.get<int>());
    return;
  }
  throw refused(code::bad_settings,
                "expected `remote`, `upstream` or `mirrors` that are not empty, or a "
                "`witnessTimeoutMs` from 1 to 60000");
}

Error why_not_json(const std::string& text) try {
  parse_json(text);
  return refused(code::bad_settings, "it is not JSON");
} catch (const Error& error) {
  return refused(code::bad_settings, "{}", error.what());
}

}  // namespace

Settings Settings::read(const LedgerFolder& folder) {
  Settings settings;
  std::string place = folder.settings();
  try {
    const std::string text = read_file_if_any(folder.settings()).value_or("{}");
    if (!PlainJson::accept(text)) throw why_not_json(text);
    for (const auto& [name, value] : PlainJson::parse(text).get<PlainJson::object_t>()) {
      place = fmt::format("{}: {}", folder.settings().string(), excerpt(name));
      read_setting(name, value, settings);
    }
  } catch (const PlainJson::exception& error) {
    throw refused(code::bad_settings, "{}", error.what()).at(place);
  } catch (const Error& error) {
    throw error.at(place);
  }
  for (std::string* url : {&settings.remote, &settings.upstream}) *url = set_login_aside(*url);
  for (std::string& url : settings.mirrors) url = set_login_aside(url);
  return settings;
}

std::string Settings::text_for_mirror(const std::string& upstream) {
  return dump({{"upstream", upstream}}, 2) + '\n';
}

}  // namespace kledger
