#pragma once

#include <string>
#include <vector>

#include "ledger/json/schema.hpp"
#include "ledger/manifest/facts.hpp"

namespace kledger {

/// A manifest's identity body or an artifact: bytes, and what follows from them.
struct Record {
  Digest digest;
  std::string bytes;
  Facts facts;

  [[nodiscard]] Kind kind() const { return facts.kind; }
};

/// A manifest as its author wrote it, normalised and checked.
struct Manifest {
  Record record;  ///< Meaningless if there is an error().
  Json metadata;
  std::vector<Violation> violations;

  /// The first violation that is more than an unknown field.
  [[nodiscard]] const Violation* error() const;
};

/// Normalises authoring forms, checks the schema, and splits `metadata` from the identity body.
Manifest read_manifest(Json authored);

/// Reads a manifest's record by the replay rules alone, which do not include the schema: what
/// that would object to goes to `violations`, if given. `digest` must be that of `bytes`.
Record read_manifest_record(const Digest& digest, std::string bytes,
                            std::vector<Violation>* violations = nullptr);

/// Refuses bytes that are too many, or that could also be a manifest or statement, since one
/// digest must have one kind.
Record make_artifact(std::string bytes);

}  // namespace kledger
