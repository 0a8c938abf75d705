#include "ledger/index/content_list.hpp"
#include "ledger/json/parse.hpp"
#include "ledger/system/text_file.hpp"
#include "ledger/writer/create.hpp"
#include "verifier/cli/alarm_warning.hpp"
#include "verifier/cli/session.hpp"
#include "verifier/client/policy_draft.hpp"
#include "verifier/mirror/export.hpp"

namespace kledger {
namespace {

using Count = Option::Count;

int init(Session& session) {
  const Arguments& arguments = session.arguments;
  const LedgerFolder folder{arguments.text("DIR")};
  const std::string policy_file = arguments.text("--policy");
  const Json rules = policy_file.empty() ? default_policy() : read_policy_file(policy_file);
  try {
    create_ledger(folder, arguments.text("--origin"), rules, arguments.text("--private"));
  } catch (const Error& error) {
    const bool blames_policy =
        error.code() == code::bad_policy || error.code() == code::bad_statement ||
        error.code() == code::upgrade_needed || error.code() == code::too_large;
    throw blames_policy && !policy_file.empty() ? error.at(input_label(policy_file)) : error;
  }
  const Trust trust = Trust::parse(read_file(folder.trust()));
  if (!session.wants_json()) {
    say("Made the ledger {} in {}.", arguments.text("--origin"), folder.root.string());
    say("Hand out {}. Keep {} secret, and back it up.", folder.trust().string(),
        folder.secrets().string());
  }
  return session.finish({{"origin", arguments.text("--origin")},
                         {"index", 0},
                         {"digest", trust.genesis()},
                         {"logKey", trust.logs().front().str()},
                         {"trust", printable(folder.trust().string())}});
}

int export_ledger(Session& session) {
  session.require_reliable();
  ExportOptions options{.proofs = session.arguments.has("--proofs")};
  if (const Path trust = session.find_trust_file(); !trust.empty()) {
    session.trust();  // A file that is no trust file must not be published as one.
    options.trust = read_text(trust);
  }
  const Exported exported =
      export_files(Ledger(session.ledger().location()), session.arguments.text("DIR"), options);
  if (!session.wants_json())
    say("Exported {} entries; wrote {}.", exported.size, counted(exported.written, "new file"));
  if (exported.repaired > 0)
    remark(fmt::format("warning: replaced {} in the copy",
                       counted(exported.repaired, "damaged file")));
  if (exported.awaiting > 0)
    remark(fmt::format(
        "{}: the last {} entries await their witnesses and were left out{}; `kledger heartbeat` "
        "asks the witnesses again [{}]",
        exported.is_outdated ? "kledger" : "warning", exported.awaiting,
        exported.is_outdated ? ", so the copy gives verdicts that are out of date" : "",
        code::quorum_not_met.name));
  if (exported.withheld)
    remark(fmt::format("kledger: {} [{}]", withheld(*exported.withheld).what(),
                       code::content_withheld.name));
  const bool is_whole = !exported.is_outdated && !exported.withheld;
  return finish_reading(session,
                        {{"ok", is_whole},
                         {"size", exported.size},
                         {"written", exported.written},
                         {"repaired", exported.repaired},
                         {"awaitingWitnesses", exported.awaiting}},
                        is_whole ? 0 : 3);
}

int adopt(Session& session) {
  const auto& folder = session.ledger().location().folder();
  if (!folder || !folder->has_secrets())
    throw bad_usage("pass --ledger a ledger folder that has its private/ folder");
  const TreeHead head = adopt_repository(*folder);
  if (!session.wants_json())
    say("Adopted the repository at size {}. The ledger can sign again.", head.size);
  return session.finish({{"size", head.size}});
}

}  // namespace

Commands operator_commands() {
  return {
      {"init",
       "Make a new ledger, with its keys and its trust file",
       "kledger init my-ledger --origin example.org/kernels",
       {{"DIR", nullptr, "A new or empty folder", Count::required},
        {"--origin", "NAME", "The ledger's name, for ever; by custom its URL without the scheme",
         Count::required},
        {"--policy", "FILE", "Settings and more keys for the first policy"},
        {"--private", "DIR", "Keep the private/ folder's files here instead"}},
       init},
      {"export",
       "Write or update a static copy, for any web server or bucket",
       "kledger export /srv/www/ledger --proofs --ledger my-ledger",
       {{"DIR", nullptr, "New, empty, or an earlier static copy", Count::required},
        {"--proofs", nullptr,
         "Add what lets readers check a run from a few files, and a front page"}},
       export_ledger},
      {"adopt",
       "Let a copied or restored ledger sign; first check that no newer checkpoint exists",
       "kledger audit --ledger restored --since newest-checkpoint && kledger adopt --ledger "
       "restored",
       {},
       adopt},
  };
}

}  // namespace kledger
