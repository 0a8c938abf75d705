#include "verifier/paper/read/project.hpp"

#include <re2/re2.h>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/system/sandbox.hpp"
#include "ledger/system/text_file.hpp"
#include "verifier/paper/read/formats.hpp"
#include "verifier/paper/read/readers.hpp"

namespace kledger {
namespace {

namespace fs = std::filesystem;

bool is_inside(const Path& file, const Path& project) {
  std::error_code error;
  const Path real = fs::weakly_canonical(absolute(file), error);
  return error == std::errc::filename_too_long || (!error && is_within(real, canonical(project)));
}

// Lists what lies `depth` folders below `project`, but for dotfiles and links that lead out of it.
std::vector<Path> files_at(const Path& project, int depth) {
  std::vector<Path> files;
  for (fs::recursive_directory_iterator
           next(project, fs::directory_options::skip_permission_denied),
       end;
       next != end; ++next) {
    const bool is_dotfile = next->path().filename().string().starts_with('.');
    if (is_dotfile || next.depth() == depth) next.disable_recursion_pending();
    if (!is_dotfile && next.depth() == depth && (!next->is_symlink() || is_inside(*next, project)))
      files.push_back(*next);
  }
  std::ranges::sort(files);
  return files;
}

FoundPapers find_papers(const std::function<std::vector<Path>(int depth)>& list,
                        const PaperFolder& folder) {
  constexpr int deepest_main_file = 2;
  const std::vector<Path> top = list(0);
  std::vector<Path> latex = latex_documents_among(top, folder);
  std::vector<Path> documents;
  std::vector<Path> readmes;
  for (const Path& file : top) {
    if (is_named_as_document(file))
      (to_lower(file.stem().string()) == "readme" ? readmes : documents).push_back(file);
  }
  if (latex.empty() && !documents.empty()) return {documents, {}};
  for (int depth = 1; latex.empty() && depth <= deepest_main_file; ++depth)
    latex = latex_documents_among(list(depth), folder);
  if (latex.empty()) return {readmes, {}};
  return {{latex.front()}, {latex.begin() + 1, latex.end()}};
}

}  // namespace

void require_inside(const Path& file, const Path& project) {
  if (is_inside(file, project)) return;
  throw uncheckable(code::outside_project,
                    "{} is outside the paper's folder, {}, and so is not read; if the project "
                    "spans folders, name their common parent",
                    printable(file.lexically_normal().string()), printable(project.string()));
}

std::optional<std::string> PaperFolder::bytes_of(const Path& file) const {
  const Path path = (main / file).lexically_normal();
  if (find) return find(path);
  if (archive) return archive->contains(path) ? std::optional(archive->at(path)) : std::nullopt;
  if (main.empty()) return std::nullopt;
  require_inside(path, project);
  std::error_code ignored;
  if (!is_regular_file(path, ignored)) return std::nullopt;
  std::string bytes;
  read_rest(open_raw_input(path), bytes, path);
  return bytes;
}

std::optional<std::string> PaperFolder::text_of(const Path& file, const std::string& label) const
    try {
  auto bytes = bytes_of(file);
  return bytes ? std::optional(decode(std::move(*bytes), label)) : std::nullopt;
} catch (const Error& error) {
  if (error.code() == code::outside_project) throw;
  throw uncheckable(code::unreadable, "{}", error.what());
}

std::string PaperFolder::decode(std::string bytes, const std::string& label) const {
  if (!charset.empty() && !has_utf16_mark(bytes) && find_invalid_utf8(bytes))
    bytes = from_charset(std::move(bytes), charset, label);
  return unwrap_pasted(decode_text(std::move(bytes), label));
}

std::string declared_charset(std::string_view bytes) {
  static const RE2 declaration(
      R"((?im)<meta\s[^>]*charset\s*=\s*["']?([\w-]+)|^[^%\n]*\\usepackage\[(\w+)\]\{inputenc\})",
      RE2::Latin1);
  std::string html;
  std::string tex;
  RE2::PartialMatch(bytes, declaration, &html, &tex);
  // These two are LaTeX's own names.
  const std::string name = tex == "ansinew"    ? "cp1252"
                           : tex == "applemac" ? "macintosh"
                                               : to_lower(html + tex);
  return name.starts_with("utf") ? "" : name;
}

FoundPapers FoundPapers::in(const Path& project) {
  return find_papers([&](int depth) { return files_at(project, depth); },
                     {fs::current_path(), project});
}

FoundPapers FoundPapers::in(const std::shared_ptr<const Archive>& archive) {
  const auto depth_of = [](const std::string& path) { return std::ranges::count(path, '/'); };
  std::ptrdiff_t top = PTRDIFF_MAX;
  for (const auto& [path, bytes] : *archive) top = std::min(top, depth_of(path));
  const auto members_at = [&](int depth) {
    std::vector<Path> files;
    for (const auto& [path, bytes] : *archive) {
      if (depth_of(path) - top == depth && !contains('/' + path, "/.")) files.emplace_back(path);
    }
    return files;
  };
  return find_papers(members_at, {.archive = archive});
}

}  // namespace kledger
