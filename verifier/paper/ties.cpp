#include "verifier/paper/ties.hpp"

#include "verifier/paper/pattern.hpp"

namespace kledger {
namespace {

constexpr std::size_t longest_gap = 400;
// A longer link in a PDF may be a whole line, of which only some words were linked.
constexpr std::size_t longest_link = 50;

class SentenceReader {
 public:
  SentenceReader(const MarkedText& text, const Sentence& sentence)
      : text_(text),
        sentence_(sentence),
        passage_{{sentence.markers.begin(), sentence.markers.end()}} {}

  Passage passage() && {
    std::size_t clause_begin = sentence_.begin;
    for (Mention& mention : mentions_between(text_, sentence_.begin, sentence_.end)) {
      const bool is_number = !mention.readings.empty() && mention.kind != ClaimKind::rank;
      const std::size_t end = mention.end;
      add(std::move(mention), clause_begin);
      if (is_number) clause_begin = end;
    }
    pair_values_with_markers();
    return std::move(passage_);
  }

 private:
  [[nodiscard]] std::string_view between(std::size_t begin, std::size_t end) const {
    if (end <= begin) return "";
    return before(text_.words, end, std::min(end - begin, longest_gap));
  }

  [[nodiscard]] const Marker& marker(std::size_t place) const { return passage_.markers[place]; }

  // The words between a marker and the one before it.
  [[nodiscard]] std::string_view lead_of(std::size_t place) const {
    return between(place > 0 ? marker(place - 1).end : sentence_.begin, marker(place).begin);
  }

  // Whether the marker is only the object of some word, as in "a port of [3]" or "beats [3]".
  [[nodiscard]] bool is_object(std::size_t place) const {
    static const Pattern governing(
        R"((?i)\b(?:of|on|from|to|in|with|by|for|between|after|like|following|using|than|over|against|unlike|beats?|beating|outperform\w*|vs\.?|versus)[ (\[]*$|\b(?:than|against|unlike|beat\w*|outperform\w*|compared|vs|versus|between|(?:port|variant|version|fork|re-?implementation|rewrite) of)\b[^,;]*$)");
    static const Pattern conjunction(R"([ ,)\]]*(?:and|or) [^,;]{0,24})");
    // "The kernel of [3]" is [3] itself.
    static const Pattern same_thing(
        R"( *The (?:kernel|run|implementation|submission|entry) (?:of|in|from)[ (\[]*)");
    if (place == 0 && same_thing.is(lead_of(place))) return false;
    while (place > 0 && conjunction.is(lead_of(place)) && !governing.is_in(lead_of(place))) --place;
    return governing.is_in(lead_of(place));
  }

  // Whether a number is said of a changed kernel, of its reference, or of more or less than its
  // work, as in "With TMA, [3] takes 8 µs" or "[3] takes 7 µs on the smallest shape".
  [[nodiscard]] bool has_condition(const Mention& mention) const {
    static const Pattern opening(
        R"(^ *(?:(?:With(?:out)?|After|Before|Once|When|Using)\b[^,\x01]*,|(?:Two|Three|Four|Ten|All|[\d,]+) (?:\w+ )?(?:calls|launches|iterations|layers)\b|(?:The|Its) (?:\w+ )?reference (?:for|of|implementation|takes|needs|runs)\b))");
    static const Pattern closing(
        R"(^[ \x01)\]]*(?:with(?:out)?|after|before|once|when|until|using|across|(?:on|for|at|in) (?:the |an? |its )?(?:(?:small|larg|short|long)\w*|\w*other|different|our|all|each|some|total))\b)");
    const std::string_view words = text_.words;
    return opening.is_in(between(sentence_.begin, mention.begin)) ||
           closing.is_in(
               words.substr(mention.end, std::min(longest_gap, sentence_.end - mention.end)));
  }

  // "12.6 µs [3]", "12.6 µs on B200 (see [3])".
  [[nodiscard]] bool leads_to(const Mention& mention, std::size_t place) const {
    static const Pattern gap(
        R"((?:[ ,]*(?:latency|runtime|throughput|speed-?up|on average|per \w+|(?:faster than |over |of )?(?:the|its) (?:\w+ )?reference(?: implementation)?|on (?:an? |the |one )?(?:NVIDIA |AMD )?(?:)" +
        std::string(gpu_pattern) +
        R"()(?: GPU)?))*[ ,.:;()\[|-]*(?i:(?:see|source|run|record|kernelindex|serving|id|(?:as )?reported (?:in|by)|according to)[ :,(]*)*)");
    return gap.is(between(mention.end, marker(place).begin));
  }

  // "[3] takes 12.6 µs", "[3] (12.6 µs)", "run sha256:…, 12.6 µs."
  [[nodiscard]] bool follows(const Mention& mention, std::size_t place) const {
    static const Pattern verb(
        R"([ )\]]*(?:,? ?(?:which|that) )?(?:only |still |also )?(?:t(?:akes|ook)|needs|requires|(?:runs|ran|finishes|completes|executes) in|report(?:s|ed)|achieve[sd]|reache[sd]|measure[sd]|delivers|sustains|scores|records|posts|clocks|has|is) +(?:only |just )?(?:an? )?(?:(?:\w+ ){0,2}(?:latency|time|runtime|throughput) of +)?)");
    static const Pattern label(R"([ )\]]*[:(=|-]? *)");
    static const Pattern comma(R"([ )\]]*, *)");
    static const Pattern closes(R"(^ *(?:$|[.,;)|\x01]))");
    const std::string_view gap = between(marker(place).end, mention.begin);
    const bool is_label =
        label.is(gap) || (marker(place).kind == Marker::Kind::name && comma.is(gap));
    return verb.is(gap) ||
           (is_label && closes.is_in(std::string_view(text_.words).substr(mention.end, 8)));
  }

  void add(Mention mention, std::size_t clause_begin) {
    const auto after = std::ranges::find_if(
        passage_.markers, [&](const Marker& each) { return each.end > mention.begin; });
    const auto next = static_cast<std::size_t>(after - passage_.markers.begin());
    if (next > 0) clause_begin = std::max(clause_begin, marker(next - 1).end);
    const bool is_own = is_of_own_work(between(clause_begin, mention.begin));
    const Where where = text_.text->where(mention.begin);
    const bool compares =
        mention.kind == ClaimKind::speedup || mention.kind == ClaimKind::comparison;
    if (compares && !is_own && add_comparison(mention, where, next)) return;
    if (mention.kind == ClaimKind::comparison) return;
    std::vector<Link> links = links_of(mention, next);
    if (is_own || mention.may_be_other_quantity) {
      for (Link& link : links) link.tie = is_own ? Tie::remote : Tie::loose;
    }
    // In "ours goes from 12.6 µs [2] to 8.1 µs", the first is not ours.
    static const Pattern starting_point(R"(\b(?:from|than|against|versus|vs\.?) +$)");
    if (is_own && next < passage_.markers.size() && leads_to(mention, next) &&
        starting_point.is_in(between(clause_begin, mention.begin)))
      links = {{next, Tie::attached}};
    if (has_condition(mention)) {
      for (Link& link : links) link.tie = std::min(link.tie, Tie::attached);
    }
    if (mention.kind == ClaimKind::value && !is_own) add_other_markers(mention, links);
    for (Link& link : links) {
      link.is_behind = link.marker < next;
      link.distance = link.is_behind ? between(marker(link.marker).end, mention.begin).size()
                                     : between(mention.end, marker(link.marker).begin).size();
    }
    if (mention.kind == ClaimKind::speedup) weigh_speedup(mention, is_own, links);
    // A word of the authors' own work is no doubt about anyone else's.
    static const Pattern of_a_result(R"(^ (?:result|entry|submission|run)\b)");
    if (is_own && mention.kind > ClaimKind::score &&
        !of_a_result.is_in(std::string_view(text_.words).substr(mention.end, 16)))
      links.clear();
    passage_.mentions.push_back({std::move(mention), where, std::move(links)});
  }

  [[nodiscard]] std::vector<Link> links_of(const Mention& mention, std::size_t next) const {
    static const Pattern clause_break(R"([;:]|, |\b(?:and|but|while|whereas|than)\b)");
    const bool is_number = mention.kind <= ClaimKind::score;
    std::vector<Link> links;
    if (next < passage_.markers.size()) {
      const bool may_be_a_line = text_.text->where(mention.begin).page > 0 &&
                                 marker(next).end - marker(next).begin > longest_link;
      if (marker(next).begin <= mention.begin)
        return {{next, is_number && !may_be_a_line ? Tie::firm : Tie::loose}};
      links.push_back({next, is_number && leads_to(mention, next) ? Tie::firm : Tie::loose});
    }
    if (next > 0) {
      const bool attached = is_number && follows(mention, next - 1);
      const Tie tie =
          is_object(next - 1) || is_of_own_work(lead_of(next - 1)) ? Tie::attached : Tie::firm;
      links.push_back({next - 1, attached ? tie : Tie::loose});
    }
    if (links.size() < 2) return links;
    // Between two markers, it goes with the one that it is attached to, or else shares a clause
    // with.
    const std::string_view ahead = between(mention.end, marker(next).begin);
    const std::string_view behind = between(marker(next - 1).end, mention.begin);
    if (links[0].tie == Tie::firm && links[1].tie != Tie::loose) {
      links[1].tie = Tie::attached;
      if (contains(std::string_view(text_.text->str()).substr(mention.end, ahead.size()), "\n"))
        links[0].tie = Tie::attached;
    } else if (links[1].tie > links[0].tie ||
               (links[0].tie == Tie::loose &&
                std::pair(clause_break.is_in(behind), behind.size()) <
                    std::pair(clause_break.is_in(ahead), ahead.size()))) {
      std::swap(links[0], links[1]);
    }
    if (!is_number) links.pop_back();
    return links;
  }

  // In "[1] and [2] take 10 and 12 µs", a value is of a marker that is not its neighbour.
  void add_other_markers(const Mention& mention, std::vector<Link>& links) const {
    for (std::size_t place = 0;
         place < passage_.markers.size() && marker(place).end <= mention.begin; ++place) {
      if (std::ranges::count(links, place, &Link::marker) == 0)
        links.push_back({place, Tie::remote});
    }
  }

  // Each value of a list that is said to be in order goes with the marker in its place. One that
  // two markers "both" have goes with each.
  void pair_values_with_markers() {
    static const Pattern both(R"([ )\]]*(?:both|each) (?:\w+ ){1,2})");
    std::vector<TiedMention>& mentions = passage_.mentions;
    std::vector<std::size_t> values;
    for (std::size_t i = 0; i < mentions.size(); ++i) {
      if (mentions[i].mention.kind == ClaimKind::value) values.push_back(i);
    }
    if (values.size() == 1 && passage_.markers.size() == 2 &&
        both.is(between(marker(1).end, mentions[values[0]].mention.begin))) {
      values.push_back(mentions.size());
      mentions.push_back(TiedMention(mentions[values[0]]));
    } else if (values.size() != passage_.markers.size() ||
               !contains(between(sentence_.begin, sentence_.end), "respectively")) {
      return;
    }
    for (std::size_t place = 0; place < values.size(); ++place) {
      mentions[values[place]].links = {{place, Tie::attached}};
      mentions[values[place]].is_paired = true;
    }
  }

  // A lone speed-up is a run's own only if it is said to be over the reference.
  void weigh_speedup(const Mention& mention, bool is_own, std::vector<Link>& links) const {
    static const Pattern over_reference(
        R"(^ *(?:speed-?up |faster |as fast )?(?:than |over |of |as |vs\.? |relative to )?(?:the |its )?(?:\w+ )?reference\b)");
    static const Pattern over_another(
        R"(^[\w -]{0,20}\b(?:than|over|vs|versus|compared|relative)\b)");
    static const Pattern over_baseline(R"((?i)^[\w -]{0,36}\b(?:reference|baseline|pytorch)\b)");
    const std::string_view tail = std::string_view(text_.words).substr(mention.end, 60);
    const bool is_link_text =
        !links.empty() && !links[0].is_behind && marker(links[0].marker).begin <= mention.begin;
    if (is_own || (over_another.is_in(tail) && !over_baseline.is_in(tail) && !is_link_text))
      links.clear();
    if (over_reference.is_in(tail)) return;
    for (Link& link : links) link.tie = std::min(link.tie, Tie::loose);
  }

  // "[1] is 3.9× faster than [2]", "[1] beats [2] by 3.9×", "the speed-up of [1] over [2] is 3.9×".
  bool add_comparison(const Mention& mention, const Where& where, std::size_t next) {
    static const Pattern is(
        R"([ )\]]*(?:,? ?(?:which|that) )?(?:is|runs|ran|was) +(?:only |about |roughly |~)?)");
    static const Pattern says(R"([ )\]]*(?:,? ?(?:which|that) )?(?:[^ ,;]+ +){0,7})");
    static const Pattern new_subject(R"(^[ )\]]*(?:and|but|while|or)\b)");
    static const Pattern plain_than(R"( *(?:faster|slower|quicker) than +(?:[\w-]+ +){0,4}[(\[]?)");
    static const Pattern than(
        R"([ -]*(?:[\w-]+ +){0,3}(?:than|over|as|vs\.?|versus|(?:compared|relative) (?:to|with)|of)[^,;]{0,60})");
    static const Pattern short_phrase(R"([^,;]{0,50})");
    static const Pattern ranks_first_higher(
        R"([ )\]]*(?:(?:is|runs) faster than|outperforms|beats|over|improves (?:up)?on|vs\.?|versus|relative to)\b[^,;]{0,50})");
    static const Pattern compared_with(
        R"((?i)\b(?:compared (?:to|with)|relative to|against)\b[^,;]*$)");
    const auto add_pair = [&](std::size_t subject, std::size_t object, Tie tie) {
      const auto is_one_run = [](const Marker& each) {
        return each.citations.size() == 1 && !each.cites_other_work;
      };
      if (is_one_run(marker(subject)) && is_one_run(marker(object)))
        passage_.comparisons.push_back({mention, where, marker(subject).citations.front(),
                                        marker(object).citations.front(), tie});
      return true;
    };
    if (next == 0) return false;
    const std::string_view behind = between(marker(next - 1).end, mention.begin);
    if (new_subject.is_in(behind) || !says.is(behind)) return false;
    if (next < passage_.markers.size() &&
        !is_of_own_work(between(mention.end, marker(next).begin))) {
      const std::string_view ahead = between(mention.end, marker(next).begin);
      const bool certain = is.is(behind) && plain_than.is(ahead) && !is_object(next - 1) &&
                           !is_of_own_work(lead_of(next - 1));
      if (mention.readings.empty() ? short_phrase.is(ahead) : than.is(ahead))
        return add_pair(next - 1, next, certain ? Tie::firm : Tie::loose);
    }
    if (next < 2 || mention.readings.empty() || is_of_own_work(lead_of(next - 1))) return false;
    if (ranks_first_higher.is(lead_of(next - 1))) return add_pair(next - 2, next - 1, Tie::loose);
    return compared_with.is_in(lead_of(next - 2)) && !is_of_own_work(lead_of(next - 2)) &&
           add_pair(next - 1, next - 2, Tie::loose);
  }

  const MarkedText& text_;
  const Sentence& sentence_;
  Passage passage_;
};

}  // namespace

std::vector<Mention> mentions_between(const MarkedText& text, std::size_t begin, std::size_t end) {
  std::vector<Mention> mentions =
      find_mentions(std::string_view(text.words).substr(begin, end - begin));
  for (Mention& mention : mentions) {
    mention.begin += begin;
    mention.end += begin;
  }
  return mentions;
}

Passage tie_mentions(const MarkedText& text, const Sentence& sentence) {
  return SentenceReader(text, sentence).passage();
}

}  // namespace kledger
