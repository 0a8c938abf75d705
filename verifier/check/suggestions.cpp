#include "verifier/check/suggestions.hpp"

#include <map>

#include <fmt/core.h>

#include "verifier/paper/claims.hpp"
#include "verifier/paper/compare.hpp"
#include "verifier/paper/entries.hpp"
#include "verifier/paper/pattern.hpp"
#include "verifier/search/words.hpp"

namespace kledger {
namespace {

constexpr std::size_t most_lists = 20;
constexpr std::size_t most_matches = 3;

// A sentence or a cell with no citation, and all that stands over it.
struct Uncited {
  const MarkedText* text;
  Mention time;
  std::string gpu;
  std::string words;
};

class UncitedFinder {
 public:
  std::vector<Uncited> in(const ResolvedPaper& paper) && {
    std::multimap<std::size_t, std::function<void()>> in_order;
    for (const MarkedText& text : paper.paragraphs)
      in_order.emplace(text.order, [&] { add_paragraph(text); });
    for (const MarkedTable& table : paper.tables)
      in_order.emplace(table.order, [&] { add_table(table); });
    for (const auto& [order, add] : in_order) add();
    return std::move(found_);
  }

 private:
  void add(const MarkedText& text, std::size_t begin, std::string_view words,
           const std::string& context) {
    for (Mention& mention : find_mentions(words)) {
      if (mention.kind != ClaimKind::value || mention.word != "ns" ||
          mention.hedge > Mention::Hedge::about)
        continue;
      mention.begin += begin;
      const std::string all = fmt::format("{} {} {}", words.substr(0, 1000), context, recent_);
      const auto others = find_mentions(all);
      const auto gpu = std::ranges::find(others, ClaimKind::hardware, &Mention::kind);
      if (gpu != others.end() && found_.size() < 1000)
        found_.push_back({&text, mention, gpu->word, all});
    }
  }

  static bool cites_a_run(std::span<const Marker> markers) {
    return std::ranges::any_of(markers,
                               [](const Marker& marker) { return !marker.citations.empty(); });
  }

  void add_paragraph(const MarkedText& text) {
    for (const Sentence& sentence :
         found_.size() < 1000 ? sentences_of(text) : std::vector<Sentence>()) {
      const std::string words = text.words.substr(
          sentence.begin, std::min<std::size_t>(sentence.end - sentence.begin, 1000));
      if (!cites_a_run(sentence.markers)) add(text, sentence.begin, words, "");
      recent_ = (words + ' ' + recent_).substr(0, 1000);
    }
  }

  void add_table(const MarkedTable& table) {
    static const Pattern unit(R"(\b[num]s\b|µs)");
    for (std::size_t row = table.table->count_headings();
         row < table.cells.size() && found_.size() < 1000; ++row) {
      const auto& cells = table.cells[row];
      if (std::ranges::any_of(cells, cites_a_run, &MarkedText::markers)) continue;
      std::string line;
      for (const MarkedText& cell : cells)
        line += line.size() < 500 ? cell.words.substr(0, 100) + " | " : "";
      for (std::size_t i = 0; i < cells.size(); ++i) {
        std::string heading;
        if (const std::size_t column = table.table->rows[row][i].column;
            column < table.headings.size()) {
          for (const MarkedText* each : table.headings[column])
            heading += each->words.substr(0, 100) + ' ';
        }
        const auto stated = unit.find(heading);
        add(cells[i], 0,
            fmt::format("{} {}", cells[i].words.substr(0, 100), stated ? stated->groups[0] : ""),
            heading + line + table.caption->words.substr(0, 500));
      }
    }
  }

  std::string recent_;  // The last sentences, the latest first.
  std::vector<Uncited> found_;
};

// A problem is named by all the words of its title, or of its name but for its maker and version.
bool names_problem(const std::string& words, const Json& metadata) {
  static const Pattern affix(R"(^(?:gpumode-)?(?:amd-)?(?:\d+-)?|-v\d$)");
  return std::ranges::any_of(
      std::array{affix.without(metadata["name"].text()), metadata["title"].text()},
      [&](const std::string& name) {
        const auto parts = search_words(name);
        return !parts.empty() && std::ranges::all_of(parts, [&](const std::string& part) {
          return contains(words, part);
        });
      });
}

}  // namespace

std::string Suggestion::str() const {
  return fmt::format("{} may be {} ({}); cite that to have it checked", quoted,
                     run.str().substr(0, 19), title);
}

std::vector<Suggestion> suggest_runs(const ResolvedPaper& paper, const RecordLister& list) {
  const std::vector<Uncited> times = UncitedFinder().in(paper);
  if (times.empty()) return {};
  const Json problems = list({{"kind", std::string(name_of(Kind::operation))}, {"limit", "1000"}});
  std::map<std::pair<std::string, std::string>, Json> runs;  // By problem and GPU.
  std::vector<Suggestion> suggestions;
  for (const auto& [text, time, gpu, context] : times) {
    const std::string words = letters_and_digits(context);
    std::vector<Suggestion> matches;
    for (const Json& problem : problems["records"].items()) {
      const std::pair key(problem["digest"].text(), gpu);
      if (!names_problem(words, problem["metadata"]) ||
          (runs.size() == most_lists && !runs.contains(key)))
        continue;
      if (!runs.contains(key))
        runs[key] = list({{"operation", key.first},
                          {"hardware", gpu},
                          {"lifecycle", "active"},
                          {"limit", "1000"}});
      for (const Json& run : runs[key]["records"].items()) {
        const Measurement value{"", "", run["primary"]["unit"].text(),
                                run["primary"]["value"].number().value_or(0)};
        if (board_named_in(run["source"].text()) && is_printed_as(value, time))
          matches.push_back({text->text->where(time.begin), time.quoted, run["digest"].digest(),
                             printable(run["metadata"]["title"].text())});
      }
    }
    if (matches.size() <= most_matches) std::ranges::move(matches, std::back_inserter(suggestions));
  }
  return suggestions;
}

}  // namespace kledger
