#include "verifier/client/unsigned_export.hpp"

#include "ledger/intake/import.hpp"
#include "ledger/intake/input_file.hpp"
#include "ledger/intake/intake.hpp"
#include "ledger/keyring/key_file.hpp"
#include "ledger/system/log.hpp"
#include "ledger/writer/create.hpp"
#include "verifier/client/connection.hpp"

namespace kledger {
namespace {

void build_from(const Path& file, const LedgerFolder& folder, const std::string& origin) {
  ShelvedInputs inputs = read_inputs({file}, folder.root.parent_path());
  inputs.require_no_cut_export();
  create_ledger(folder, origin);
  Connection ledger(folder.root);
  ledger.begin_writing();
  ImportPlan plan = plan_import(std::move(inputs), Snapshot(ledger.ledger().index()));
  sign_import(plan, origin, *load_signer(folder.maintainer_key()),
              [&](const std::vector<Submission>& batch) { ledger.send(batch); });
  ledger.finish_writing();
  remove_all(folder.secrets());
}

}  // namespace

LedgerFolder ledger_of_export(const Path& file) try {
  const std::string name = Digest::of(InputFile(file).raw_bytes()).hex();
  LedgerFolder folder{cache_folder() / "exports" / name};
  if (is_present(folder.trust())) return folder;
  make_folders(folder.root.parent_path());
  const TemporaryFolder staging(folder.root.parent_path());
  build_from(file, {staging.path() / "ledger"}, "unsigned-export/" + name.substr(0, 12));
  // Another process may have finished the same ledger first, which serves as well.
  std::error_code taken;
  rename(staging.path() / "ledger", folder.root, taken);
  if (taken && !is_present(folder.trust())) throw io_error("create", folder.root, taken.value());
  return folder;
} catch (const Error& error) {
  // A bad export proves nothing about the paper.
  throw Error(Failure::uncheckable, error.code(), error.what())
      .at("cannot use the file given to --ledger as a catalog export");
}

}  // namespace kledger
