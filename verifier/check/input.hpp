#pragma once

#include <string>
#include <vector>

#include "ledger/log/checkpoint.hpp"
#include "ledger/system/compression.hpp"
#include "verifier/check/file_kind.hpp"
#include "verifier/paper/read/project.hpp"

namespace kledger {

/// One thing to check. Its kind is told once, when it is opened.
struct Input {
  enum class Form : std::uint8_t { name, ledger, content };

  Form form = Form::content;
  std::string content{};  ///< A name, a ledger's folder, a binary paper's bytes, or UTF-8.
  std::string file{};     ///< What to call it.
  FileKind kind = FileKind::other;
  PaperFolder folder{};
  ByteSource unread{};  ///< If set, `content` is only the start of a file of proofs.
  std::vector<std::string> warnings{};

  /// Takes a record's name, a citation, a file, a folder, or `-` for standard input. Unless it
  /// `is_alone`, text that cites nothing is taken for a file's name.
  static Input of_word(const std::string& word, bool is_alone);

  /// Reads a file, the paper in a folder, or standard input for `-`. What cannot be read proves
  /// nothing, so this throws no refusal.
  static Input of_path(const std::string& path);

  /// Takes the paper out of an archive, whose other files are then its folder.
  static Input of_bytes(std::string bytes, const std::string& file, PaperFolder folder = {});

  /// Whether it checks itself with no ledger, as a proof does.
  [[nodiscard]] bool is_proof() const { return kind >= FileKind::proofs && kind <= FileKind::fork; }
};

/// The distinct checkpoints, smallest first, of a file that holds proofs, a receipt, or a
/// checkpoint that may have been pasted.
std::vector<Checkpoint> read_checkpoints(const std::string& name);

}  // namespace kledger
