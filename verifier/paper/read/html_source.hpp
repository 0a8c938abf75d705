#pragma once

// Markdown, Word and notebooks are rendered as HTML, so that one reader decides for all of them
// what is a table, a note or a reference.

#include <string>
#include <string_view>
#include <vector>

#include "verifier/paper/read/document.hpp"

namespace kledger {

/// These throw `UNREADABLE` past the limits that all markup shares.
void require_markup_size(std::size_t bytes, const std::string& file);
void require_markup_depth(std::size_t depth, const std::string& file, std::size_t line = 0);

/// HTML, and for each of its lines the line of the paper that it was rendered from.
struct RenderedHtml {
  std::string html;
  std::vector<std::size_t> lines{1};
  std::vector<Where> origins{};  ///< Of each of those lines, if the paper includes other files.

  /// Breaks the line, and says where the next one comes from.
  void start_line(std::size_t line);

  /// A line break in `markup` advances the paper's line too.
  void append(std::string_view markup);

  /// Appends a part of a file. Its line `n` is the file's line `file_lines[n - 1]`.
  void append(const RenderedHtml& part, const std::vector<std::size_t>& file_lines);
};

std::string escape_markup(std::string_view text);

/// The UUIDs in `text`, and the runs of hex digits that could be a digest.
std::vector<std::string_view> find_record_names(std::string_view text);

RenderedHtml render_markdown(std::string_view text, const std::string& file);

/// If `page` has no `lines`, places are counted in paragraphs from the last heading.
Document read_rendered_html(const RenderedHtml& page, const std::string& file);

}  // namespace kledger
