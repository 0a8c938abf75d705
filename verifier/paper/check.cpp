#include "verifier/paper/check.hpp"

#include <map>
#include <set>

#include "ledger/base/text.hpp"
#include "verifier/verdict/doubts.hpp"
#include "verifier/verdict/explain.hpp"
#include "verifier/verdict/readable.hpp"

namespace kledger {
namespace {

using Result = Claim::Result;
using Status = CitationStatus;

// A PDF cuts an overfull digest short, and may run it into the next column's text.
constexpr std::size_t digits_that_may_be_stray = 8;

bool is_whole(const Name& name) {
  const auto ref = Ref::read(name.text);
  return ref && ref->form() != Ref::Form::prefix;
}

// Turns the names of each citation into its record, asking for each name once.
class Identifier {
 public:
  Identifier(const Oracle& oracle, const EntryFinder& find_entry)
      : oracle_(oracle), find_entry_(find_entry) {}

  Checked identify(const Citation& citation, Extras extras) {
    const Checked ignored{Status::ignored,
                          "nothing ties it to KernelIndex, and the ledger does not have it"};
    const Name& first = citation.names.front();
    if (!citation.is_defined)
      return {Status::could_not_check,
              "no reference has this key; check the paper together with its bibliography"};
    if (first.is_checksum) return {Status::ignored, "not a KernelIndex citation"};
    if (first.form == Name::Form::slug)
      return {
          Status::could_not_check,
          "this link names an implementation by a word that the ledger does not hold; cite a run"};
    extras_ = extras;
    try {
      if (first.form == Name::Form::entry) return look_up_entry(first.text);
      Checked checked = check_names(citation);
      if (first.is_bare && checked.status == Status::not_in_ledger)
        return {Status::could_not_check,
                "it looks like the start of a digest, but no record has that"};
      // What could not be asked is never passed over, unless it is too short to be a name.
      const bool is_open = checked.status == Status::could_not_check && Digest::parse(first.text);
      return citation.is_explicit || checked.record() != nullptr || is_open ? checked : ignored;
    } catch (const Error& error) {
      if (error.failure() == Failure::usage) throw;
      return {Status::could_not_check, error.what(), {}, error.failure() == Failure::refused};
    }
  }

 private:
  Checked look_up(const std::string& name) {
    const auto ref = Ref::read(name);
    if (!ref) return {Status::could_not_check, Ref::why_not(name)};
    auto known = known_.find({*ref, extras_});
    if (known != known_.end()) return known->second;
    const Checked checked = match(
        oracle_(*ref, extras_), [](const RecordVerdict& verdict) { return check_verdict(verdict); },
        [](const Unresolved& unresolved) {
          return Checked{unresolved.is_absent ? Status::not_in_ledger : Status::could_not_check,
                         unresolved.why.what()};
        });
    return known_.emplace(std::pair(*ref, extras_), checked).first->second;
  }

  Checked look_up_entry(const std::string& name) {
    const auto entry = BoardEntry::read(name);
    if (!entry || !find_entry_)
      return {Status::could_not_check, "no leaderboard's entry can be looked up by this name"};
    if (!entries_.contains(name)) entries_.emplace(name, find_entry_(*entry));
    const auto& found = entries_.at(name);
    if (const auto* unresolved = std::get_if<Unresolved>(&found))
      return {unresolved->is_absent ? Status::not_in_catalog : Status::could_not_check,
              unresolved->why.what()};
    Checked checked = look_up(std::get<Ref>(found).str());
    if (checked.record() != nullptr && entry->is(*checked.record())) return checked;
    return {Status::could_not_check,
            "the ledger gave a run for it whose proof does not show that name"};
  }

  // The surest name finds the record, and every other must agree with it.
  Checked check_names(const Citation& citation) {
    std::vector<Name> names = citation.names;
    std::ranges::stable_sort(
        names, {}, [](const Name& name) { return std::pair(!is_whole(name), name.form); });
    Checked checked = look_up(names.front().text);
    if (checked.status == Status::could_not_check) return checked;
    if (checked.record() != nullptr && !is_whole(names.front()))
      checked.detail +=
          fmt::format("; only {} digits cited", Ref::parse(names.front().text).text().size());
    std::set<std::string> seen{names.front().text};
    for (const Name& name : names) {
      const Present* record = checked.record();
      if (record != nullptr && name.says_serving &&
          *name.says_serving != (record->kind() == Kind::serving_run))
        doubt(checked, citation, *name.says_serving ? "a /serving-runs/ link" : "a /runs/ link",
              fmt::format("the kind {}, which KernelIndex does not show there",
                          name_of(record->kind())),
              Result::contradicted);
      if (!seen.insert(name.text).second) continue;
      is_whole(name) ? check_whole_name(checked, citation, name, names.front())
                     : check_part(checked, citation, name);
    }
    return checked;
  }

  static void doubt(Checked& checked, const Citation& citation, const std::string& quoted,
                    const std::string& recorded, Result result) {
    checked.claims.push_back({ClaimKind::name, quoted, recorded, result, citation.where});
  }

  void check_whole_name(Checked& checked, const Citation& citation, const Name& name,
                        const Name& first) {
    const Present* record = checked.record();
    const std::vector<std::string> ids =
        record != nullptr ? record->description.ids : std::vector<std::string>();
    if (record != nullptr &&
        (name.text == record->digest.str() || std::ranges::count(ids, name.text) > 0))
      return;
    const Checked rival = look_up(name.text);
    if (rival.record() != nullptr) {
      doubt(checked, citation, first.text,
            fmt::format("the digest {} for {}", rival.record()->digest.str(), name.text),
            Result::contradicted);
    } else if (record != nullptr && (!ids.empty() || !is_uuid(name.text))) {
      doubt(checked, citation, name.text,
            is_uuid(name.text) ? "the id " + ids.front() : "the digest " + record->digest.str(),
            Result::contradicted);
    } else if (record != nullptr && !checked.cautions.empty() &&
               checked.cautions.back() == unknown_id) {
      doubt(checked, citation, name.text, "another id in the same reference", Result::contradicted);
    } else if (record != nullptr) {
      checked.cautions.emplace_back(unknown_id);
    }
  }

  // A name that is cut short or damaged can only be held against the record's own.
  static void check_part(Checked& checked, const Citation& citation, const Name& name) {
    const Present* record = checked.record();
    if (record == nullptr) return;
    const bool is_digest = name.text.starts_with("sha256:");
    if (!is_digest && record->description.ids.empty())
      return checked.cautions.emplace_back(unknown_id), void();
    const std::string cited = replace_all(name.text, "?", "");
    const auto stray_from = [&cited](const std::string& whole) {
      return static_cast<std::size_t>(cited.end() - std::ranges::mismatch(cited, whole).in1);
    };
    const std::string actual = is_digest
                                   ? record->digest.str()
                                   : std::ranges::min(record->description.ids, {}, stray_from);
    const std::size_t stray = stray_from(actual);
    if (stray > 0) {
      const bool is_sure = is_digest && stray > digits_that_may_be_stray && cited == name.text;
      doubt(checked, citation, cited, actual, is_sure ? Result::contradicted : Result::doubtful);
    } else if (is_digest && !Ref::read(name.text)) {
      checked.detail +=
          fmt::format("; only {} digits of its digest could be read", cited.size() - 7);
    }
  }

  static constexpr std::string_view unknown_id =
      "the ledger knows no id for this record, so the id is unchecked";

  const Oracle& oracle_;
  const EntryFinder& find_entry_;
  std::map<std::string, std::variant<Ref, Unresolved>> entries_;
  Extras extras_;
  std::map<std::pair<Ref, Extras>, Checked> known_;
};

std::set<std::size_t> said_to_have_a_rank(const PaperClaims& claims) {
  std::set<std::size_t> citations;
  for (const Passage& passage : claims.passages) {
    for (const Quote& quote : passage) {
      if (quote.mention.kind == ClaimKind::rank)
        citations.insert(quote.citations.begin(), quote.citations.end());
    }
  }
  return citations;
}

std::vector<std::string> cautions_on(const Present& record) {
  std::vector<std::string> cautions;
  for (const Doubt& doubt : doubts_about(record)) cautions.push_back(doubt.str());
  if (!record.notes) return cautions;
  std::size_t disputes = 0;
  for (const LoggedStatement& logged : record.notes->reports) disputes += logged.ruling ? 0 : 1;
  for (const LoggedStatement& logged : record.notes->attestations) {
    const Attestation::Type type = logged.statement->as<Attestation>()->type;
    disputes += type == Attestation::Type::could_not_reproduce ||
                        type == Attestation::Type::regression_observed
                    ? 1
                    : 0;
  }
  if (disputes > 0)
    cautions.push_back(
        fmt::format("disputed by {} (unvetted: anyone can post one)", counted(disputes, "note")));
  return cautions;
}

void settle(Checked& row, const std::set<std::string>& accepted) {
  if (row.status == Status::ignored) row.claims.clear();
  for (Claim& claim : row.claims)
    claim.is_accepted = claim.result == Result::doubtful && accepted.contains(row.id_of(claim));
  if (row.status == Status::good && row.has_open_doubt()) row.status = Status::doubtful;
  const auto worst = std::ranges::find(row.claims, Result::contradicted, &Claim::result);
  if (worst == row.claims.end()) return;
  const bool has_ended = row.status == Status::retracted || row.status == Status::superseded;
  row.detail =
      explain(*worst) + (has_ended ? fmt::format("; it is also {}", name_of(row.status)) : "");
  row.status = Status::misquoted;
}

}  // namespace

int exit_code_of(CitationStatus status) {
  constexpr std::array codes{0, 0, 0, 4, 4, 3, 3, 1, 1};
  return codes[static_cast<std::size_t>(status)];
}

bool Checked::has(Claim::Result result) const {
  return std::ranges::count(claims, result, &Claim::result) > 0;
}

Checked check_verdict(std::shared_ptr<const RecordVerdict> verdict) {
  const Present* record = verdict->present();
  Checked checked{Status::good, ""};
  if (record == nullptr) {
    checked = {Status::not_in_ledger, std::string(std::get<Absent>(verdict->record).reason())};
  } else if (const auto& erasure = record->lifecycle.erasure) {
    checked = {Status::retracted, "its bytes were erased: " + erasure->reason};
  } else if (const auto& retraction = record->lifecycle.retraction) {
    checked = {Status::retracted, retraction->reason};
  } else if (const auto& supersession = record->lifecycle.supersession) {
    checked = {Status::superseded,
               fmt::format("by {}: {}", supersession->successor.str(), supersession->reason)};
  } else {
    checked.detail = record->description.title();
    if (record->run)
      checked.detail +=
          fmt::format("; {}; {}", detailed_result(record->facts), level_and_tally(*record->run));
    if (record->is_self_published())
      checked.detail += "; self-published by " + record->publisher->name;
  }
  if (record != nullptr) checked.cautions = cautions_on(*record);
  checked.verdict = std::move(verdict);
  return checked;
}

std::vector<Checked> check_paper(const ResolvedPaper& paper, const Oracle& oracle,
                                 const EntryFinder& find_entry,
                                 const std::set<std::string>& accepted) {
  const PaperClaims claims = find_claims(paper);
  const std::set<std::size_t> ranked = said_to_have_a_rank(claims);
  const std::vector<CitingWords> citing = citing_words(paper);
  Identifier identifier(oracle, find_entry);
  std::vector<Checked> rows;
  std::vector<const Present*> records;
  for (const Citation& citation : paper.citations) {
    const bool needs_rank = ranked.contains(rows.size());
    Checked& row =
        rows.emplace_back(identifier.identify(citation, {.notes = true, .rank = needs_rank}));
    row.where = citation.where;
    row.key = citation.key;
    row.cited = citation.name();
    row.citing = citing[rows.size() - 1];
    if (const Present* record = row.record(); record != nullptr && record->run) {
      if (needs_rank && !record->placing)
        row.cautions.emplace_back("its rank is unchecked, since the saved proof has none");
      if (!record->notes)
        row.cautions.emplace_back("its notes are unchecked, since the saved proof has none");
    }
    // Where the names disagree, it is not known which record the paper's numbers are of.
    records.push_back(row.has(Result::contradicted) ? nullptr : row.record());
  }
  std::vector<std::vector<Claim>> judged = judge_claims(claims, records);
  std::map<std::string, std::size_t> file_order;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::ranges::move(judged[i], std::back_inserter(rows[i].claims));
    settle(rows[i], accepted);
    file_order.emplace(rows[i].where.file, file_order.size());
  }
  std::ranges::stable_sort(rows, {}, [&](const Checked& row) {
    return std::tuple(file_order[row.where.file], row.where.page, row.where.line);
  });
  return rows;
}

std::vector<Checked> unread_parts(std::span<const Document> documents) {
  const bool has_list = std::ranges::any_of(documents, &Document::is_bibliography);
  std::vector<Checked> rows;
  const auto add = [&](const Unread& part) {
    rows.push_back({.status = Status::could_not_check,
                    .detail = part.why,
                    .where = part.where,
                    .cited = printable(part.name)});
  };
  for (const Document& document : documents) {
    for (const Unread& part : document.unread) {
      if (!part.is_bibliography || !has_list) add(part);
    }
  }
  if (!std::ranges::all_of(documents, [](const Document& each) { return each.references.empty(); }))
    return rows;
  for (const Document& document : documents) {
    for (const Text& text : document.paragraphs) {
      const auto mark = std::ranges::find(text.marks(), Mark::Kind::citation, &Mark::kind);
      if (mark != text.marks().end() && rows.empty())
        add({text.where(mark->begin), mark->target,
             "the paper cites by key, but came with no bibliography; check its PDF or its whole "
             "project"});
    }
  }
  return rows;
}

int worst_exit_code(std::span<const Checked> results) {
  if (std::ranges::any_of(results, &Checked::false_proof)) return 1;
  Status worst = Status::good;
  for (const Checked& row : results)
    worst = std::max({worst, row.status, row.has_open_doubt() ? Status::doubtful : Status::good});
  return exit_code_of(worst);
}

}  // namespace kledger
