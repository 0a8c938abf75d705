#include "verifier/client/policy_draft.hpp"

#include "ledger/base/text.hpp"
#include "ledger/json/parse.hpp"
#include "ledger/system/text_file.hpp"

namespace kledger {
namespace {

void add_all(Json& member, const char* key, const auto& values) {
  std::vector<std::string> all = member[key].texts();
  for (const auto& value : values) {
    if (std::ranges::count(all, value) == 0) all.emplace_back(value);
  }
  if (!all.empty()) member.set(key, all);
}

// A file may leave a setting out, or a list empty. A later format is not a mistake in it.
bool is_excused(const Json& settings, const std::string& path) {
  if (path.find_first_of(".[") != std::string::npos) return false;
  const bool is_version = path == "format" || path == "rules";
  return !settings.has(path) || settings[path] == Json::array() ||
         (is_version && settings[path].count() > newest_format);
}

}  // namespace

PolicyDraft::PolicyDraft(Client& client, SignerPtr signer)
    : client_(client),
      signer_(std::move(signer)),
      history_(client.policies()),
      policy_(history_.latest().json) {
  if (!history_.latest().grants(signer_->public_key(), Role::maintainer))
    throw refused(code::not_a_maintainer, "the key {} is not a maintainer",
                  signer_->public_key().fingerprint());
}

// Returns null if the key is not listed.
Json PolicyDraft::take_member(const std::string& fingerprint) {
  Json found;
  Json others = Json::array();
  for (const Json& member : policy_["keys"].items()) {
    PublicKey::parse(member["key"].text()).fingerprint() == fingerprint ? void(found = member)
                                                                        : others.push(member);
  }
  policy_.set("keys", std::move(others));
  return found;
}

void PolicyDraft::add_key(const Member& member) {
  for (const std::string& product : member.hardware) warn_if_no_run_has(product);
  Json listed = take_member(member.key.fingerprint());
  listed.set("key", member.key.str()).set("name", member.name);
  listed.set_if_given("organization", member.organization).set_if_given("host", member.host);
  add_all(listed, "roles", names_of(member.roles));
  add_all(listed, "hardware", member.hardware);
  policy_.find("keys")->push(std::move(listed));
}

// A rerun counts only if its runner is approved for exactly the product that the run names.
void PolicyDraft::warn_if_no_run_has(const std::string& product) const {
  Parameters query{{"hardware", product}, {"limit", "200"}};
  std::string alike;
  const auto is_on_product = [&](const Json& run) {
    return run["rerunOf"].is_null() && (alike = run["hardware"].text()) == product;
  };
  client_.ledger().read_pages("/v1/runs", query, [&](const Json& page) {
    return std::ranges::none_of(page["runs"].items(), is_on_product);
  });
  if (alike == product) return;
  client_.options().tell(fmt::format("warning: no run in the ledger has the hardware {}{}",
                                     excerpt(product),
                                     alike.empty() ? "" : "; some have " + excerpt(alike)));
}

void PolicyDraft::revoke_key(const std::string& fingerprint,
                             std::optional<Position> compromised_from) {
  require_fingerprint(fingerprint);
  if (take_member(fingerprint).is_null() && !compromised_from)
    throw refused(code::bad_policy, "the key {} has no role to retire", fingerprint);
  if (!compromised_from) return;
  if (const std::uint64_t size =
          Checkpoint::parse(client_.ledger().get("/checkpoint", {{"latest", "true"}})).size();
      *compromised_from > size)
    throw bad_usage("the log has only {} entries, so a revocation from {} would void nothing", size,
                    *compromised_from);
  Json::Array revocations = policy_["revocations"].items();
  std::erase_if(revocations,
                [&](const Json& earlier) { return earlier["key"].text() == fingerprint; });
  revocations.push_back(Json::object({{"key", fingerprint}, {"from", *compromised_from}}));
  policy_.set("revocations", revocations);
}

void PolicyDraft::upgrade() {
  if (history_.latest().format == newest_format)
    throw refused(code::already_exists, "the ledger is in format {} already", newest_format);
  policy_.set("format", newest_format).set("rules", newest_format);
}

void PolicyDraft::approve_protocol(const Digest& protocol, bool is_approved) {
  std::set<Digest> approved = history_.latest().approved_protocols;
  if (!(is_approved ? approved.insert(protocol).second : approved.erase(protocol) > 0))
    throw refused(code::bad_policy, "the protocol {} is {} approved", protocol.str(),
                  is_approved ? "already" : "not");
  policy_.set("approvedProtocols", Json::Array(approved.begin(), approved.end()));
}

void PolicyDraft::apply(const Json& changes, const std::string& label) {
  if (changes.members().empty())
    throw refused(code::bad_policy, "{} has no setting of a policy", label);
  if (changes.has("sequence") && changes["sequence"] != policy_["sequence"]) {
    throw refused(code::policy_out_of_sequence,
                  "{} was made from policy {}, and policy {} is in force; start again from "
                  "`kledger policy show --json`",
                  label, canonical(changes["sequence"]), canonical(policy_["sequence"]));
  }
  for (const auto& [key, value] : changes.members()) {
    if (value != Json::array()) policy_.set(key, value);
  }
}

bool PolicyDraft::knows_key(const std::string& fingerprint) const {
  for (const auto& enacted : history_.enacted) {
    for (const Member& member : enacted.policy->members) {
      if (member.key.fingerprint() == fingerprint) return true;
    }
  }
  const Json signed_by_it =
      client_.ledger().get_json("/v1/statements", {{"signer", fingerprint}, {"limit", "1"}});
  return !signed_by_it["statements"].items().empty();
}

Statement PolicyDraft::sign(UnknownKey unknown) {
  policy_.set("sequence", history_.enacted.size())
      .set("previous", history_.enacted.back().statement);
  for (const auto& [fingerprint, from] : Policy(policy_).revocations) {
    if (history_.latest().revocations.contains(fingerprint)) continue;
    require_fingerprint(fingerprint);
    if (knows_key(fingerprint)) continue;
    const std::string fact =
        fmt::format("the key {} has never signed in this ledger or been enrolled", fingerprint);
    if (unknown == UnknownKey::refuse)
      throw refused(code::unknown_key,
                    "{}; compare it with `kledger policy show`, or pass --allow-unknown-key", fact);
    client_.options().tell("warning: " + fact);
  }
  const Draft draft{
      statement_type<PolicyChange>, {{digest_of(policy_)}}, Json::object({{"policy", policy_}})};
  Envelope envelope = draft.envelope(history_.origin, history_.latest().maintainers());
  envelope.add_signature(*signer_);
  return Statement::open(std::move(envelope));
}

Statement cosign_policy(Envelope envelope, const Signer& signer) {
  const Statement proposed = Statement::open(envelope);
  if (proposed.as<PolicyChange>() == nullptr || !proposed.as<PolicyChange>()->policy)
    throw refused(code::bad_statement, "only a policy takes more than one signature");
  envelope.add_signature(signer);
  Statement cosigned = Statement::open(std::move(envelope));
  if (std::ranges::count(cosigned.signed_by, signer.public_key()) == 0)
    throw refused(code::not_a_maintainer, "the key {} is not one that this policy asks to sign",
                  signer.public_key().fingerprint());
  return cosigned;
}

Json read_policy_file(const std::string& name) {
  const Place place{input_label(name)};
  LineMap lines;
  const Json file = parse_json_carefully(read_text(name), place, &lines);
  Json settings = file.has("policy") ? file["policy"] : file;
  const auto at = [&](const Error& error, std::string path) {
    if (file.has("policy")) path.insert(1, ".policy");
    return error.at(printable(path)).at(place.down(line_of(lines, path)).str());
  };
  if (!settings.is_object())
    throw at(refused(code::bad_policy, "expected an object with the settings of a policy"), "$");
  // A misspelled field is also a missing one.
  std::vector<Violation> violations = Policy::schema().check(settings);
  std::ranges::stable_partition(violations, &Violation::unknown_field);
  for (const auto& [path, message, is_unknown] : violations) {
    if (is_unknown)
      throw at(
          refused(code::bad_policy, "{}; `kledger policy show --json` has every field", message),
          path);
    if (!is_excused(settings, path.substr(2)))
      throw at(refused(code::bad_policy, "{}", message), path);
  }
  for (std::size_t i = 0; i < settings["keys"].items().size(); ++i) {
    try {
      PublicKey::parse(settings["keys"].items()[i]["key"].text());
    } catch (const Error& error) {
      throw at(refused(code::bad_key, "{}; `kledger policy add-key` takes a key's file in any form",
                       error.what()),
               fmt::format("$.keys[{}].key", i));
    }
  }
  return settings;
}

}  // namespace kledger
