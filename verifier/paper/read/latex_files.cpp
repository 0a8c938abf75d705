#include "verifier/paper/read/latex_files.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include <re2/re2.h>

#include "ledger/base/text.hpp"
#include "verifier/paper/read/project.hpp"
#include "verifier/paper/read/readers.hpp"
#include "verifier/paper/read/scan.hpp"

namespace kledger {
namespace {

// Lower is likelier: a whole document with a usual name, then one with a bibliography, then the
// longest. A figure or a part that can be compiled alone comes last.
using LatexMainRank = std::tuple<bool, bool, bool, std::ptrdiff_t, Path>;

std::optional<LatexMainRank> latex_main_rank(const Path& path, const PaperFolder& folder) {
  static const RE2 begins(R"((?m)^[^%\n]*\\(?:documentclass|documentstyle|begin\s*\{document\}))");
  static const RE2 part(
      R"((?m)^[^%\n]*\\documentclass\s*(?:\[[^\]]*\])?\s*\{(?:subfiles|standalone)\})");
  static const RE2 body(R"((?m)^[^%\n]*\\begin\s*\{document\})");
  static const RE2 bibliography(
      R"((?m)^[^%\n]*\\(?:bibliography\s*\{|addbibresource|printbibliography|bibitem))");
  const auto text = folder.bytes_of(path);
  // RE2 matches only well-formed UTF-8, but these lines are ASCII in any code page.
  if (!text || !RE2::PartialMatch(*text, begins)) return std::nullopt;
  return LatexMainRank{RE2::PartialMatch(*text, part) || !RE2::PartialMatch(*text, body),
                       !is_listed(to_lower(path.stem().string()), "main paper ms manuscript"),
                       !RE2::PartialMatch(*text, bibliography), -std::ssize(*text), path};
}

}  // namespace

void LatexFiles::add(LatexFile file) {
  const Path path = file.path.lexically_normal();
  files_.emplace(path, std::move(file));
}

const LatexFile* LatexFiles::find(const Path& path) {
  const Path normal = path.lexically_normal();
  if (const auto found = files_.find(normal); found != files_.end()) return &found->second;
  const std::string name = (main_.parent_path() / normal).lexically_normal();
  auto text = folder_.text_of(normal, name);
  if (!text) return nullptr;
  LatexFile file{normal, name, std::move(*text)};
  return &files_.emplace(normal, std::move(file)).first->second;
}

bool comes_with_tex(std::string_view name) {
  static const RE2 pattern(
      R"((?:glyphtounicode.*|epsf|psfig|xy|xypic|pdfcolor|pdf-trans|insbox|binhex|random|ushyphex|)"
      R"(amssym|mssymb|pictex|.*\.code)(?:\.tex)?|.*\.(?:sty|def|cfg|clo|ldf|fd)|)"
      R"((?:IEEEabrv|IEEEfull|biblatex-examples|xampl)(?:\.bib)?)");
  return RE2::FullMatch(name, pattern);
}

std::vector<Path> latex_documents_among(const std::vector<Path>& files, const PaperFolder& folder) {
  std::set<LatexMainRank> ranked;
  for (const Path& file : files) {
    if (file.extension() != ".tex") continue;
    if (const auto rank = latex_main_rank(file, folder)) ranked.insert(*rank);
  }
  std::vector<Path> documents;
  for (const LatexMainRank& rank : ranked) {
    const bool is_part = std::get<0>(rank);
    if (documents.empty() || !is_part) documents.push_back(std::get<Path>(rank));
  }
  return documents;
}

}  // namespace kledger
