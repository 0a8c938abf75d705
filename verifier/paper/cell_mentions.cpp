// The mentions in a table's cell, which is first put into the words of a sentence.

#include <fmt/core.h>

#include "verifier/paper/citations.hpp"
#include "verifier/paper/mentions.hpp"
#include "verifier/paper/vocabulary.hpp"

namespace kledger {
namespace {

// What a bare number under `heading` would be written as in a sentence. Empty if it is no result.
std::string in_words(std::string_view number, std::string_view heading, std::string_view caption) {
  static const Pattern unit = pattern_of(R"((?:^|[(\[/,] ?| )(<RATE>|<TIME>)(?:$|[)\],.;/ ]))");
  static const Pattern unit_in_caption = pattern_of(R"((?:\(|\[|\bin )(<RATE>|<TIME>)\b)");
  static const Pattern speed(R"((?i)latency|time|throughput|mean|median)");
  static const Pattern ratio(R"((?i)speed-?up)");
  static const Pattern score(R"(\bSOL\b)");
  static const Pattern rank(R"((?i) *rank\W*)");
  if (ratio.is_in(heading)) return fmt::format("{}×", number);
  if (const auto found = unit.find(heading)) return fmt::format("{} {}", number, found->groups[1]);
  if (score.is_in(heading))
    return fmt::format("SOL {}{}", number, contains(heading, "%") ? "%" : "");
  if (rank.is(heading)) return fmt::format("rank {}", number);
  const auto found = unit_in_caption.find_all(caption);
  // Where a column is headed by a citation, only the caption can say what it holds.
  const bool is_cited = heading.find(MarkedText::mask) != std::string_view::npos;
  return found.size() == 1 && (speed.is_in(heading) || (is_cited && speed.is_in(caption)))
             ? fmt::format("{} {}", number, found.front().groups[1])
             : "";
}

}  // namespace

std::vector<Mention> find_cell_mentions(std::string_view cell, std::string_view heading,
                                        std::string_view caption) {
  static const Pattern bare_number =
      pattern_of(R"(^[ \x01]*([~≈<>≤≥]? ?(?:\d{1,3} )?<NUMBER><ERROR>)[ \x01*†‡()]*$)");
  static const Pattern other_quantity = pattern_of(R"(\b<OTHER>|10\^)");
  static const Pattern share(R"((?i)(?:/ ?|per )(?:GPU|accel|token|element|user|node))");
  static const Pattern statistic = pattern_of(R"(\b<STATISTIC>\b)");
  static const Pattern per_gpu = pattern_of("<PER_GPU>");
  if (other_quantity.is_in(heading)) return {};
  const auto number = bare_number.find(cell);
  std::vector<Mention> found =
      find_mentions(number ? in_words(number->groups[1], heading, caption) : std::string(cell));
  for (Mention& mention : found) {
    if (number) {
      mention.begin = static_cast<std::size_t>(number->groups[1].data() - cell.data());
      mention.end = mention.begin + number->groups[1].size();
    }
    mention.may_be_other_quantity |= share.is_in(heading);
    mention.is_per_accelerator |= per_gpu.is_in(heading);
    if (const auto named = statistic.find(heading); named && mention.statistic.empty())
      mention.statistic = to_lower(named->groups[0]);
  }
  return found;
}

}  // namespace kledger
