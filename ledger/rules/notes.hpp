#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ledger/rules/view.hpp"

namespace kledger {

/// An attestation or a report, and what has become of it.
struct Note {
  Position position;
  std::shared_ptr<const Statement> statement;
  bool withdrawn = false;
  bool hidden = false;
  std::string ruling{};  ///< On a report: `upheld`, `dismissed` or empty.
};

/// The notes on `run`, oldest first.
std::vector<Note> notes_on(const View& view, const Digest& run);

}  // namespace kledger
