#include "verifier/paper/mentions.hpp"

#include <set>

#include <fmt/core.h>

#include "verifier/paper/vocabulary.hpp"

namespace kledger {
namespace {

using Hedge = Mention::Hedge;

constexpr std::size_t context_bytes = 48;

Hedge hedge_in(std::string_view lead) {
  static const auto hedges = std::to_array<std::pair<Pattern, Hedge>>({
      {Pattern(
           R"((?i)(?:\b(?:about|around|roughly|approximately|approx\.|nearly|almost|some|close to|circa|order of|up to)|[~≈]) *$)"),
       Hedge::about},
      {Pattern(
           R"((?i)(?:\b(?:under|below|less than|fewer than|at most|within|no more than|faster than|sub)|[<≤])[ -]*$)"),
       Hedge::at_most},
      {Pattern(
           R"((?i)(?:\b(?:over|above|more than|at least|exceed\w*|upwards of|beyond|slower than)|[>≥]) *$)"),
       Hedge::at_least},
  });
  const auto* found =
      std::ranges::find_if(hedges, [&](const auto& hedge) { return hedge.first.is_in(lead); });
  return found == hedges.end() ? Hedge::exactly : found->second;
}

class MentionFinder {
 public:
  explicit MentionFinder(std::string_view words) : words_(words) {}

  std::vector<Mention> mentions() && {
    add_values();
    add_ratios();
    add_scores();
    add_other_quantities();
    add_hardware();
    add_evidence();
    add_ranks();
    std::ranges::stable_sort(found_, {}, &Mention::begin);
    return std::move(found_);
  }

 private:
  [[nodiscard]] std::string_view lead(std::size_t at) const {
    return before(words_, at, context_bytes);
  }
  [[nodiscard]] std::string_view tail(std::size_t at) const {
    return words_.substr(at, context_bytes);
  }

  // Digits inside a name such as `n4096` or `llama-70` start no number.
  [[nodiscard]] bool starts_number(std::size_t at) const {
    static const Pattern inside_name(R"((?:\w|[\d_]\.|[A-Za-z]\d*[-^]) ?\z)");
    const std::string_view last = before(words_, at, 8);
    return last.empty() || last.back() == ' ' || last.ends_with("sub-") || !inside_name.is_in(last);
  }

  Mention& add(ClaimKind kind, std::size_t begin, std::size_t end) {
    return found_.emplace_back(
        Mention{kind, begin, end, one_line(words_.substr(begin, end - begin))});
  }

  Mention& add_number(ClaimKind kind, const Pattern::Match& match, std::string_view digits,
                      double scale) {
    const std::string_view digits_lead =
        lead(static_cast<std::size_t>(digits.data() - words_.data()));
    Mention& mention = add(kind, match.begin, match.end);
    mention.readings = readings_of(digits, scale);
    mention.hedge = hedge_in(digits_lead);
    // A thin space between thousands has become a plain one.
    static const Pattern thousands(R"((?:^|[^\w.,])([1-9]\d{0,2}(?: \d{3})*) $)");
    static const Pattern three_digits(R"(\d{3}(?:[.,]\d+)?)");
    if (const auto more = thousands.find(digits_lead); more && three_digits.is(digits)) {
      std::ranges::copy(readings_of(replace_all(more->groups[1], " ", "").append(digits), scale),
                        std::back_inserter(mention.readings));
      mention.quoted.insert(0, std::string(more->groups[1]) + ' ');
    }
    return mention;
  }

  void add_values() {
    static const Pattern value = pattern_of(
        R"((<NUMBER>)<ERROR>[ -]*(?:(<RATE>|<TIME>)\b(?: ?± ?[\d.]+(?: ?<TIME>\b)?)?|([a-z]\w*) +\((?:\w+, +)?<STATISTIC>\)))");
    static const Pattern by = pattern_of(
        R"((?i)(?:\b(?:by|sav(?:es|ed|ing)|shav\w+|(?:saving|gap|margin|difference)(?: of|(?: between .*)? (?:is|was))?)|\+) *(?:only |just |about |~)?$)");
    static const Pattern apart = pattern_of(
        R"((?i)^ *(?:<FASTER>|<SLOWER>|less|more|lower|higher|behind|ahead|apart|separates?)\b)");
    static const Pattern no_unit(R"(\d{4}s|\d0s|\d+ ?US|[2-9] second)");
    for (const auto& match : value.find_all(words_)) {
      if (!starts_number(match.begin) || no_unit.is(match.groups[0])) continue;
      const std::string_view printed_unit =
          match.groups[2].empty() ? match.groups[3] : match.groups[2];
      const auto [unit, scale] = unit_of(printed_unit);
      Pattern::Match bare = match;
      if (match.groups[2].empty())
        bare.end = static_cast<std::size_t>(printed_unit.end() - words_.begin());
      Mention& mention = add_number(ClaimKind::value, bare, match.groups[1], scale);
      mention.word = unit;
      if (unit == "tokens_s")
        std::ranges::copy(readings_with_dots(match.groups[1], scale),
                          std::back_inserter(mention.readings));
      if (by.is_in(before(words_, match.begin, 2 * context_bytes)) ||
          apart.is_in(tail(match.end)) ||
          (lead(match.begin).ends_with("within ") && tail(match.end).starts_with(" of "))) {
        mention.kind = ClaimKind::difference;
        mention.direction = direction_in(tail(match.end));
      }
      qualify(mention);
      add_earlier_in_list(Mention(mention), printed_unit, scale);
    }
  }

  // Reads the statistic that is named beside a value, and whether it is one GPU's share.
  void qualify(Mention& value) const {
    static const Pattern label = pattern_of(R"(^ *\((?:([\w ]+), +)?(<STATISTIC>)\))");
    static const Pattern adjective =
        pattern_of(R"(\b(<STATISTIC>)(?: (?:latency|time|runtime))?(?: of| is| was|:| =)? *$)");
    if (const auto named =
            label.find(tail(value.end).size() < context_bytes ? tail(value.end)
                                                              : words_.substr(value.end, 120))) {
      value.metric = named->groups[1];
      value.statistic = to_lower(named->groups[2]);
      value.statistic_is_label = true;
      value.quoted += ' ' + one_line(named->groups[0]);
      value.end += named->end;
    } else if (const auto said = adjective.find(lead(value.begin))) {
      value.statistic = to_lower(said->groups[1]);
    }
    static const Pattern per_gpu = pattern_of("^ *<PER_GPU>");
    static const Pattern of_each =
        pattern_of(R"(<PER_GPU>[^\d]*$|(?i:\b(?:each|single|one)) (?:GPU|<GPU>)[^\d]*$)");
    if (of_each.is_in(before(words_, value.begin, 2 * context_bytes)))
      value.rate_of = Mention::RateOf::either;
    if (per_gpu.is_in(tail(value.end))) value.rate_of = Mention::RateOf::one_gpu;
  }

  // In "10.0 and 12.6 µs" the first number has the second one's unit, but not in "Table 10 and
  // 12.6 µs". The two ends of a range are bounds.
  void add_earlier_in_list(const Mention& last, std::string_view unit, double scale) {
    static const Pattern earlier =
        pattern_of(R"((<NUMBER>)(,? and |,? or | vs\.? | versus |, | ?/ ?| to | ?- ?| ?→ ?)$)");
    static const Pattern counts_something(
        R"((?i)(?:\b(?:tables?|fig\w*|sec\w*|rows?|steps?|cases?|submission|version|size|rank\w*|no)\.? |[#=] ?)(?:\d+)$|\b(?:19|20)\d\d$)");
    const std::size_t place = found_.size() - 1;
    for (std::size_t begin = last.begin; found_.size() - place < 8;) {
      const std::string_view text = lead(begin);
      const auto match = earlier.find(text);
      if (!match || !starts_number(begin - text.size() + match->begin) ||
          (match->groups[2] == ", " && begin == last.begin) ||
          counts_something.is_in(text.substr(0, match->begin + match->groups[1].size())))
        return;
      begin -= text.size() - match->begin;
      Mention& mention = add(last.kind, begin, begin + match->groups[1].size());
      mention.quoted += fmt::format(" {}", unit);
      mention.readings = readings_of(match->groups[1], scale);
      mention.word = last.word;
      if (contains(match->groups[2], "-") || lead(begin).ends_with("between ")) {
        mention.hedge = Hedge::at_least;
        found_[place].hedge = Hedge::at_most;
      }
    }
  }

  // No ledger has these, but a report accounts for them.
  void add_other_quantities() {
    static const Pattern quantity = pattern_of(R"((<NUMBER>) ?(<OTHER_UNIT>))");
    std::set<std::size_t> ends;
    for (const Mention& mention : found_) ends.insert(mention.end);
    for (const auto& match : quantity.find_all(words_)) {
      const auto other = ends.upper_bound(match.begin);
      if (starts_number(match.begin) && (other == ends.end() || *other > match.end) &&
          !contains(tail(match.end).substr(0, 8), "SOL"))
        add_number(ClaimKind::value, match, match.groups[1], 1).word = match.groups[2];
    }
  }

  static Mention::Direction direction_in(std::string_view text) {
    static const Pattern faster = pattern_of(R"(^[ -]*(?:\w+ )?<FASTER>)");
    static const Pattern slower = pattern_of(R"(^[ -]*(?:\w+ )?<SLOWER>)");
    if (slower.is_in(text)) return Mention::Direction::slower;
    return faster.is_in(text) ? Mention::Direction::faster : Mention::Direction::unknown;
  }

  void add_ratios() {
    static const Pattern ratio = pattern_of(
        R"((?:(?i:speed-?up|factor) of (?:about |roughly |~)?)?(<NUMBER>)( ?×| ?x\b| times\b|-fold\b| ?%)?)");
    static const Pattern dimension = pattern_of(
        R"(^ ?(?:\d|(?:NVIDIA |AMD )?<GPU>|GPUs?\b|\w* ?(?:memory|larger|smaller|fewer|bigger)))");
    static const Pattern comparative =
        pattern_of(R"(\b(?:(?:faster|slower|quicker) than|outperforms?|beats)\b)");
    std::set<std::size_t> numbered;
    for (const auto& match : ratio.find_all(words_)) {
      const bool is_named = match.groups[1].data() != match.groups[0].data();
      if ((match.groups[2].empty() && !is_named) || !starts_number(match.begin) ||
          dimension.is_in(tail(match.end)))
        continue;
      const Mention::Direction direction = direction_in(tail(match.end));
      const bool is_percent = match.groups[2].ends_with('%');
      if (is_percent && direction == Mention::Direction::unknown) continue;
      Mention& mention =
          add_number(ClaimKind::speedup, match, match.groups[1], is_percent ? 0.01 : 1);
      mention.word = is_percent ? "%" : "";
      mention.direction = direction;
      numbered.insert(match.end);
    }
    for (const auto& match : comparative.find_all(words_)) {
      const auto number = numbered.lower_bound(match.begin - std::min<std::size_t>(match.begin, 4));
      if (number == numbered.end() || *number > match.begin)
        add(ClaimKind::comparison, match.begin, match.end).direction =
            direction_in(match.groups[0]);
    }
  }

  void add_scores() {
    static const Pattern score = pattern_of(
        R"((?:(?:\bSOL\)?|(?i:speed.of.light))(?:[ -](?i:score))?|\bscores?)(?: of| is| was|:| =)? +(?:about |~)?(<NUMBER>)( ?%)?|(<NUMBER>)( ?%)? +(?:of )?(?:SOL\b|speed.of.light)(?: score)?)");
    for (const auto& match : score.find_all(words_)) {
      const bool is_percent = !match.groups[2].empty() || !match.groups[4].empty();
      const std::string_view digits = match.groups[1].empty() ? match.groups[3] : match.groups[1];
      if (((is_percent && !match.groups[0].starts_with("score")) || digits.starts_with("0") ||
           digits.starts_with('.')) &&
          starts_number(match.begin) && !tail(match.end).starts_with("-Exec"))
        add_number(ClaimKind::score, match, digits, is_percent ? 0.01 : 1);
    }
  }

  void add_hardware() {
    static const Pattern gpu = pattern_of(R"((?:\b|\dx)(<GPU>)s?\b)");
    for (const auto& match : gpu.find_all(words_))
      add(ClaimKind::hardware, static_cast<std::size_t>(match.groups[1].data() - words_.data()),
          match.end)
          .word = match.groups[1];
  }

  void add_evidence() {
    static const Pattern level(
        R"((?i)\b(?:independently +)?(verified|replicated|reproducible)\b|\bindependently +(reproduced|confirmed|rerun))");
    static const Pattern not_asserted(
        R"((?i)(?:\b(?:not|never|no|nor|neither|without|be|being|until|unless|if|once|whether|we|I|than)|n't)\b[^,;]{0,24}$|\w-$)");
    static const Pattern of_something_else(R"(^ +[a-z])");
    static const Pattern by_its_source(R"(^ by (?:MLCommons|MLPerf)\b)");
    static const Pattern of_a_result = pattern_of(R"(^ (?:<KERNEL>|by|on|in|at|and|evidence)\b)");
    for (const auto& match : level.find_all(words_)) {
      if (not_asserted.is_in(lead(match.begin)) || by_its_source.is_in(tail(match.end)) ||
          (of_something_else.is_in(tail(match.end)) && !of_a_result.is_in(tail(match.end))))
        continue;
      add(ClaimKind::evidence, match.begin, match.end).word =
          match.groups[1].empty() ? "verified" : to_lower(match.groups[1]);
    }
  }

  void add_ranks() {
    static const Pattern rank = pattern_of(
        R"((?i)\b(?:(second|third|fourth|fifth)[ -](?:fastest|best|place)|rank(?:s|ed)?(?: at)? +(?:#|no\. ?)?(first|second|third|fourth|fifth|\d+)|(runner-up)|fastest|(?:the|current) leader|first place|top-ranked|tops the|(?:best|top|leading|winning)(?:[ -]\w+){0,2} <KERNEL>)\b)");
    static const Pattern qualified(
        R"((?i)\b(?:of the|among the|its|their|our|his|her|not the|next|previous(?:ly)?|former|then|earlier|two|three|\d+|\w+'s)[ -]*$)");
    static const Pattern matrix_rank(R"(^[ -]*(?:tensor|matri|update|approx))");
    constexpr std::array<std::string_view, 5> ordinals{"first", "second", "third", "fourth",
                                                       "fifth"};
    for (const auto& match : rank.find_all(words_)) {
      if (qualified.is_in(lead(match.begin)) || matrix_rank.is_in(tail(match.end))) continue;
      const std::string place =
          to_lower(match.groups[1].empty() ? match.groups[2] : match.groups[1]);
      double number = match.groups[3].empty() ? 1 : 2;
      if (all_digits(place)) number = to_double(place);
      if (const auto* ordinal = std::ranges::find(ordinals, place); ordinal != ordinals.end())
        number = static_cast<double>(ordinal - ordinals.begin() + 1);
      add(ClaimKind::rank, match.begin, match.end).readings = {{number, 0}};
    }
  }

  std::string_view words_;
  std::vector<Mention> found_;
};

}  // namespace

std::vector<Mention> find_mentions(std::string_view words) {
  return MentionFinder(words).mentions();
}

}  // namespace kledger
