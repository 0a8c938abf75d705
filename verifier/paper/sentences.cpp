// Splits running text into sentences, and finds those that speak of a marker.

#include "verifier/paper/claims.hpp"
#include "verifier/paper/pattern.hpp"
#include "verifier/paper/ties.hpp"

namespace kledger {
namespace {

// Mentions and markers are compared pairwise, so an endless sentence is judged in parts.
constexpr std::size_t most_markers = 32;

// A marker after a full stop belongs to the sentence that it ends, unless it is the next one's
// subject.
std::vector<Sentence> sentences_of(const MarkedText& text) {
  static const Pattern stop(R"([.!?]["'”)]*\x01*(?: +|$))");
  static const Pattern abbreviation(
      R"((?i:\b(?:vs|e\.g|i\.e|et al|cf|figs?|secs?|tab|eqs?|refs?|no|approx|resp|ca|incl))$)");
  static const Pattern initial(R"((?:^| )[A-Z]\. +(?:[A-JL-Z]|K[^e]|Ke[^r]))");
  static const Pattern sentence_start(R"(^[)\]]?(?: *$| +[A-Z]))");
  std::vector<std::size_t> ends;
  for (const auto& match : stop.find_all(text.words)) {
    const std::string_view lead = before(text.words, match.begin, 8);
    if (abbreviation.is_in(lead) ||
        initial.is_in(before(text.words, std::min(match.end + 3, text.words.size()),
                             match.end - match.begin + 5)))
      continue;
    const auto marker = std::ranges::lower_bound(text.markers, match.end - 1, {}, &Marker::begin);
    const bool trails = marker != text.markers.end() && marker->kind == Marker::Kind::printed &&
                        marker->begin <= match.end + 1 &&
                        sentence_start.is_in(std::string_view(text.words).substr(marker->end, 6));
    ends.push_back(trails ? marker->end : match.begin + trim(match.groups[0]).size());
  }
  ends.push_back(text.words.size());
  std::vector<Sentence> sentences;
  std::span<const Marker> rest = text.markers;
  std::size_t begin = 0;
  for (auto end = ends.begin(); end != ends.end();) {
    std::size_t count = 0;
    std::size_t until = std::max(*end, begin);
    while (count < rest.size() && count < most_markers &&
           (rest[count].begin < until || rest[count].end <= until))
      until = std::max(until, rest[count++].end);
    count == most_markers ? void(until = std::max(begin, rest[count - 1].end)) : void(++end);
    if (until > begin || count > 0) sentences.push_back({begin, until, rest.first(count)});
    rest = rest.subspan(count);
    begin = until;
  }
  return sentences;
}

std::string_view words_of(const MarkedText& text, const Sentence& sentence) {
  return std::string_view(text.words).substr(sentence.begin, sentence.end - sentence.begin);
}

// Whether the sentence is only "KernelIndex run …", as in a citation that was pasted into prose.
bool only_names_a_record(const MarkedText& text, const Sentence& sentence) {
  static const Pattern frame(
      R"((?i)(?:[ \x01.,:;()<>]|kernelindex|serving|run|record|id|source|see|url|link)*)");
  return sentence.markers.size() == 1 && sentence.markers.front().kind != Marker::Kind::printed &&
         frame.is(words_of(text, sentence));
}

// Such a citation has its title and value in the sentences before its names, or else its value in
// the one after. `around` are those sentences, and `named` is the one with the names.
void add_pasted_citation(const MarkedText& text, std::span<const Sentence> around,
                         const Sentence& named, PaperClaims& claims) {
  static const Pattern title(R"( · )");
  const Marker& marker = named.markers.front();
  Passage passage{{marker}};
  for (const Sentence& sentence : around) {
    const std::string_view words = words_of(text, sentence);
    const bool is_title = title.is_in(words) && &sentence < &named;
    if (is_title && marker.citations.size() == 1)
      claims.credits.push_back(
          {marker.citations.front(), text.text->where(sentence.begin), std::string(words)});
    for (Mention& mention : mentions_between(text, sentence.begin, sentence.end)) {
      if (mention.kind == ClaimKind::comparison) continue;
      const bool stands_alone =
          &sentence < &named && trim(words).size() <= mention.end - mention.begin + 1;
      const bool is_near = stands_alone || is_title || std::abs(&sentence - &named) == 1;
      const bool firm = stands_alone || (is_title && mention.kind == ClaimKind::hardware);
      const Where where = text.text->where(mention.begin);
      passage.mentions.push_back({std::move(mention), where});
      if (is_near) passage.mentions.back().links = {{0, firm ? Tie::firm : Tie::loose}};
    }
  }
  claims.passages.push_back(std::move(passage));
}

// In "[3] is fast. It takes 15 µs.", the second sentence may still speak of the first one's marker.
void add_sequel(const MarkedText& text, const Sentence& cited, const Sentence& next,
                PaperClaims& claims) {
  static const Pattern pronoun(
      R"(^ *(?:Its?|Th(?:at|is|e same) (?:run|kernel|entry|submission|system|result)) )");
  static const Pattern introduces(R"(^ *We (?:\w+ )?(?:compare|benchmark) (?:against|with|to) )");
  const std::string_view words = words_of(text, next);
  const std::string_view earlier = words_of(text, cited);
  if (cited.markers.size() != 1 || !next.markers.empty() || !pronoun.is_in(words) ||
      is_of_own_work(words) || (is_of_own_work(earlier) && !introduces.is_in(earlier)))
    return;
  Passage passage{{cited.markers.front()}};
  for (Mention& mention : mentions_between(text, next.begin, next.end)) {
    if (mention.kind != ClaimKind::value && mention.kind != ClaimKind::score) continue;
    const Where where = text.text->where(mention.begin);
    passage.mentions.push_back({std::move(mention), where, {{0, Tie::loose}}});
  }
  claims.passages.push_back(std::move(passage));
}

bool has_value(const MarkedText& text, const Sentence& sentence) {
  return std::ranges::count(find_mentions(words_of(text, sentence)), ClaimKind::value,
                            &Mention::kind) > 0;
}

}  // namespace

void add_sentences(const MarkedText& text, PaperClaims& claims) {
  constexpr std::size_t sentences_in_a_citation = 5;
  if (text.markers.empty()) return;
  const std::vector<Sentence> sentences = sentences_of(text);
  std::size_t unclaimed = 0;
  for (std::size_t i = 0; i < sentences.size(); ++i) {
    const Sentence& sentence = sentences[i];
    if (sentence.markers.empty()) continue;
    if (!only_names_a_record(text, sentence)) {
      claims.passages.push_back(tie_mentions(text, sentence));
      if (i + 1 < sentences.size() && !has_value(text, sentence))
        add_sequel(text, sentence, sentences[i + 1], claims);
    } else {
      const std::size_t first = std::max(unclaimed, i - std::min(i, sentences_in_a_citation));
      auto around = std::span(sentences).subspan(first, i - first);
      const bool value_follows =
          i + 1 < sentences.size() && sentences[i + 1].markers.empty() &&
          !text.text->str().substr(sentence.end, 2).starts_with('\n') &&
          has_value(text, sentences[i + 1]) &&
          std::ranges::none_of(around, [&](const Sentence& each) { return has_value(text, each); });
      add_pasted_citation(text,
                          std::span(sentences).subspan(first, i - first + (value_follows ? 2 : 0)),
                          sentence, claims);
      i += value_follows ? 1 : 0;
    }
    unclaimed = i + 1;
  }
}

}  // namespace kledger
