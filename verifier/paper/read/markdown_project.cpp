// Markdown with the files that it includes, and the bibliography that its front matter names.

#include <set>

#include <re2/re2.h>

#include "ledger/base/text.hpp"
#include "verifier/paper/read/formats.hpp"
#include "verifier/paper/read/html_source.hpp"
#include "verifier/paper/read/markdown_syntax.hpp"

namespace kledger {
namespace {

class MarkdownProject {
 public:
  MarkdownProject(const std::string& file, const PaperFolder& folder)
      : file_(file), folder_(folder) {}

  Document read(std::string_view text) && {
    add(text, file_);
    RenderedHtml page = render_markdown(text_, file_);
    page.origins = std::move(origins_);
    Document document = read_rendered_html(page, file_);
    if (!add_bibliographies(disguise_markdown(text).front_matter, file_, document))
      add_bibliographies(folder_.text_of("_quarto.yml", "_quarto.yml").value_or(""), "_quarto.yml",
                         document);
    document.unread = std::move(unread_);
    return document;
  }

 private:
  [[nodiscard]] std::string label_of(const Path& name) const {
    return (Path(file_).parent_path() / name).lexically_normal();
  }

  // Quarto names every file from the main one's folder. Each is read once, which ends any cycle.
  void add(std::string_view text, const std::string& file, std::size_t depth = 0) {
    static const RE2 include(
        R"( {0,3}(?:\{\{< *include +|```\{include\} *)["']?([^"'>]*[^"'>\s])["']? *(?:>\}\})?\s*)");
    require_markup_depth(depth, file_);
    require_markup_size(text_.size(), file_);
    std::size_t number = 0;
    for (const std::string_view line : split(text, '\n')) {
      const Where where{file, ++number};
      std::string name;
      if (!contains(line, "include") || !RE2::FullMatch(line, include, &name)) {
        text_.append(line) += '\n';
        origins_.push_back(where);
      } else if (!included_.insert(Path(name).lexically_normal()).second) {
        continue;
      } else if (const auto part = folder_.text_of(name, label_of(name))) {
        add(*part, label_of(name), depth + 1);
      } else {
        unread_.push_back({where, name, "there is no such file"});
      }
    }
  }

  // Adds the entries that the paper cites, and says whether `yaml` names any file.
  bool add_bibliographies(const std::string& yaml, const std::string& file, Document& document) {
    static const RE2 field(R"((?m)^bibliography:(.*(?:\n\s*- .*)*))");
    static const RE2 path(R"(([^\s\[\],"']+\.\w+))");
    re2::StringPiece names;
    if (!RE2::PartialMatch(yaml, field, &names)) return false;
    const Where where{file, line_at(yaml, names.data() - yaml.data())};
    const std::set<std::string> cited = cited_keys();
    for (std::string name; RE2::FindAndConsume(&names, path, &name);) {
      if (!included_.insert(Path(name).lexically_normal()).second) continue;
      const auto text = folder_.text_of(name, label_of(name));
      if (!text) unread_.push_back({where, name, "there is no such file", true});
      if (!text) continue;
      Document list = read_paper(*text, label_of(name));
      if (!list.is_bibliography)
        unread_.push_back({where, name, "it is neither BibTeX nor CSL-JSON"});
      for (PaperEntry& entry : list.references) {
        if (cited.contains(entry.key) || cited.contains("*"))
          document.references.push_back(std::move(entry));
      }
    }
    return true;
  }

  // An entry that has no key is kept too.
  [[nodiscard]] std::set<std::string> cited_keys() const {
    static const RE2 cited(R"(@\{?(\*|[\pL\d_]+(?:[:./+-][\pL\d_]+)*))");
    std::set<std::string> keys{""};
    re2::StringPiece rest(text_);
    for (std::string each; RE2::FindAndConsume(&rest, cited, &each);) keys.insert(each);
    return keys;
  }

  const std::string& file_;
  const PaperFolder& folder_;
  std::string text_;
  std::vector<Where> origins_;
  std::vector<Unread> unread_;
  std::set<Path> included_;
};

}  // namespace

Document read_markdown_project(std::string_view text, const std::string& file,
                               const PaperFolder& folder) {
  if (!contains(text, "include") && !contains(text, "@")) return read_markdown(text, file);
  return MarkdownProject(file, folder).read(text);
}

}  // namespace kledger
