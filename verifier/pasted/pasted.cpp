#include "verifier/pasted/pasted.hpp"

#include "ledger/intake/intake.hpp"
#include "ledger/intake/known_manifests.hpp"
#include "ledger/json/print.hpp"
#include "ledger/manifest/comparison.hpp"
#include "verifier/pasted/page.hpp"
#include "verifier/pasted/reply.hpp"

namespace kledger {
namespace {

// All that a text says of one record, apart from its listing.
struct SaidOfRecord {
  std::vector<const KeyClaim*> keys;
  std::vector<const Dossier*> dossiers;
};

void compare_listed(const std::string& path, const Json& given, const Json& listed,
                    FieldFindings& findings) {
  if (given == listed) return;
  if (!given.is_object() || !listed.is_object()) {
    const auto show = [](const Json& value) { return value.is_null() ? "" : canonical(value); };
    findings.differ(path, show(given), show(listed));
    return;
  }
  for (const auto& [key, value] : given.members())
    compare_listed(fmt::format("{}.{}", path, key), value, listed[key], findings);
  for (const auto& [key, value] : listed.members()) {
    if (!given.has(key)) compare_listed(fmt::format("{}.{}", path, key), Json(), value, findings);
  }
}

// What an export's rows say of a record, where no page or reply says it.
void check_export_row(const Description& given, const Description& listed,
                      FieldFindings& findings) {
  const auto compare = [&](const char* field, const std::string& here, const std::string& there) {
    if (!here.empty()) findings.compare_if_listed(field, here, there, Mismatch::contradicted);
  };
  compare("source", given.source, listed.source);
  compare("project", given.project, listed.project);
  for (const std::string& id : given.ids) {
    const bool is_listed = std::ranges::count(listed.ids, id) > 0;
    compare("the id", id, is_listed ? id : Json(listed.ids).item(0).text());
  }
  if (!given.ids.empty()) findings.skip("the row's other columns");
}

// Returns a run's keys by the names of KeyClaim, as far as the ledger can derive them.
Json keys_in_ledger(const Present& record) {
  if (record.cohort_key) {
    return serving_cohort(record.spec, record.spec_of(Part::model), record.spec_of(Part::workload))
        .set("cohortKey", *record.cohort_key);
  }
  if (!record.run || !record.run->comparison_key) return {};
  return Json::object({{"comparisonKey", *record.run->comparison_key},
                       {"correctnessKey", record.run->workload->correctness}});
}

void check_keys(const std::vector<const KeyClaim*>& claims, const Json& keys,
                FieldFindings& findings) {
  for (const KeyClaim* claim : claims) {
    if (const Json* actual = keys.find(claim->name); actual == nullptr) {
      findings.skip(claim->name);
    } else if (matches_declared(claim->declared, actual->text())) {
      findings.agree(claim->name);
    } else {
      findings.differ(claim->name, claim->declared, actual->text());
    }
  }
}

bool dossier_shows_rank(const Dossier* dossier) {
  return match(
      dossier->content, [](const PageText& page) { return shows_rank(page); },
      [](const Json& reply) { return !reply["cohort"]["rank"].is_null(); });
}

// A saved proof may have been made without the rank, and still proves the rest.
RecordVerdict ask_about_pasted(const Digest& digest, bool wants_rank, const Oracle& ask) {
  Answer answer = ask(Ref(digest), {.rank = wants_rank});
  if (wants_rank && std::holds_alternative<Unresolved>(answer)) answer = ask(Ref(digest), {});
  return require_resolved(std::move(answer));
}

PastedRecord check_candidate(const Candidate& candidate, const SaidOfRecord& said,
                             const Inputs& inputs, const Oracle& ask) {
  const Digest& digest = candidate.record.digest;
  const bool wants_rank = std::ranges::any_of(said.dossiers, dossier_shows_rank);
  PastedRecord result{digest, candidate.place.line, ask_about_pasted(digest, wants_rank, ask)};
  const Present* record = result.verdict.present();
  if (record == nullptr) return result;

  FieldFindings findings(result);
  const Description given = Description::of(candidate.listing);
  if (!given.metadata.is_null()) {
    findings.agree("metadata");
    compare_listed("metadata", given.metadata, record->description.metadata, findings);
  }
  if (!said.keys.empty()) check_keys(said.keys, keys_in_ledger(*record), findings);
  if (said.dossiers.empty() || !record->run) {
    check_export_row(given, record->description, findings);
    return result;
  }
  const RunJudge judge(*record, inputs, ask, findings);
  for (const Dossier* dossier : said.dossiers) {
    match(
        dossier->content,
        [&](const PageText& page) {
          check_page_summary(page, judge);
          check_page_sections(page, judge);
        },
        [&](const Json& reply) { check_reply(reply, judge); });
  }
  return result;
}

// A text that was cut off or mangled in the copying proves nothing false.
Inputs read_pasted(std::string_view text, const std::string& label) try {
  return read_manifests(text, label);
} catch (const Error& error) {
  if (error.code() != code::bad_json && error.code() != code::bad_yaml &&
      error.code() != code::not_a_manifest)
    throw;
  throw as_uncheckable(error);
}

}  // namespace

Pasted check_pasted(std::string_view text, const std::string& label, const Oracle& ask) {
  const Inputs inputs = read_pasted(text, label);
  std::ignore = KnownManifests(ShelvedInputs::of(inputs), nullptr).check_claims();
  std::unordered_map<Digest, SaidOfRecord> said;
  for (const KeyClaim& claim : inputs.claims) said[claim.run].keys.push_back(&claim);
  for (const Dossier& dossier : inputs.dossiers) said[dossier.run].dossiers.push_back(&dossier);

  const auto holds_run = [](const Candidate& candidate) { return is_run(candidate.record.kind()); };
  const bool is_one_run = holds_run(inputs.candidates.front()) &&
                          std::ranges::count_if(inputs.candidates, holds_run) == 1;
  Pasted pasted{{}, inputs.unknown_fields, inputs.candidates.size() == 1 || is_one_run};
  for (const Candidate& candidate : inputs.candidates)
    pasted.records.push_back(
        check_candidate(candidate, said[candidate.record.digest], inputs, ask));
  return pasted;
}

}  // namespace kledger
