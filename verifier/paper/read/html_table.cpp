#include "verifier/paper/read/html_table.hpp"

#include <algorithm>

namespace kledger {

std::vector<HtmlRow> html_rows(const HtmlNode& table) {
  std::vector<HtmlRow> rows;
  for (const HtmlNode& group : table.children) {
    for (const HtmlNode& line : group.children) {
      if (!line.is("tr")) continue;
      HtmlRow row;
      for (const HtmlNode& cell : line.children) {
        if (cell.is("td th")) row.cells.push_back(&cell);
      }
      row.is_heading = group.is("thead") ||
                       std::ranges::all_of(row.cells, [](auto* cell) { return cell->is("th"); });
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

std::optional<PaperTable> lay_out_table(const std::vector<HtmlRow>& rows,
                                        const std::function<Text(const HtmlNode&)>& read_cell,
                                        std::size_t& budget) {
  PaperTable table{std::vector<PaperTable::Row>(rows.size())};
  std::vector<std::size_t> free_from;  // For each column, the first row that no span covers.
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (table.marked_headings == row && rows[row].is_heading) ++table.marked_headings;
    std::size_t column = 0;
    for (const HtmlNode* cell : rows[row].cells) {
      while (column < free_from.size() && free_from[column] > row) ++column;
      const auto across = std::clamp<std::size_t>(cell->number("colspan", 1), 1, 100);
      const auto down = std::clamp<std::size_t>(cell->number("rowspan", 1), 1, rows.size() - row);
      if (Text text = read_cell(*cell); !text.empty())
        table.rows[row].push_back({std::move(text), column, across, down});
      free_from.resize(std::max(free_from.size(), column + across));
      std::fill_n(free_from.begin() + column, across, row + down);
      column += across;
    }
    budget -= std::min(budget, free_from.size() - rows[row].cells.size());
    if (budget == 0) return std::nullopt;
  }
  return table;
}

}  // namespace kledger
