#include "verifier/client/client.hpp"

#include "ledger/base/text.hpp"
#include "ledger/system/text_file.hpp"
#include "ledger/writer/screening.hpp"
#include "verifier/api/queries.hpp"
#include "verifier/mirror/reported_alarm.hpp"

namespace kledger {
namespace {

// Returns the log key that signed `checkpoint`, if a policy among `sent` names it.
const NoteKey* log_key_named_in(std::span<const Submission> sent, const Checkpoint& checkpoint) {
  for (const Submission& submission : sent) {
    const auto* change = submission.statement.as<PolicyChange>();
    if (change == nullptr) continue;
    for (const NoteKey& key : change->policy->log_keys) {
      if (checkpoint.is_signed_by(key)) return &key;
    }
  }
  return nullptr;
}

}  // namespace

Connection& Client::ledger() {
  if (!has_ledger())
    throw bad_usage(
        "which ledger? Pass --ledger a folder, a clone or a URL, or set KLEDGER_LEDGER. If you "
        "have no ledger, give --ledger KernelIndex's catalog export, or its latest.json");
  if (!ledger_) {
    if (is_export()) export_ = UnsignedExport::open(options_.ledger);
    ledger_ =
        std::make_unique<Connection>(export_ ? export_->folder.root.string() : options_.ledger);
  }
  return *ledger_;
}

Path Client::find_trust_file() {
  if (!options_.trust.empty() || !has_ledger()) return options_.trust;
  if (is_export()) return ledger().location().folder().value().trust();
  const LedgerFolder folder{options_.ledger};
  return is_present(folder.repository()) && is_present(folder.trust()) ? folder.trust() : Path();
}

Path Client::trust_file() {
  if (Path file = find_trust_file(); !file.empty()) return file;
  if (has_ledger()) ledger();  // A place that is no ledger is the better thing to say.
  throw bad_usage(
      "nothing can be checked without the ledger's trust file; get it from its maintainers, and "
      "pass --trust FILE or set KLEDGER_TRUST");
}

const Trust& Client::trust() {
  if (trust_) return *trust_;
  std::string text;
  try {
    text = read_text(trust_file());
  } catch (const Error& error) {
    throw error.failure() == Failure::refused ? as_uncheckable(error) : error;
  }
  return *(trust_ = Trust::parse(text, trust_file()));
}

// A static host has no status, and saved proofs alone open no ledger.
const std::optional<Alarm>& Client::alarm() {
  if (ledger_ && !ledger_->is_static_host() && !std::exchange(has_asked_for_alarm_, true))
    alarm_ = reported_alarm(ledger_->location());
  return alarm_;
}

void Client::require_reliable() {
  const bool is_local = !ledger().location().is_remote();
  if (alarm() && alarm()->is_grave()) throw AlarmRaised(options_.ledger, *alarm());
  if (!is_local || export_ || find_trust_file().empty()) return;
  const Snapshot log(ledger().ledger().index());
  if (trust().genesis() == log.policies().enacted.front().statement)
    SeenCheckpoint(trust()).require_extended_by(log, log.size());
}

ProofSource Client::proofs(ProofSource::Options wanted) {
  wanted.remembers &= !is_export();
  return {find_trust_file().empty() ? std::nullopt : std::optional(trust()), &ledger(),
          std::move(wanted)};
}

std::string Client::origin() {
  // A server must not choose the ledger that a statement is valid in.
  if ((!has_ledger() || ledger().location().is_remote()) && !find_trust_file().empty())
    return trust().logs().front().name();
  return Checkpoint::parse(ledger().get("/checkpoint")).origin();
}

PolicyHistory Client::policies() {
  if (!ledger().location().is_remote()) return Snapshot(ledger().ledger().index()).policies();
  trust();
  return proofs({.quorum = Quorum::ignored, .remembers = true}).policies();
}

RecordVerdict Client::show(const Ref& ref, Extras extras, const std::string& at) {
  if (!ledger().location().is_remote()) {
    if (at.empty()) require_reliable();
    return require_record(Snapshot(ledger().ledger().index()), ref, extras, at);
  }
  ProofSource source =
      proofs({.quorum = Quorum::ignored, .remembers = true, .believes_no_match = true});
  RecordVerdict verdict =
      at.empty() ? source.verdict_on(ref, extras) : source.verdict_at(ref, extras, at);
  std::ignore = verdict.require_present();
  const auto size = at.empty() ? std::nullopt : std::optional(verdict.as_of.size);
  return source.with_doubts(std::move(verdict), size);
}

// A publisher's signature binds an id to its digest, so this need not wait for the witnesses.
RecordVerdict Client::prove(const Ref& ref) {
  if (ref.form() == Ref::Form::id) require_trust_to_resolve(ref.str());
  RecordVerdict verdict = proofs({.quorum = Quorum::ignored}).verdict_on(ref);
  if (find_trust_file().empty() && ledger().location().is_remote() &&
      ref.form() != Ref::Form::digest) {
    options_.tell(
        fmt::format("warning: with no --trust, it is only the server's word that {} is {}",
                    ref.str(), verdict.require_present().digest.str()));
  }
  return verdict;
}

Ref Client::ref_named(const std::string& name) {
  const auto entry = BoardEntry::read(name);
  if (!entry) return Ref::parse(name);
  require_trust_to_resolve(entry->str());
  ProofSource source = proofs({.quorum = Quorum::ignored});
  Ref ref = require_resolved(source.find(*entry));
  if (!entry->is(source.verdict_on(ref).require_present()))
    throw uncheckable(code::server_error,
                      "the ledger gave {} for {}, which its proof does not show", ref.str(),
                      entry->str());
  return ref;
}

Digest Client::resolve(const std::string& ref) {
  const Ref parsed = ref_named(ref);
  return parsed.form() == Ref::Form::digest ? parsed.digest()
                                            : prove(parsed).require_present().digest;
}

std::vector<Subject> Client::note_subjects(const std::string& name) {
  const bool is_position = all_digits(name) && name.size() < 12;
  if (is_position) require_trust_to_resolve("entry " + name);
  const auto no_note = [&] {
    return refused(code::unknown_note, "{} is not an attestation or a report", name);
  };
  const auto entry =
      is_position ? std::optional(Entry::parse(ledger().get("/v1/entries/" + name))) : std::nullopt;
  if (entry && entry->kind != Kind::statement) throw no_note();
  const RecordVerdict verdict = prove(entry ? Ref(entry->digest) : Ref::parse(name));
  const Present& record = verdict.require_present();
  const NoteOnRun* note = record.statement ? record.statement->statement->note() : nullptr;
  if (note == nullptr) throw no_note();
  if (is_position && record.first != parse_decimal(name))
    throw refused(code::bad_proof, "the ledger gave entry {} when asked for entry {}", record.first,
                  name);
  return {{note->run}, {record.digest}};
}

std::vector<std::pair<std::shared_ptr<const Statement>, std::string>> Client::notes_signed_by(
    const std::string& fingerprint) {
  std::vector<std::pair<std::shared_ptr<const Statement>, std::string>> notes;
  ProofSource source = proofs({.quorum = Quorum::ignored});
  Parameters query{{"signer", fingerprint}, {"limit", "1000"}};
  ledger().read_pages("/v1/statements", query, [&](const Json& page) {
    for (const Json& row : page["statements"].items()) {
      if (!row.has("state")) continue;
      const auto logged =
          source.verdict_on(Ref(row["digest"].digest())).require_present().statement;
      if (!logged || logged->statement->note() == nullptr ||
          logged->statement->signer().fingerprint() != fingerprint)
        throw refused(code::bad_proof, "the ledger lists {} as a note by {}, which it is not",
                      row["digest"].text(), fingerprint);
      notes.emplace_back(logged->statement, row["state"].text());
    }
    return true;
  });
  return notes;
}

std::uint64_t Client::format() try {
  return has_ledger() ? ledger().get_json("/v1/policy")["policy"]["format"].count() : newest_format;
} catch (const Error& error) {
  if (error.code() != code::network_error) throw;
  return newest_format;
}

ContentReader Client::content_reader() {
  return [this](const Content& content) -> std::optional<std::string> {
    try {
      std::string bytes = ledger().get('/' + content.path());
      return content.is(bytes) ? std::optional(std::move(bytes)) : std::nullopt;
    } catch (const Error& error) {
      if (error.code() != code::not_found && error.code() != code::file_missing) throw;
      return std::nullopt;
    }
  };
}

void Client::require_trust_to_resolve(const std::string& name) {
  if (!options_.signs || !find_trust_file().empty()) return;
  throw bad_usage(
      "with no trust file, the ledger could give any record for {}, and have you sign for that; "
      "pass --trust FILE, or name the record by its digest",
      name);
}

std::vector<Receipt> Client::send(std::span<const Submission> submissions) {
  if (is_export())
    throw refused(code::read_only, "{} is a catalog export, which takes no writes; name a ledger",
                  options_.ledger);
  std::ranges::for_each(submissions, require_no_secret);
  if (!find_trust_file().empty()) trust();  // A bad trust file is best found before the write.
  std::vector<Receipt> receipts = ledger().send(submissions);
  for (std::size_t i = 0; i < receipts.size(); ++i)
    require_signed_receipt(receipts[i].check(submissions[i].statement), submissions);
  return receipts;
}

void Client::require_signed_receipt(const Checkpoint& checkpoint,
                                    std::span<const Submission> sent) {
  const bool first = checked_checkpoint_.empty();
  if (std::exchange(checked_checkpoint_, checkpoint.str()) == checkpoint.str()) return;
  if (!trust_) {
    if (first)
      options_.tell(
          "warning: the receipt's inclusion proof is sound, but with no --trust its checkpoint's "
          "signature is unchecked");
    return;
  }
  if (trust_->log_signers(checkpoint).empty()) {
    // The receipt of a rotation is signed by the new key, which the sender has just vouched for.
    const NoteKey* rotated = log_key_named_in(sent, checkpoint);
    if (rotated == nullptr) {
      if (ledger().location().is_remote()) policies();  // Explains a rotated key.
      throw refused(code::bad_receipt, "the receipt is not signed by a log key in the trust file");
    }
    options_.tell(
        "The log now signs with the key that this policy names. Every copy of the trust file needs "
        "this line: log " +
        rotated->str());
  }
  if (first && !trust_->has_quorum(checkpoint)) {
    options_.tell("warning: the write is durable, but the witnesses have yet to cosign it");
  }
}

}  // namespace kledger
