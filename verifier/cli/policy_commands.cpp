#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ledger/base/text.hpp"
#include "ledger/json/parse.hpp"
#include "ledger/json/print.hpp"
#include "ledger/system/text_file.hpp"
#include "ledger/writer/log_keys.hpp"
#include "verifier/cli/session.hpp"
#include "verifier/client/policy_draft.hpp"
#include "verifier/verdict/to_json.hpp"

namespace kledger {
namespace {

using Count = Option::Count;

void print_policy(const Policy& policy) {
  print_field("format", std::to_string(policy.format));
  print_field("sequence", std::to_string(policy.sequence));
  print_field("threshold", counted(policy.threshold, "maintainer"));
  print_field("tolerance", counted(policy.tolerance_basis_points, "basis point"));
  print_field("attestations", policy.open_attestations ? "open to any key" : "enrolled keys only");
  for (const NoteKey& key : policy.log_keys) print_field("log key", key.str());
  for (const Member& member : policy.members) {
    const std::string runs = member.has_role(Role::runner)
                                 ? fmt::format(" ({}, {}: {})", member.organization, member.host,
                                               join(member.hardware, ", "))
                                 : "";
    print_field("key", fmt::format("{}  {}: {}{}", member.key.fingerprint(), member.name,
                                   fmt::join(names_of(member.roles), ", "), runs));
  }
  for (const Digest& protocol : policy.approved_protocols) print_field("approved", protocol.str());
  for (const auto& [key, from] : policy.revocations)
    print_field("revoked", fmt::format("{}  from index {}", key, from));
}

int show_policy(Session& session) {
  const PolicyHistory history = session.policies();
  if (!session.wants_json()) {
    say("The policy of {}, from index {}:", history.origin, history.enacted.back().position);
    print_policy(history.latest());
  }
  return session.finish(history);
}

PolicyDraft draft_in(Session& session) {
  return {session, session.signer(Session::KeyDefault::maintainer)};
}

int propose(Session& session, PolicyDraft& draft, bool means_unknown_key = false) {
  return session.finish(session.deliver({draft.sign(
      means_unknown_key ? PolicyDraft::UnknownKey::warn : PolicyDraft::UnknownKey::refuse)}));
}

int add_key(Session& session) {
  const Arguments& arguments = session.arguments;
  Member member{arguments.prose("--name"),
                read_public_key(arguments.text("PUB")),
                {},
                arguments.prose("--organization"),
                arguments.prose("--host"),
                arguments.list("--hardware")};
  for (const std::string& name : arguments.list("--role")) {
    const auto role = parse_name<Role>(name);
    if (!role)
      throw bad_usage("--role is one of {}, not {}", fmt::join(all_names<Role>(), ", "),
                      excerpt(name));
    member.roles.push_back(*role);
  }
  PolicyDraft draft = draft_in(session);
  draft.add_key(member);
  if (const auto threshold = arguments.number("--threshold")) draft.set("threshold", *threshold);
  return propose(session, draft);
}

int revoke_key(Session& session) {
  const std::string name = session.arguments.text("PUB");
  const bool is_typed = name.starts_with("SHA256:");  // A key's own file cannot be mistyped.
  PolicyDraft draft = draft_in(session);
  draft.revoke_key(fingerprint_named(name), session.arguments.number("--compromised-from"));
  return propose(session, draft, !is_typed || session.arguments.has("--allow-unknown-key"));
}

int apply(Session& session) {
  const std::string name = session.arguments.text("FILE");
  const Json settings = read_policy_file(name);
  PolicyDraft draft = draft_in(session);
  draft.apply(settings, input_label(name));
  try {
    return propose(session, draft, session.arguments.has("--allow-unknown-key"));
  } catch (const Error& error) {
    throw error.code() == code::bad_policy ? error.at(input_label(name)) : error;
  }
}

int upgrade(Session& session) {
  PolicyDraft draft = draft_in(session);
  draft.upgrade();
  return propose(session, draft);
}

int approve_protocol(Session& session) {
  PolicyDraft draft = draft_in(session);
  const Ref ref = Ref::parse(session.arguments.text("REF"));
  const RecordVerdict verdict = session.prove(ref);
  const Present* record =
      ref.form() == Ref::Form::digest ? verdict.present() : &verdict.require_present();
  if (record != nullptr && record->kind() != Kind::protocol)
    throw bad_usage("{} is a {}, not a protocol", ref.str(), name_of(record->kind()));
  draft.approve_protocol(record != nullptr ? record->digest : ref.digest(),
                         !session.arguments.has("--remove"));
  return propose(session, draft);
}

int sign(Session& session) {
  const std::string file = session.arguments.text("FILE");
  Envelope envelope = Envelope::read(parse_json(read_text(file), {input_label(file)}));
  const Statement cosigned =
      cosign_policy(std::move(envelope), *session.signer(Session::KeyDefault::maintainer));
  const std::string output = session.arguments.text("--output", file);
  write_output(output, cosigned.bytes + '\n');
  if (!session.wants_json() && output != "-") {
    say("{} now has {} on this policy for {}:", output,
        counted(cosigned.signed_by.size(), "signature"), cosigned.origin);
    print_policy(*cosigned.as<PolicyChange>()->policy);
  }
  return session.finish({{"digest", cosigned.digest}, {"signatures", cosigned.signed_by.size()}});
}

NoteKey next_log_key(Session& session) {
  if (session.arguments.has("--to")) {
    const PublicKey key = read_public_key(session.arguments.text("--to"));
    if (key.algorithm() != Algorithm::ed25519)
      throw refused(code::bad_key, "a log key must be an Ed25519 key");
    return {session.origin(), NoteKey::Type::log, key};
  }
  const auto folder = session.ledger().location().folder();
  if (!folder || !folder->has_secrets()) {
    throw bad_usage(
        "a log key is made in the ledger's own folder; pass that to --ledger, or make the key "
        "there and pass its .pub file to --to");
  }
  return create_log_key(*folder, session.origin());
}

int rotate_log_key(Session& session) {
  PolicyDraft draft = draft_in(session);
  const std::string key = next_log_key(session).str();
  draft.set("logKeys", Json::array({key}));
  const int exit_code = propose(session, draft);
  if (session.arguments.has("--output"))
    remark("Once it is submitted, every copy of the trust file needs this line: log " + key);
  return exit_code;
}

}  // namespace

Commands policy_commands() {
  const Option allow_unknown{"--allow-unknown-key", nullptr,
                             "Revoke a fingerprint that has never signed or been enrolled"};
  return {
      {"policy show",
       "Show the policy in force",
       "kledger policy show --json > policy.json",
       {},
       show_policy},
      {"policy add-key",
       "Give a key a role",
       "kledger policy add-key runner.key.pub --name lab-a --role runner --organization \"Lab A\" "
       "--host a1 --hardware \"NVIDIA B200\"",
       {{"PUB", nullptr, "A public key, as PEM or from OpenSSH", Count::required},
        {"--name", "NAME", "What to call it", Count::required},
        {"--role", "ROLE", "maintainer, publisher, author, runner or submitter",
         Count::at_least_one},
        {"--organization", "NAME", "A runner's organization"},
        {"--host", "NAME", "A runner's machine"},
        {"--hardware", "PRODUCT", "A product on which a runner's results count", Count::any},
        {"--threshold", "N", "Also set how many maintainers must sign later policies"},
        key_option,
        output_option},
       add_key},
      {"policy revoke-key",
       "Retire a key, or void what it signed once it was compromised",
       "kledger policy revoke-key runner.key.pub --compromised-from 1042",
       {{"PUB", nullptr, "A public key's file, or its fingerprint", Count::required},
        {"--compromised-from", "INDEX",
         "Its reruns and publications from this index on are void; this cannot be undone"},
        allow_unknown,
        key_option,
        output_option},
       revoke_key},
      {"policy apply",
       "Replace the settings that a policy file names",
       "kledger policy apply policies/enrolled-only.json",
       {{"FILE", nullptr, "Some or all members of a policy", Count::required},
        allow_unknown,
        key_option,
        output_option},
       apply},
      {"policy approve-protocol",
       "Let a runner's own result under a protocol count as its lab's agreement",
       "kledger policy approve-protocol sha256:5d1f0c2a9b3e",
       {ref_argument,
        {"--remove", nullptr, "Take no more results under it"},
        key_option,
        output_option},
       approve_protocol},
      {"policy upgrade",
       "Move the ledger to the newest format and rules; this cannot be undone",
       "kledger policy upgrade --ledger my-ledger",
       {key_option, output_option},
       upgrade},
      {"policy sign",
       "Add a maintainer's signature to a policy that was written with -o",
       "kledger policy sign proposal.json --key second.key",
       {{"FILE", nullptr, "The proposal", Count::required},
        key_option,
        {"--output", "FILE", "Where to write it (default: in place)", Count::optional,
         FileKind::submission}},
       sign},
      {"policy rotate-log-key",
       "Make a new log key, and sign checkpoints with it from now on",
       "kledger policy rotate-log-key --ledger my-ledger",
       {{"--to", "PUB",
         "Make none, but move to this key, which the writer holds as private/log*.key"},
        key_option,
        output_option},
       rotate_log_key},
  };
}

}  // namespace kledger
