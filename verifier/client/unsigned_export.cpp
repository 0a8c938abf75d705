#include "verifier/client/unsigned_export.hpp"

#include "ledger/base/text.hpp"
#include "ledger/intake/import.hpp"
#include "ledger/intake/intake.hpp"
#include "ledger/json/print.hpp"
#include "ledger/keyring/key_file.hpp"
#include "ledger/rules/authority.hpp"
#include "ledger/writer/create.hpp"
#include "verifier/client/connection.hpp"

namespace kledger {
namespace {

constexpr const char* facts_file = "export.json";

LedgerFolder cached_ledger(const Digest& export_digest) {
  return {cache_folder() / "exports" / export_digest.hex()};
}

// A latest.json says which export it stands for, so that need not be fetched to be recognised.
Digest digest_named_by(const InputFile& file) {
  const std::string bytes = file.raw_bytes();
  const auto pointer = ExportPointer::parse(bytes, file.label());
  return pointer ? pointer->digest : Digest::of(bytes);
}

// Returns nothing unless the folder holds a sound ledger.
std::optional<UnsignedExport> open_cached(const LedgerFolder& folder) try {
  const Json facts = parse_json(read_file(folder.root / facts_file));
  const Ledger ledger{Location(folder.root)};
  ledger.refresh();
  const Snapshot log(ledger.index());
  require_trusted(Checkpoint::parse(log.checkpoint()), log.policies(),
                  Trust::parse(read_file(folder.trust())));
  if (!facts.has("levels")) return std::nullopt;
  const std::vector<std::string> left_out = facts["leftOut"].texts();
  return UnsignedExport{folder,
                        parse_time(facts["date"].text()),
                        {left_out.begin(), left_out.end()},
                        facts["levels"]};
} catch (const Error&) {
  return std::nullopt;
}

void build_from(ShelvedInputs inputs, const LedgerFolder& folder, const std::string& origin) {
  inputs.require_no_cut_export();
  inputs.allow_unknown_fields();
  Json facts = Json::object({{"leftOut", Json::array()}, {"levels", Json::object()}});
  for (const auto& [run, level] : inputs.reproduced_upstream)
    facts.find("levels")->set(run.str(), name_of(level));
  for (const ExportFile& file : inputs.exports) {
    if (const auto date = file.stamp.generated ? file.stamp.generated : file.stamp.newest_row)
      facts.set("date", format_time(*date));
  }
  create_ledger(folder, origin);
  Connection ledger(folder.root);
  ledger.begin_writing();
  ImportPlan plan = plan_import(std::move(inputs), Snapshot(ledger.ledger().index()));
  for (const OddRow& row : plan.left_out.rows) {
    facts.find("leftOut")->push(row.digest.hex());
    for (const std::string& id : row.ids) facts.find("leftOut")->push(id);
  }
  sign_import(plan, origin, *load_signer(folder.maintainer_key()),
              [&](const std::vector<Submission>& batch) { ledger.send(batch); });
  ledger.finish_writing();
  remove_all(folder.secrets());
  write_durably(folder.root / facts_file, pretty(facts));
}

}  // namespace

bool names_an_export(const std::string& name) {
  std::error_code missing;
  if (!is_url(name)) return std::filesystem::is_regular_file(name, missing);
  const std::string file = Path(name.substr(0, name.find_first_of("?#"))).filename();
  return file == "latest.json" || contains(file, ".jsonl");
}

UnsignedExport UnsignedExport::open(const std::string& name) try {
  auto file = std::make_unique<InputFile>(name);
  Digest digest = digest_named_by(*file);
  if (auto cached = open_cached(cached_ledger(digest))) return *std::move(cached);
  const Path exports = cached_ledger(digest).root.parent_path();
  make_folders(exports);
  const auto building = try_lock(exports, std::chrono::hours(1));
  remove_unfinished_files(exports);
  ShelvedInputs inputs = read_input(std::move(file), exports);
  // A file on this machine may have changed, so the ledger is named after what was read.
  if (!inputs.exports.empty()) digest = inputs.exports.front().stamp.file;
  const LedgerFolder folder = cached_ledger(digest);
  if (auto cached = open_cached(folder)) return *std::move(cached);
  const TemporaryFolder staging(exports);
  build_from(std::move(inputs), {staging.path() / "ledger"},
             "unsigned-export/" + digest.hex().substr(0, 12));
  remove_all(folder.root);
  rename(staging.path() / "ledger", folder.root);
  if (auto built = open_cached(folder)) return *std::move(built);
  throw uncheckable(code::io_error, "cannot read back {}", folder.root.string());
} catch (const Error& error) {
  // A bad export proves nothing about the paper.
  throw as_uncheckable(error).at("cannot use the file given to --ledger as a catalog export");
}

bool UnsignedExport::has_left_out(const Ref& ref) const {
  const auto next = left_out.lower_bound(ref.text());
  return next != left_out.end() && next->starts_with(ref.text());
}

std::string UnsignedExport::str() const {
  return date ? "the export of " + format_date(*date) : "the export";
}

}  // namespace kledger
