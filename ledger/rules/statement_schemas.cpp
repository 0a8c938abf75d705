#include "ledger/base/limits.hpp"
#include "ledger/base/text.hpp"
#include "ledger/rules/policy.hpp"
#include "ledger/rules/statement.hpp"

namespace kledger {
namespace schema {
namespace {

using Type = StatementType;

std::vector<Field> own_fields(Type type) {
  const Schema prose = filled_text(limits::note_characters);
  switch (type) {
    case Type::policy:
      return {required("policy", Policy::schema())};
    case Type::attestation:
      return {
          required("type", one_of({"reproduced", "could_not_reproduce", "environment_note",
                                   "regression_observed"})),
          required("note", prose),
          optional("evidenceUrl", https_url()),
          optional("measured",
                   object({required("value", number(0)), required("unit", filled_text(50))})),
          optional("environment", filled_text(500)),
          optional("name", filled_text(100)),
      };
    case Type::report:
      return {
          required("reason", one_of({"incorrect_result", "wrong_attribution", "license_issue",
                                     "comparability", "other"})),
          required("note", prose),
          optional("evidenceUrl", https_url()),
      };
    case Type::retraction:
    case Type::supersession:
    case Type::reinstatement:
      return {required("reason", prose)};
    case Type::moderation:
      return {required("action", one_of({"hide", "unhide", "uphold", "dismiss"})),
              required("reason", prose)};
    default:
      return {};
  }
}

Schema subjects(Type type) {
  const Format hex{"64 lower-case hex digits", "^[0-9a-f]{64}$",
                   [](std::string_view digits) { return digits.size() == 64 && all_hex(digits); }};
  std::vector<Field> fields{required("digest", object({required("sha256", text(hex))})),
                            optional("name", text(200))};
  if (type != Type::publication && type != Type::rerun) {
    const bool pair =
        type == Type::supersession || type == Type::withdrawal || type == Type::moderation;
    return array(object(fields), pair ? 2 : 1, pair ? 2 : 1);
  }
  const Schema admission = object({required("kind", text(100)), optional("listing", digest())});
  fields.push_back({"annotations", admission, type == Type::publication});
  return array(object(fields), type == Type::rerun ? rerun_subject::first_evidence : 1,
               limits::subjects);
}

Schema statement(Type type) {
  std::vector<Field> predicate = own_fields(type);
  predicate.push_back(required("origin", filled_text(255)));
  predicate.push_back(
      required("signers", array(text(200), 1, type == Type::policy ? limits::signatures : 1)));
  predicate.push_back(required("nonce", filled_text(128)));
  return object({
      required("_type", one_of({"https://in-toto.io/Statement/v1"})),
      required("subject", subjects(type)),
      required("predicateType", one_of({predicate_type_of(type)})),
      required("predicate", object(predicate)),
  });
}

}  // namespace
}  // namespace schema

std::string_view predicate_type_of(StatementType type) {
  static const auto urns = [] {
    std::vector<std::string> all;
    for (const auto name : statement_type_names)
      all.push_back("urn:kledger:" + std::string(name) + ":v1");
    return all;
  }();
  return urns[static_cast<std::size_t>(type)];
}

const Schema& statement_schema(StatementType type) {
  static const auto schemas = [] {
    std::vector<Schema> all;
    while (all.size() < statement_type_names.size())
      all.push_back(schema::statement(static_cast<StatementType>(all.size())));
    return all;
  }();
  return schemas[static_cast<std::size_t>(type)];
}

}  // namespace kledger
