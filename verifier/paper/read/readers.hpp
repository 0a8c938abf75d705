#pragma once

// One reader for each format. Each takes time in proportion to its input, and names `file` in the
// places that it gives. A part that is missing is listed as unread. A file that cannot be read at
// all throws `UNREADABLE`, which is never a refusal.

#include <string>
#include <string_view>

#include "ledger/system/files.hpp"
#include "verifier/paper/read/document.hpp"
#include "verifier/paper/read/project.hpp"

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
Document read_latex(std::string_view text, const std::string& file, const PaperFolder& folder);

/// Likewise, for Quarto's includes and the bibliography of the front matter.
Document read_markdown_project(std::string_view text, const std::string& file,
                               const PaperFolder& folder);

/// Returns the likeliest main file among `files`, and then the other whole documents.
std::vector<Path> latex_documents_among(const std::vector<Path>& files, const PaperFolder& folder);

// These take a file's bytes.
Document read_word(std::string_view bytes, const std::string& file);
Document read_pdf(std::string_view bytes, const std::string& file);

}  // namespace kledger
