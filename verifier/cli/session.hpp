#pragma once

#include <memory>
#include <optional>

#include "ledger/json/plain.hpp"
#include "ledger/keyring/private_key.hpp"
#include "verifier/cli/command.hpp"
#include "verifier/cli/terminal.hpp"
#include "verifier/client/proof_source.hpp"

namespace kledger {

/// What has become of a signed statement: it is in the log, or in the file that -o names.
struct Delivery {
  Digest digest;
  std::optional<Receipt> receipt;
  std::string file;
};

void to_json(PlainJson& out, const Delivery& delivery);

/// Reads the public key in a file, or on standard input for `-`.
PublicKey read_public_key(const std::string& file);

/// What commands share: the ledger, trust file and key that the arguments name, each opened when
/// first needed, and the one way to sign and send.
class Session : Pinned {
 public:
  enum class KeyDefault : bool { none, maintainer };

  explicit Session(Arguments given) : arguments(std::move(given)) {}

  const Arguments arguments;

  [[nodiscard]] bool wants_json() const { return arguments.has("--json"); }
  [[nodiscard]] std::string ledger_name() const;
  [[nodiscard]] bool has_ledger() const { return !ledger_name().empty(); }

  /// The ledger, if anything has needed it so far.
  [[nodiscard]] const Connection* opened_ledger() const { return ledger_.get(); }

  /// These throw a usage error that says which option to give.
  Connection& ledger();
  Path trust_file();
  const Trust& trust();
  SignerPtr signer(KeyDefault fallback);

  /// The catalog export that stands in for a ledger, if one does.
  [[nodiscard]] std::optional<std::string> export_file() const;

  /// Returns an empty path if there is none.
  Path find_trust_file();

  std::string origin();

  /// They are proven if the ledger is a URL.
  PolicyHistory policies();

  /// Gives the ledger's word on a record that stands, or stood at `at`. Its digests are recomputed,
  /// but whose ledger it is goes unchecked, unless it is a URL and there is a trust file.
  RecordVerdict show(const Ref& ref, Extras extras = {}, const std::string& at = "");

  /// Gives the verdict on a record that something is about to be signed for. It is proven against
  /// the trust file; without one, a warning says that a URL's word was taken for a name.
  RecordVerdict prove(const Ref& ref);

  /// Turns a name into a digest by prove(). A whole digest needs no ledger.
  Digest resolve(const std::string& ref);

  /// Returns the run and the note, for a note named by its digest or its index.
  std::vector<Subject> note_subjects(const std::string& name);

  /// Sends `submissions` and checks their receipts.
  std::vector<Receipt> send(std::span<const Submission> submissions);

  /// Sends `submission`, or writes it where -o says. Unless JSON is wanted, says which.
  Delivery deliver(const Submission& submission);

  /// Says what an answer rests on. An export's size and time would only be those of its cache.
  void print_as_of(const AsOf& as_of) const;

  /// Prints `answer` if JSON is wanted, and returns `exit_code`.
  [[nodiscard]] int finish(const PlainJson& answer, int exit_code = 0) const;

 private:
  void require_signed_receipt(const Checkpoint& checkpoint, std::span<const Submission> sent);

  std::unique_ptr<Connection> ledger_;
  std::optional<Trust> trust_;
  std::string checked_checkpoint_;
};

}  // namespace kledger
