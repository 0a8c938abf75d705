#include "verifier/paper/claims.hpp"

#include <fmt/core.h>

#include "verifier/paper/pattern.hpp"

namespace kledger {
namespace {

std::string_view words_of(const MarkedText& text, const Sentence& sentence) {
  return std::string_view(text.words).substr(sentence.begin, sentence.end - sentence.begin);
}

// A citation is a row of fields, each about its record. A field's conditions are its own words.
Passage quotes_in_fields(const MarkedText& text, const Sentence& fields,
                         std::span<const Marker> markers) {
  static const Pattern field_end(R"([.,;] | · )");
  const std::string_view words = words_of(text, fields);
  const std::vector<std::size_t> citations = citations_of(markers);
  Passage passage;
  for (Mention& mention : find_mentions(words)) {
    if (mention.kind == ClaimKind::comparison) continue;
    std::string_view lead = before(words, mention.begin, 200);
    if (const auto ends = field_end.find_all(lead); !ends.empty())
      lead.remove_prefix(ends.back().end);
    std::string_view tail = words.substr(mention.end, 200);
    if (const auto end = field_end.find(tail)) tail = tail.substr(0, end->begin);
    const std::string field = fmt::format("{} {}", lead, tail);
    const std::string context =
        one_line(std::string_view(text.text->str())
                     .substr(fields.begin + mention.begin - lead.size(),
                             lead.size() + mention.end - mention.begin + tail.size()));
    mention.begin += fields.begin;
    passage.push_back(
        {.mention = mention,
         .text = &text,
         .context = printable(context),
         .marker = markers.data(),
         .citations = citations,
         .tie = mention.is_relation() ? Tie::loose : Tie::firm,
         .conditions = {.subject = field,
                        .near = is_number(mention.kind) ? field : "",
                        .around =
                            is_number(mention.kind) ? std::string(words.substr(0, 1000)) : ""},
         .is_in_reference = true,
         .may_be_over_reference = true});
  }
  return passage;
}

// Whether the sentence is only a link or "KernelIndex run …", as in a citation that was pasted into
// prose.
bool only_names_a_record(const MarkedText& text, const Sentence& sentence) {
  static const Pattern frame(
      R"((?i)(?:[ \x01.,:;()<>—-]|kernelindex|serving|run|record|id|source|see|url|link)*)");
  if (sentence.markers.size() != 1 || sentence.markers.front().kind == Marker::Kind::printed)
    return false;
  const Marker& marker = sentence.markers.front();
  const bool is_source =
      sentence.begin > 0 && marker.begin >= sentence.begin && !name_before(text, marker).empty();
  return frame.is(is_source && marker.kind == Marker::Kind::link_text && marker.end <= sentence.end
                      ? text.words.substr(sentence.begin, marker.begin - sentence.begin) +
                            text.words.substr(marker.end, sentence.end - marker.end)
                      : words_of(text, sentence));
}

// A pasted citation has its title and value in the sentences before its names, or else its value in
// the one after. Returns how many sentences after `named` it took.
std::size_t add_pasted_citation(const MarkedText& text, std::span<const Sentence> earlier,
                                std::span<const Sentence> from_named, PaperClaims& claims) {
  const Sentence& named = from_named.front();
  const auto title = std::ranges::find_if(
      earlier, [&](const Sentence& each) { return contains(words_of(text, each), " · "); });
  if (title != earlier.end() && named.markers.front().citations.size() == 1)
    claims.credits.push_back({named.markers.front().citations.front(),
                              text.text->where(title->begin), std::string(words_of(text, *title))});
  Passage& passage = claims.passages.emplace_back();
  const auto add = [&](const Sentence& sentence, bool is_near) {
    for (Quote& quote : quotes_in_fields(text, sentence, named.markers)) {
      const bool stands_alone = &sentence < &named &&
                                trim(words_of(text, sentence)).size() <= quote.mention.end + 1 &&
                                quote.mention.begin <= sentence.begin + 2;
      if (!stands_alone) quote.tie = Tie::loose;
      quote.is_in_reference = title != earlier.end();
      if (stands_alone || is_near) passage.push_back(std::move(quote));
    }
  };
  for (auto each = earlier.begin(); each != earlier.end(); ++each)
    add(*each, each >= title || each + 1 == earlier.end());
  const bool value_follows =
      from_named.size() > 1 && from_named[1].markers.empty() &&
      !text.text->str().substr(named.end, 2).starts_with('\n') &&
      std::ranges::none_of(passage, &Mention::is_speed, &Quote::mention) &&
      std::ranges::any_of(find_mentions(words_of(text, from_named[1])), &Mention::is_speed);
  if (value_follows) add(from_named[1], true);
  return value_follows ? 1 : 0;
}

// In "Foo [3] is fast. It takes 15 µs.", the second sentence goes on about the first one's marker.
const Marker* marker_gone_on_about(const MarkedText& text, const Sentence& cited,
                                   const Sentence& next) {
  static const Pattern pronoun(
      R"(^ *(?:(?:In|On|With|At|For|Under|However|There)\b[^,]{0,60}, )?(?i:its?|they|their|he|she|the authors|th(?:at|is|e|e same) (?:\w+ )?(?:run|kernel|entry|submission|system|result|model|method|implementation|baseline|time|score)|th(?:is|at) (?:is|takes|runs))\b)");
  const std::string_view words = words_of(text, next).substr(0, 1000);
  const Marker* found = nullptr;
  for (const Marker& marker : cited.markers) {
    const std::string name(trim(name_before(text, marker)));
    if (marker.citations.empty()) continue;
    if (name.size() > 3 && contains(words, name)) return &marker;
    if (pronoun.is_in(words)) found = &marker;
  }
  return found;
}

void add_sentences(const MarkedText& text, PaperClaims& claims) {
  constexpr std::size_t sentences_in_a_citation = 5;
  if (text.markers.empty()) return;
  const std::vector<Sentence> all = sentences_of(text);
  const std::span sentences(all);
  const auto previous = [&](std::size_t i) { return i > 0 ? all[i - 1] : Sentence{0, 0}; };
  std::size_t unclaimed = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Sentence& cited = all[i];
    if (cited.markers.empty()) continue;
    if (only_names_a_record(text, cited)) {
      const std::size_t first = std::max(unclaimed, i - std::min(i, sentences_in_a_citation));
      i += add_pasted_citation(text, sentences.subspan(first, i - first), sentences.subspan(i),
                               claims);
    } else {
      Passage& passage = claims.passages.emplace_back(quotes_in(text, cited, previous(i)));
      while (i + 1 < all.size() && all[i + 1].markers.empty()) {
        const Marker* marker = marker_gone_on_about(text, cited, all[i + 1]);
        if (marker == nullptr || (i + 2 < all.size() && only_names_a_record(text, all[i + 2])))
          break;
        ++i;
        std::ranges::move(quotes_in(text, all[i], previous(i), marker),
                          std::back_inserter(passage));
      }
    }
    unclaimed = i + 1;
  }
}

}  // namespace

std::vector<CitingWords> citing_words(const ResolvedPaper& paper) {
  constexpr std::size_t most_characters = 400;
  std::vector<CitingWords> found(paper.citations.size());
  const auto offer = [&](const MarkedText& text, std::span<const Marker> markers,
                         std::string_view words) {
    const std::string_view start = first_characters(words, most_characters);
    for (const Marker& marker : markers) {
      for (const std::size_t citation : marker.citations) {
        if (!found[citation].words.empty()) continue;
        found[citation] = {text.text->where(marker.begin),
                           printable(one_line(start)) + (start.size() < words.size() ? "…" : "")};
      }
    }
  };
  // A bare name, such as a footnote's link, serves only where nothing else cites it.
  for (const bool takes_bare_names : {false, true}) {
    for (const MarkedText& text : paper.paragraphs) {
      if (text.markers.empty()) continue;
      const std::string_view all = text.text->str();
      for (const Sentence& sentence : sentences_of(text)) {
        if (takes_bare_names || !only_names_a_record(text, sentence))
          offer(text, sentence.markers, all.substr(sentence.begin, sentence.end - sentence.begin));
      }
    }
  }
  for (const MarkedTable& table : paper.tables) {
    for (const std::vector<MarkedText>& row : table.cells) {
      std::vector<std::string> cells;
      cells.reserve(row.size());
      for (const MarkedText& cell : row) cells.emplace_back(trim(cell.text->str()));
      const std::string words = join(cells, " | ");
      for (const MarkedText& cell : row) offer(cell, cell.markers, words);
    }
  }
  return found;
}

PaperClaims find_claims(const ResolvedPaper& paper) {
  PaperClaims claims;
  for (const MarkedText& paragraph : paper.paragraphs) add_sentences(paragraph, claims);
  for (const MarkedTable& table : paper.tables) claims.passages.push_back(quotes_in(table));
  for (const MarkedEntry& reference : paper.references) {
    const std::vector<Marker>& markers = reference.markers;
    if (markers.size() == 1)
      claims.credits.push_back({markers.front().citations.front(), reference.text->where(),
                                reference.words, reference.entry->title, reference.entry->author});
    markers.size() > Marker::most_citations ? add_sentences(reference, claims)
                                            : claims.passages.push_back(quotes_in_fields(
                                                  reference, {0, reference.words.size()}, markers));
  }
  return claims;
}

}  // namespace kledger
