#pragma once

#include "verifier/pasted/findings.hpp"
#include "verifier/pasted/model.hpp"

namespace kledger {

/// Judges the fields that a page and a reply share, and for which equality is the wrong test. The
/// ledger and KernelIndex may hold different runs and corrections at different times, so such a
/// field is contradicted only where its method says so, and is otherwise doubtful if it differs.
class RunJudge {
 public:
  RunJudge(const Present& judged, const Inputs& pasted, const Oracle& ask, FieldFindings& into)
      : run(judged), model(derive_model(judged, pasted, ask)), findings(into), ask_(ask) {}

  /// Contradicted for a run that did not pass, and for a first place if the leader is faster beyond
  /// a tie and was on KernelIndex first. A verdict shows no other rival.
  void rank(std::string_view shown) const;

  /// Contradicted if the level needs raw evidence that the manifest lacks, or reruns that the
  /// ledger never counted.
  void evidence(std::string_view shown) const;

  /// Takes KernelIndex's reasons for giving no rank, and none for a run that it ranks. Those that
  /// follow from the manifest are contradicted.
  void eligibility(const std::vector<std::string>& reasons) const;

  void retracted(bool shown) const;
  void superseded(bool shown) const;

  /// Takes a whole id, or its start and `…`. Contradicted if the ledger knows only other ids.
  void id(std::string_view shown) const;

  /// Contradicted for a source whose ids are known to be built from the manifest's.
  void external_id(std::string_view shown) const;

  /// Contradicted if the manifest names another digest in that role. The digest may end in `…`.
  void artifact(std::string_view role, std::string_view digest) const;

  /// Contradicted unless it has the workload's parts, in any order.
  void workload_label(std::string_view shown) const;

  /// Contradicted if the model's manifest has the very name that it is listed by.
  void model_name(std::string_view shown) const;

  /// Takes `model · workload · scenario · topology · quality policy`. The last three are
  /// contradicted.
  void serving_group(std::string_view shown) const;

  /// Takes `source · division/category · entry id`. All but the source is contradicted.
  void attribution(std::string_view shown) const;

  void implementation_name(std::string_view shown) const;
  void published(std::string_view shown) const;

  const Present& run;
  const Json model;  ///< From derive_model().
  FieldFindings& findings;

 private:
  [[nodiscard]] bool was_never_first() const;

  const Oracle& ask_;
};

}  // namespace kledger
