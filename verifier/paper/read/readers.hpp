#pragma once

// One reader for each format. Each takes time in proportion to its input, and names `file` in the
// places that it gives. What cannot be read throws `UNREADABLE`, which is never a refusal.

#include <chrono>
#include <string>
#include <string_view>

#include "ledger/system/files.hpp"
#include "verifier/paper/read/document.hpp"

namespace kledger {

// These take UTF-8.
Document read_plain_text(std::string_view text, const std::string& file);
Document read_markdown(std::string_view text, const std::string& file);
Document read_html(std::string_view text, const std::string& file);
Document read_bibtex(std::string_view text, const std::string& file);

/// Reads a notebook, CSL-JSON, or the strings of any other JSON.
Document read_json_document(std::string_view text, const std::string& file);

/// Follows `\input` and the bibliography from `folder`, or follows nothing if that is empty. Leaves
/// out the entries of a BibTeX file that the paper does not cite.
Document read_latex(std::string_view text, const std::string& file, const Path& folder);

/// Returns the main file of the LaTeX project in `folder`, or an empty path if it has none.
Path find_latex_main(const Path& folder);

/// Returns the other whole documents beside that main file, such as a supplement.
std::vector<Path> other_latex_documents(const Path& folder);

// These take a file's bytes.
Document read_word(std::string_view bytes, const std::string& file);
Document read_pdf(std::string_view bytes, const std::string& file);

}  // namespace kledger
