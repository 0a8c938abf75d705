#include "verifier/paper/judge.hpp"

#include <map>
#include <set>

#include "verifier/paper/compare.hpp"
#include "verifier/paper/conditions.hpp"
#include "verifier/paper/pattern.hpp"
#include "verifier/verdict/explain.hpp"

namespace kledger {
namespace {

using Result = Claim::Result;
using Records = std::span<const Present* const>;

// A quote, held against one record.
struct Hearing {
  // How plainly the paper gives the quote to the record.
  enum Weight : std::uint8_t { none, loose, qualified, plain };

  const Quote* quote;
  std::size_t citation;
  std::optional<Agreement> agreement{};
  Fit fit{Fit::own};
  Weight weight = none;

  [[nodiscard]] bool agrees() const { return agreement && agreement->level == Agreement::agrees; }
};

class Judge {
 public:
  explicit Judge(Records records) : records_(records), claims_(records.size()) {}

  void judge(const Passage& passage) {
    // The runs that have their number are known first, so that each wrong one goes to another.
    std::vector<std::vector<Hearing>> choices;
    std::set<Subject> taken;
    for (const Quote& quote : passage) {
      for (const Hearing& hearing : choices.emplace_back(hear_all(quote))) {
        if (hearing.agrees() && hearing.weight > Hearing::none) taken.insert(subject_of(hearing));
      }
    }
    std::vector<Hearing> hearings;
    for (std::vector<Hearing>& each : choices) {
      const Hearing& chosen =
          hearings.emplace_back(*std::ranges::min_element(each, {}, [&](const Hearing& hearing) {
            return std::tuple(records_[hearing.citation] == nullptr,
                              hearing.fit.kind > Fit::unknown, !hearing.agreement,
                              hearing.weight != Hearing::plain, !hearing.agrees(),
                              taken.contains(subject_of(hearing)));
          }));
      if (chosen.weight > Hearing::none) taken.insert(subject_of(chosen));
    }
    confirmed_.clear();
    contenders_.clear();
    placed_.clear();
    for (const Hearing& hearing : hearings) note(hearing);
    for (const Hearing& hearing : hearings)
      is_number(hearing.quote->mention.kind) ? judge_number(hearing) : judge_word(hearing);
  }

  std::vector<std::vector<Claim>> claims() && {
    std::vector<std::vector<Claim>> all;
    for (auto& each : claims_) {
      all.emplace_back();
      for (auto& [place, claim] : each) all.back().push_back(std::move(claim));
    }
    return all;
  }

 private:
  using Subject = std::pair<std::size_t, Mention::Quantity>;

  static Subject subject_of(const Hearing& hearing) {
    return {hearing.citation, hearing.quote->mention.quantity()};
  }

  [[nodiscard]] const Present* run_of(std::size_t citation) const {
    return records_[citation] != nullptr && records_[citation]->run ? records_[citation] : nullptr;
  }

  Fit fit_of(std::size_t citation, const Quote& quote) {
    const Present& run = *records_[citation];
    return words_.try_emplace(run.digest, run).first->second.fit(quote.conditions, quote.mention);
  }

  [[nodiscard]] std::optional<Agreement> agreement_of(const Quote& quote,
                                                      const Present& run) const {
    const Mention& mention = quote.mention;
    if (!mention.is_relation()) return compare(mention, run);
    if (quote.rival == nullptr) {
      const auto printed = compare(mention, &run, quote.rival_values);
      const auto own = quote.may_be_over_reference ? compare(mention, run) : std::nullopt;
      return own && (!printed || own->level < printed->level) ? own : printed;
    }
    const Present* rival = run_of(quote.rival->citations.front());
    if (rival == nullptr || rival->digest == run.digest ||
        quote.rival->citations.size() + quote.citations.size() > 2)
      return std::nullopt;
    if (const auto why = why_not_comparable(run, *rival))
      return Agreement{Agreement::may_differ, "no such comparison, since the two runs " + *why};
    return compare(mention, run, *rival);
  }

  // Of a marker's several runs, the words must single one out for the quote to be plainly its.
  std::vector<Hearing> hear_all(const Quote& quote) {
    std::vector<Hearing> all;
    std::set<Digest> heard;
    for (const std::size_t citation : quote.citations) {
      const Present* run = run_of(citation);
      if (run != nullptr && !heard.insert(run->digest).second) continue;
      Hearing& hearing = all.emplace_back(Hearing{&quote, citation});
      if (run == nullptr) continue;
      hearing.agreement = agreement_of(quote, *run);
      hearing.fit = fit_of(citation, quote);
      if (!hearing.agreement || quote.tie < Tie::loose || hearing.fit.kind > Fit::unknown) continue;
      const bool is_firm = quote.tie == Tie::firm && !quote.marker->cites_other_work;
      hearing.weight = !is_firm                       ? Hearing::loose
                       : hearing.fit.kind == Fit::own ? Hearing::plain
                                                      : Hearing::qualified;
    }
    const bool is_singled_out = std::ranges::count(all, Hearing::plain, &Hearing::weight) == 1 &&
                                heard.size() == all.size();
    for (Hearing& hearing : all) {
      if (all.size() > 1 && !is_singled_out)
        hearing.weight = std::min(hearing.weight, Hearing::loose);
    }
    return all;
  }

  void note(const Hearing& hearing) {
    const Quote& quote = *hearing.quote;
    const bool confirms = hearing.agrees() && hearing.weight > Hearing::none;
    if (confirms && quote.mention.hedge <= Mention::Hedge::about)
      confirmed_[subject_of(hearing)] = std::max(confirmed_[subject_of(hearing)], hearing.weight);
    if (confirms || hearing.weight == Hearing::plain)
      ++contenders_[{quote.marker, subject_of(hearing)}];
    if (is_number(quote.mention.kind)
            ? hearing.fit.kind == Fit::other_setting || quote.tie < Tie::loose
            : quote.mention.kind == ClaimKind::hardware && hearing.agrees())
      placed_.insert(quote.marker);
  }

  Claim& report(const Hearing& hearing, Result result, std::string reason = "") {
    const Quote& quote = *hearing.quote;
    const Conditions& conditions = quote.conditions;
    return claims_[hearing.citation]
        .emplace(
            std::pair(quote.text->order, quote.mention.begin),
            Claim{quote.mention.kind, quote.mention.quoted,
                  hearing.agreement ? hearing.agreement->recorded : "", result,
                  quote.text->text->where(quote.mention.begin), quote.context, std::move(reason),
                  result == Result::doubtful ? letters_and_digits(conditions.near + conditions.far)
                                             : "",
                  quote.is_in_reference})
        ->second;
  }

  void report_disagreement(const Hearing& hearing) {
    const bool is_alone = hearing.quote->mention.is_relation() ||
                          contenders_[{hearing.quote->marker, subject_of(hearing)}] == 1;
    if (hearing.agreement->level == Agreement::may_differ) {
      report(hearing, Result::doubtful);
    } else if (hearing.weight == Hearing::plain && is_alone) {
      report(hearing, Result::contradicted);
    } else {
      const bool has_word = hearing.weight == Hearing::qualified && !hearing.fit.words.empty();
      report(hearing, Result::doubtful,
             has_word ? excerpt(hearing.fit.words) + " may qualify it"
                      : "it may be about something else");
    }
  }

  // A GPU that is a number's condition has been judged with that number.
  void judge_word(const Hearing& hearing) {
    const Quote& quote = *hearing.quote;
    if (!hearing.agreement || hearing.fit.kind == Fit::other_work) return;
    if (hearing.agrees()) return void(report(hearing, Result::confirmed));
    const bool is_condition =
        quote.mention.kind == ClaimKind::hardware && placed_.contains(quote.marker);
    if (!is_condition && !is_own_wording(quote.mention.quoted, *records_[hearing.citation]))
      report_disagreement(hearing);
  }

  void judge_number(const Hearing& hearing) {
    const Quote& quote = *hearing.quote;
    const Fit& fit = hearing.fit;
    const auto unrelated = [&](const std::string& why) { report(hearing, Result::unrelated, why); };
    if (quote.tie == Tie::authors) return unrelated("it is the authors' own");
    if (quote.tie == Tie::other_work) return unrelated("it goes with some other work");
    if (fit.kind > Fit::unknown) unrelated(fmt::format("it is said of {}", excerpt(fit.words)));
    // The run's very value under another setting is the setting misquoted, or else chance.
    if (fit.kind == Fit::other_setting && hearing.agrees() && quote.mention.is_speed() &&
        quote.mention.hedge == Mention::Hedge::exactly &&
        !confirmed_.contains(subject_of(hearing))) {
      Claim& claim =
          report(hearing, Result::doubtful, quote.mention.quoted + " is this run's value");
      std::tie(claim.kind, claim.quoted, claim.recorded) =
          std::tie(fit.setting, fit.words, fit.recorded);
    }
    if (fit.kind > Fit::unknown) return;
    if (!hearing.agreement) {
      report(hearing, Result::unchecked,
             quote.mention.is_relation() ? "the value that it sets the run against is not known"
                                         : "the ledger has nothing to compare it with");
    } else if (hearing.agrees()) {
      report(hearing, Result::confirmed);
    } else if (compare(quote.mention, nullptr, quote.rival_values, quote.own_values)) {
      unrelated("it follows from the paper's own numbers");
    } else if (const auto right = confirmed_.find(subject_of(hearing));
               right != confirmed_.end() && hearing.weight < Hearing::plain &&
               right->second >= hearing.weight) {
      unrelated("another number here is the run's");
    } else {
      report_disagreement(hearing);
    }
  }

  Records records_;
  std::map<Digest, RecordWords> words_;
  std::vector<std::multimap<std::pair<std::size_t, std::size_t>, Claim>> claims_;  // By place.

  // Of the passage at hand.
  std::map<Subject, Hearing::Weight> confirmed_;  // The weightiest quote that agrees.
  std::map<std::pair<const Marker*, Subject>, std::size_t> contenders_;  // Right or plain quotes.
  std::set<const Marker*> placed_;  // Their GPU is right, or may be some other number's.
};

}  // namespace

std::vector<std::vector<Claim>> judge_claims(const PaperClaims& found, Records records) {
  Judge judge(records);
  for (const Passage& passage : found.passages) judge.judge(passage);
  std::vector<std::vector<Claim>> claims = std::move(judge).claims();
  for (const Credit& credit : found.credits) {
    if (const Present* record = records[credit.citation])
      std::ranges::move(judge_credit(credit, *record), std::back_inserter(claims[credit.citation]));
  }
  return claims;
}

}  // namespace kledger
