#pragma once

#include <string>

#include "verifier/paper/read/readers.hpp"

namespace kledger {

/// Whether `bytes` are a PDF or a Word file, and so are not to be decoded as text.
bool is_binary_paper(std::string_view bytes);

/// Reads a paper by the format that its name gives, or else that its content has. `content` is a
/// binary paper's bytes, or UTF-8. LaTeX follows its inputs from `folder`, unless that is empty.
Document read_paper(std::string_view content, const std::string& file, const Path& folder = {});

/// Returns the files at the top of `folder` that may be its paper, in order: the main LaTeX file,
/// or else each document. A README counts only where there is no other.
std::vector<Path> papers_in(const Path& folder);

}  // namespace kledger
