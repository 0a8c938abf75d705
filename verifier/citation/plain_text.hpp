#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kledger {

/// A paragraph, list item or bibliography entry, in lower case and without its markup.
struct Passage {
  std::string text;
  std::size_t first_line = 1;  ///< The text keeps every line break, so lines can be counted.
  bool is_entry = false;       ///< A BibTeX or CSL entry, all of which is about one work.
  bool is_item = false;        ///< Of a list, or a row of a table.
};

/// Reads LaTeX, BibTeX, Markdown, HTML, CSL-JSON or pdftotext's output, without being told which.
std::vector<Passage> split_passages(std::string_view document);

}  // namespace kledger
