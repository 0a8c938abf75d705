#include "verifier/cli/session.hpp"

#include "ledger/base/text.hpp"
#include "ledger/intake/text_file.hpp"
#include "ledger/json/parse.hpp"
#include "ledger/json/print.hpp"
#include "ledger/keyring/key_file.hpp"
#include "verifier/api/queries.hpp"
#include "verifier/api/receipt.hpp"
#include "verifier/cli/crash.hpp"
#include "verifier/client/unsigned_export.hpp"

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

PublicKey read_public_key(const std::string& file) {
  const std::string label = input_label(file);
  std::string bytes;
  read_rest(open_input(file), bytes, label);
  if (!is_der(bytes)) bytes = decode_text(std::move(bytes), label);
  try {
    return parse_public_key(bytes);
  } catch (const Error& error) {
    throw error.at(label);
  }
}

std::string Session::ledger_name() const {
  return arguments.text("--ledger", environment_variable("KLEDGER_LEDGER"));
}

std::optional<std::string> Session::export_file() const {
  std::string name = ledger_name();
  std::error_code missing;
  const bool is_export = is_url(name) ? name.ends_with("/latest.json")
                                      : std::filesystem::is_regular_file(name, missing);
  return is_export ? std::optional(std::move(name)) : std::nullopt;
}

Connection& Session::ledger() {
  if (!has_ledger())
    throw bad_usage(
        "which ledger? Pass --ledger a folder, a clone or a URL, or set KLEDGER_LEDGER. If you "
        "have no ledger, pass KernelIndex's catalog export, or its latest.json");
  if (!ledger_) {
    ledger_ = std::make_unique<Connection>(
        export_file() ? ledger_of_export(ledger_name()).root.string() : ledger_name());
    condemn_index_on_crash(index_folder(ledger_->location()));
  }
  return *ledger_;
}

Path Session::find_trust_file() {
  if (export_file() && arguments.has("--ledger") && arguments.has("--trust"))
    throw bad_usage("a catalog export is unsigned, so --trust does not apply to it");
  if (export_file() && !arguments.has("--trust"))
    return ledger().location().folder().value().trust();
  if (Path given = arguments.text("--trust", environment_variable("KLEDGER_TRUST")); !given.empty())
    return given;
  const LedgerFolder folder{ledger_name()};
  return has_ledger() && is_present(folder.repository()) && is_present(folder.trust())
             ? folder.trust()
             : Path();
}

Path Session::trust_file() {
  if (Path file = find_trust_file(); !file.empty()) return file;
  if (has_ledger()) ledger();  // A place that is no ledger is the better thing to say.
  throw bad_usage(
      "nothing can be checked without the ledger's trust file; get it from its maintainers, and "
      "pass --trust FILE or set KLEDGER_TRUST");
}

const Trust& Session::trust() {
  if (!trust_) trust_ = Trust::parse(read_text(trust_file()), trust_file());
  return *trust_;
}

SignerPtr Session::signer(KeyDefault fallback) {
  if (arguments.has("--key")) return load_signer(arguments.text("--key"));
  if (fallback == KeyDefault::maintainer) {
    const auto& folder = ledger().location().folder();
    if (folder && is_present(folder->maintainer_key()))
      return load_signer(folder->maintainer_key());
  }
  throw bad_usage("pass --key FILE to sign with; `kledger keygen FILE` makes a key");
}

std::string Session::origin() {
  // A server must not choose the ledger that a statement is valid in.
  if ((!has_ledger() || ledger().location().is_remote()) && !find_trust_file().empty())
    return trust().logs().front().name();
  return Checkpoint::parse(ledger().get("/checkpoint")).origin();
}

PolicyHistory Session::policies() {
  if (ledger().location().is_remote())
    return ProofSource(trust(), &ledger(), {.quorum = Quorum::ignored, .remembers = true})
        .policies();
  return Snapshot(ledger().ledger().index()).policies();
}

RecordVerdict Session::show(const Ref& ref, Extras extras, const std::string& at) {
  if (!ledger().location().is_remote())
    return require_record(Snapshot(ledger().ledger().index()), ref, extras, at);
  ProofSource source(find_trust_file().empty() ? std::nullopt : std::optional(trust()), &ledger(),
                     {.quorum = Quorum::ignored, .remembers = true, .believes_no_match = true});
  RecordVerdict verdict =
      at.empty() ? source.verdict_on(ref, extras) : source.verdict_at(ref, extras, at);
  std::ignore = verdict.require_present();
  const auto size = at.empty() ? std::nullopt : std::optional(verdict.as_of.size);
  return source.with_doubts(std::move(verdict), size);
}

// A publisher's signature binds an id to its digest, so this need not wait for the witnesses.
RecordVerdict Session::prove(const Ref& ref) {
  const bool trusts = !find_trust_file().empty();
  RecordVerdict verdict = ProofSource(trusts ? std::optional(trust()) : std::nullopt, &ledger(),
                                      {.quorum = Quorum::ignored})
                              .verdict_on(ref);
  if (!trusts && ledger().location().is_remote() && ref.form() != Ref::Form::digest) {
    remark(fmt::format("warning: with no --trust, it is only the server's word that {} is {}",
                       ref.str(), verdict.require_present().digest.str()));
  }
  return verdict;
}

Digest Session::resolve(const std::string& ref) {
  const Ref parsed = Ref::parse(ref);
  return parsed.form() == Ref::Form::digest ? parsed.digest()
                                            : prove(parsed).require_present().digest;
}

std::vector<Subject> Session::note_subjects(const std::string& name) {
  const bool is_position = all_digits(name) && name.size() < 12;
  const RecordVerdict verdict =
      prove(is_position ? Ref(Entry::parse(ledger().get("/v1/entries/" + name)).digest)
                        : Ref::parse(name));
  const Present& record = verdict.require_present();
  const NoteOnRun* note = record.statement ? record.statement->statement->note() : nullptr;
  if (note == nullptr)
    throw refused(code::unknown_note, "{} is not an attestation or a report", name);
  if (is_position && record.first != parse_decimal(name))
    throw refused(code::bad_proof, "the ledger gave entry {} when asked for entry {}", record.first,
                  name);
  return {{note->run}, {record.digest}};
}

std::vector<Receipt> Session::send(std::span<const Submission> submissions) {
  if (const auto file = export_file())
    throw refused(code::read_only, "{} is a catalog export, which takes no writes; name a ledger",
                  *file);
  if (!find_trust_file().empty()) trust();  // A bad trust file is best found before the write.
  std::vector<Receipt> receipts = ledger().send(submissions);
  for (std::size_t i = 0; i < receipts.size(); ++i)
    require_signed_receipt(receipts[i].check(submissions[i].statement), submissions);
  return receipts;
}

void Session::require_signed_receipt(const Checkpoint& checkpoint,
                                     std::span<const Submission> sent) {
  const bool first = checked_checkpoint_.empty();
  if (std::exchange(checked_checkpoint_, checkpoint.str()) == checkpoint.str()) return;
  if (!trust_) {
    if (first)
      remark(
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
    remark(
        "The log now signs with the key that this policy names. Every copy of the trust file needs "
        "this line: log " +
        rotated->str());
  }
  if (first && !trust_->has_quorum(checkpoint)) {
    remark("warning: the write is durable, but the witnesses have yet to cosign it");
  }
}

Delivery Session::deliver(const Submission& submission) {
  // Whichever way it goes, it is first read back from its bytes, as a daemon would read it.
  const std::string bytes = canonical(submission.json());
  const Submission as_read = Submission::read(parse_json(bytes));
  const std::string_view type = as_read.statement.type().name;
  if (const std::string file = arguments.text("--output"); !file.empty()) {
    write_output(file, bytes + '\n');
    if (!wants_json())
      remark(fmt::format("Wrote the signed {} to {}; `kledger submit` sends it.", type, file));
    return {as_read.statement.digest, std::nullopt, file};
  }
  const Receipt receipt = send({&as_read, 1}).front();
  ledger().finish_writing();
  if (!wants_json())
    say("Recorded the {} at index {}: {}", type, receipt.position, receipt.digest.str());
  return {receipt.digest, receipt, ""};
}

void Session::print_as_of(const AsOf& as_of) const {
  if (const auto file = export_file())
    return say("Checked against {}, which nobody has signed.", *file);
  say("As of size {} of {}, at {}.", as_of.size, as_of.origin, format_time(as_of.time));
}

int Session::finish(const PlainJson& answer, int exit_code) const {
  if (wants_json() && arguments.text("--output") != "-") print_json(answer);
  return exit_code;
}

void to_json(PlainJson& out, const Delivery& delivery) {
  out = delivery.receipt
            ? PlainJson(delivery.receipt->json())
            : PlainJson{{"digest", delivery.digest}, {"file", printable(delivery.file)}};
}

}  // namespace kledger
