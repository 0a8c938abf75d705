// Ties the cells of a table to the markers of their row, or of their column.

#include <map>
#include <set>

#include <fmt/core.h>

#include "verifier/paper/claims.hpp"
#include "verifier/paper/pattern.hpp"

namespace kledger {
namespace {

// A cell, and the heading of its column or the label of its row.
struct HeadedCell {
  const MarkedText* cell;
  std::string heading;
};

bool names_a_baseline(std::string_view heading) {
  static const Pattern baseline(
      R"((?i)baseline|\bref(?:erence)?\b|pytorch|previous|before|prior|other|compared|best known)");
  return baseline.is_in(heading);
}

bool names_the_authors(std::string_view heading) {
  static const Pattern own(R"((?i)\b(?:ours?|this work|proposed)\b)");
  return own.is_in(heading);
}

// A column of speed-ups is over some baseline, which is a run's own reference only if it says so.
std::optional<Tie> tie_for(const Mention& mention, std::string_view heading, bool is_alone) {
  static const Pattern reference(R"((?i)\bref(?:erence)?\b)");
  static const Pattern level(R"((?i)evidence|level)");
  static const Pattern repeated(R"((?i)\b(?:measured|re-?run|reproduc\w+)\b)");
  if (names_the_authors(heading) || repeated.is_in(heading)) return std::nullopt;
  if (mention.kind == ClaimKind::speedup)
    return reference.is_in(heading) ? std::optional(Tie::loose) : std::nullopt;
  if (mention.kind == ClaimKind::rank ||
      (mention.kind == ClaimKind::evidence && !level.is_in(heading)))
    return Tie::loose;
  return is_alone && !mention.may_be_other_quantity && !names_a_baseline(heading) ? Tie::firm
                                                                                  : Tie::loose;
}

// Whether a cell's marker only says what something else is built on.
bool builds_on_its_marker(const MarkedText& cell) {
  static const Pattern derived(
      R"((?:\b(?:on|of|with|using|after)|\+) (?:[\w-]+ )?[(\[]?\x01|\x01[)\]]? ?(?:\+|w/|with\b))");
  return derived.is_in(cell.words);
}

// The line is about more than its marker if it is ours, cites a baseline beside something else, or
// has a cell for each of several GPUs.
bool is_about_more_than_its_marker(const std::vector<HeadedCell>& line) {
  static const Pattern gpu(fmt::format(R"(\b(?:{})\b)", gpu_pattern));
  static const Pattern source(R"((?i)\W*ref(?:erence)?s?\W*)");
  const auto is_of_a_gpu = [](const HeadedCell& each) { return gpu.is_in(each.heading); };
  return std::ranges::count_if(line, is_of_a_gpu) > 1 ||
         std::ranges::any_of(line, [&](const HeadedCell& each) {
           const auto& [cell, heading] = each;
           return is_of_own_work(cell->words) || builds_on_its_marker(*cell) ||
                  (cell != line.front().cell && !cell->markers.empty() &&
                   names_a_baseline(heading) && !source.is(heading));
         });
}

struct Caption {
  std::string_view words;
  bool qualifies_numbers;  // It says that they are scaled, or are not the cited runs' own.

  static Caption of(const MarkedTable& table) {
    static const Pattern qualifier(
        R"((?i)\b(?:thousands|millions|normali[sz]ed|[\d,]+ (?:calls|launches|iterations)|of the (?:\w+ )?reference)\b|10\^)");
    static const Pattern of_ours(R"((?i)\b(?:of|by|with) our\b)");
    static const Pattern beside_others(R"((?i)\b(?:and|vs|versus|against|compar\w+)\b)");
    const std::string_view words = std::string_view(table.caption->str()).substr(0, 1000);
    return {words, qualifier.is_in(words) || (of_ours.is_in(words) && !beside_others.is_in(words))};
  }
};

// A cell with a marker of its own is about that. Any other goes with the nearest marker before it.
void add_line(const std::vector<HeadedCell>& line, const Caption& caption, PaperClaims& claims) {
  Passage passage;
  std::vector<std::size_t> marker_of_cell;
  for (const auto& [cell, heading] : line) {
    for (const Marker& marker : cell->markers) {
      if (passage.markers.empty() || passage.markers.back().citations != marker.citations)
        passage.markers.push_back(marker);
    }
    marker_of_cell.push_back(std::max<std::size_t>(passage.markers.size(), 1) - 1);
  }
  if (passage.markers.empty()) return;

  std::vector<std::vector<Mention>> mentions;
  std::map<Mention::Quantity, std::size_t> rivals;
  std::set<Mention::Quantity> said_of_others;
  for (const auto& [cell, heading] : line) {
    for (const Mention& mention :
         mentions.emplace_back(find_cell_mentions(cell->words, heading, caption.words))) {
      if (!mention.may_be_other_quantity) ++rivals[mention.quantity()];
      if (!names_the_authors(heading)) said_of_others.insert(mention.quantity());
    }
  }
  const bool is_shared = passage.markers.size() > 1 || is_about_more_than_its_marker(line);
  for (std::size_t i = 0; i < line.size(); ++i) {
    const auto& [cell, heading] = line[i];
    for (Mention& mention : mentions[i]) {
      if (mention.kind == ClaimKind::comparison) continue;
      // The authors' number may equal the record's, and must not excuse a wrong one beside it.
      if (names_the_authors(heading) && cell->markers.empty() &&
          said_of_others.contains(mention.quantity()))
        continue;
      const bool is_alone = cell->markers.size() == 1 && mention.kind <= ClaimKind::score
                                ? mentions[i].size() == 1 && !is_of_own_work(cell->words)
                                : rivals[mention.quantity()] == 1 && !is_shared;
      const auto tie = tie_for(mention, heading, is_alone && !caption.qualifies_numbers);
      const Where where = cell->text->where(mention.begin);
      passage.mentions.push_back({std::move(mention), where});
      if (tie) passage.mentions.back().links = {{marker_of_cell[i], *tie}};
    }
  }
  claims.passages.push_back(std::move(passage));
}

struct ColumnHeading {
  std::string words;
  const MarkedText* cited = nullptr;
};

// A table with no rule, or one that was converted, has some of its headings among its first rows.
bool is_row_of_headings(const std::vector<MarkedText>& row,
                        const std::vector<ColumnHeading>& above) {
  static const Pattern number(R"((?:^|[ (\x01])\d)");
  const auto has_number = [](const MarkedText& cell) { return number.is_in(cell.words); };
  if (row.empty() || std::ranges::any_of(row, has_number)) return false;
  const auto is_plain = [](const MarkedText& cell) { return cell.markers.empty(); };
  return trim(row.front().words).empty() ||
         (std::ranges::all_of(above, &std::string::empty, &ColumnHeading::words) &&
          std::ranges::all_of(row, is_plain));
}

void add_headings(std::vector<ColumnHeading>& headings, const std::vector<MarkedText>& row) {
  headings.resize(std::max(headings.size(), row.size()));
  for (std::size_t column = 0; column < row.size(); ++column) {
    auto& [words, cited] = headings[column];
    words = trim(fmt::format("{} {}", words, row[column].words).substr(0, 200));
    if (!row[column].markers.empty()) cited = &row[column];
  }
}

}  // namespace

void add_rows_and_columns(const MarkedTable& table, PaperClaims& claims) {
  const Caption caption = Caption::of(table);
  std::vector<ColumnHeading> headings;
  add_headings(headings, table.headings);
  std::span rows(table.rows);
  for (; !rows.empty() && is_row_of_headings(rows.front(), headings); rows = rows.subspan(1))
    add_headings(headings, rows.front());
  const auto heading_of = [&](std::size_t column) {
    return column < headings.size() ? headings[column].words : "";
  };
  const auto is_cited = [&](std::size_t column) {
    return column < headings.size() && headings[column].cited != nullptr;
  };
  std::map<std::size_t, std::vector<HeadedCell>> columns;
  for (const std::vector<MarkedText>& row : rows) {
    std::vector<HeadedCell> line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (!is_cited(column) || !row[column].markers.empty()) {
        line.push_back({&row[column], heading_of(column)});
      } else if (column > 0) {
        auto& cells =
            columns.try_emplace(column, 1, HeadedCell{headings[column].cited, ""}).first->second;
        cells.push_back({&row[column], fmt::format("{} {} {}", row.front().words.substr(0, 200),
                                                   heading_of(column), heading_of(0))});
      }
    }
    add_line(line, caption, claims);
  }
  for (const auto& [column, cells] : columns) add_line(cells, caption, claims);
}

}  // namespace kledger
