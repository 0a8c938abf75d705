// The mentions in a table's cell, which is first put into the words of a sentence.

#include <fmt/core.h>

#include "verifier/paper/citations.hpp"
#include "verifier/paper/mentions.hpp"
#include "verifier/paper/vocabulary.hpp"

namespace kledger {
namespace {

bool names_a_speed(std::string_view words) {
  static const Pattern speed(R"((?i)latency|time|throughput|mean|median)");
  return speed.is_in(words);
}

// What a bare number under `heading` would be written as in a sentence. Empty if it does not say.
std::string in_headings_words(std::string_view number, std::string_view heading) {
  static const Pattern unit = pattern_of(R"((?:^|[(\[/,] ?| )(<RATE>|<TIME>)(?:$|[)\],.;/ ]))");
  static const Pattern speedup(R"((?i)speed-?up)");
  static const Pattern ratio(R"((?i)\b(?:vs|versus|ratio|relative|normali[sz]ed)\b)");
  static const Pattern score(R"(\bSOL\b)");
  static const Pattern rank(R"((?i) *rank\W*)");
  if (speedup.is_in(heading)) return fmt::format("{}×", number);
  if (const auto found = unit.find(heading)) return fmt::format("{} {}", number, found->groups[1]);
  if (score.is_in(heading))
    return fmt::format("SOL {}{}", number, contains(heading, "%") ? "%" : "");
  if (rank.is(heading)) return fmt::format("rank {}", number);
  return ratio.is_in(heading) ? fmt::format("{}×", number) : "";
}

// Likewise, by the one unit that the caption gives, unless the heading is of a setting or a size.
std::string in_captions_words(std::string_view number, std::string_view heading,
                              std::string_view caption) {
  static const Pattern unit = pattern_of(R"((?:\(|\[|\bin )(<RATE>|<TIME>)\b)");
  static const Pattern setting(
      R"((?i)\b(?:gpus?|nodes?|batch|size|tile|stages?|warps?|threads?|mem\w*|year|params?|seq\w*|length|layers?|heads?|dim\w*|[MNK]|[KMG]i?B|\w*flops?)\b|[#%])");
  const auto found = unit.find_all(caption);
  const bool is_result =
      names_a_speed(heading) || (names_a_speed(caption) && !setting.is_in(heading));
  return found.size() == 1 && is_result ? fmt::format("{} {}", number, found.front().groups[1])
                                        : "";
}

}  // namespace

std::vector<Mention> find_cell_mentions(std::string_view cell, std::string_view heading,
                                        std::string_view caption) {
  static const Pattern bare_number = pattern_of(
      R"(^[ \x01]*([~≈<>≤≥]? ?(?:\d{1,3} )?<NUMBER><ERROR>)(?: ?\([-+]?<NUMBER> ?[×x%]\))?[ \x01*^†‡§()]*$)");
  static const Pattern other_quantity = pattern_of(R"(\b<OTHER>|Δ|10\^)");
  static const Pattern share(R"((?i)(?:/ ?|per )(?:GPU|accel|token|element|user|node))");
  static const Pattern statistic = pattern_of(R"(\b<STATISTIC>\b)");
  static const Pattern per_gpu = pattern_of("<PER_GPU>");
  if (other_quantity.is_in(heading)) return {};
  const auto number = bare_number.find(cell);
  std::string words = number ? in_headings_words(number->groups[1], heading) : std::string(cell);
  // A column that is headed by a citation holds what the caption says. Another one only may.
  const bool is_guess = words.empty() && !names_a_speed(heading) &&
                        heading.find(MarkedText::mask) == std::string_view::npos;
  if (number && words.empty()) words = in_captions_words(number->groups[1], heading, caption);
  std::vector<Mention> found = find_mentions(words);
  for (Mention& mention : found) {
    if (number) {
      mention.begin = static_cast<std::size_t>(number->groups[1].data() - cell.data());
      mention.end = mention.begin + number->groups[1].size();
    }
    mention.may_be_other_quantity |= is_guess || share.is_in(heading);
    if (per_gpu.is_in(caption))
      mention.rate_of = std::max(mention.rate_of, Mention::RateOf::either);
    if (per_gpu.is_in(heading)) mention.rate_of = Mention::RateOf::one_gpu;
    if (const auto named = statistic.find(heading); named && mention.statistic.empty())
      mention.statistic = to_lower(named->groups[0]);
  }
  return found;
}

}  // namespace kledger
