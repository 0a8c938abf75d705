#pragma once

#include <optional>
#include <string>

#include "ledger/intake/inputs.hpp"

namespace kledger {

/// Finds the manifests in one JSON or YAML value, whichever of the known shapes it has.
class DocumentReader {
 public:
  explicit DocumentReader(Inputs& inputs) : inputs_(inputs) {}

  /// Both return the first manifest found: for a bundle, its run.
  Candidate* read_json(std::string_view text, const Place& place);
  Candidate* read_yaml(Json value, LineMap lines, const Place& place);

 private:
  Candidate* read_value(Json value, const std::string& path);
  Candidate& read_one(Json value, const std::string& path);
  Candidate& read_bundle(Json bundle, const std::string& path);
  Digest read_companion(Json value, const std::string& path);
  Candidate* read_row(Json line, const std::string& path);
  Candidate& read_manifest_row(Json& row, const ExportTable* known, const std::string& path);
  Candidate* read_page_model(Json model, const std::string& path);
  void list_upstream(Candidate& candidate, const Json& row, const std::string& path);
  void claim(std::string_view name, const Json& declared, const Candidate& run);
  Place place_of(const std::string& path);
  Error error_at(Code code, const std::string& path, std::string_view message);

  Inputs& inputs_;
  std::string_view json_text_;
  std::optional<LineMap> lines_;  // For JSON, worked out only if it has several lines.
  Place place_;
  std::vector<std::pair<Json, Digest>> companions_;  // Thousands of rows bundle the same few.
};

}  // namespace kledger
