// A paper as a whole: its preamble, the files that it reads, and its bibliography.

#include <algorithm>

#include <re2/re2.h>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "verifier/paper/read/latex_reader.hpp"
#include "verifier/paper/read/readers.hpp"

namespace kledger {
namespace {

constexpr std::size_t most_latex_bytes = 16 * limits::mib;

constexpr std::string_view verbatim_bib_fields = "url doi eprint";
constexpr std::string_view unprinted_bib_fields = "abstract keywords file crossref";

}  // namespace

Document read_latex(std::string_view text, const std::string& file, const PaperFolder& folder) {
  LatexReader reader(file, folder);
  return is_biblatex_bbl(text) ? reader.read_bibliography(parse_biblatex_bbl(text))
                               : reader.read_paper(text);
}

Document read_bibtex(std::string_view text, const std::string& file) {
  Document document = LatexReader(file, {}).read_bibliography(parse_bibtex(text, file));
  document.is_bibliography = true;
  return document;
}

Document LatexReader::read_paper(std::string_view text) {
  const TexToken start{.file = input_.add_file(file_), .line = 1};
  count_source(text.size(), file_);
  read_alone(text, start, TexPercent::comment);
  end_bibitem();
  read_bibliographies();
  return std::move(document_);
}

Document LatexReader::read_bibliography(const BibFile& bibliography) {
  cited_.insert("*");
  add_references(bibliography, file_);
  for (const BibField& paragraph : bibliography.loose_text) {
    Text& text = document_.paragraphs.emplace_back();
    text.move_to({file_, paragraph.line});
    text.append(paragraph.value);
  }
  return std::move(document_);
}

// Reads `text` with the macros so far, but with nothing else that came before it.
void LatexReader::read_alone(std::string_view text, const TexToken& start, TexPercent percent) {
  input_.close_all();
  input_.open(text, start.file, start.line, percent);
  finished_ = false;
  read_to_end();
  close_groups_to(0);
}

void LatexReader::document_class(const TexToken& /*token*/) {
  input_.optional_argument();
  input_.argument();
  end_paragraph();
  preamble_start_ = open_documents_ == 0 ? 0 : document_.paragraphs.size();
}

// What the preamble seemed to print is dropped, unless it cites, as an abstract there may.
void LatexReader::begin_document() {
  end_paragraph();
  auto& paragraphs = document_.paragraphs;
  const std::size_t start = preamble_start_.value_or(open_documents_ == 0 ? 0 : paragraphs.size());
  input_.spend(paragraphs.size() - start);
  paragraphs.erase(std::remove_if(paragraphs.begin() + start, paragraphs.end(),
                                  [](const Text& text) { return text.marks().empty(); }),
                   paragraphs.end());
  preamble_start_.reset();
  ++open_documents_;
}

void LatexReader::end_document() {
  if (open_documents_ <= 1) {
    finished_ = true;
    return;
  }
  --open_documents_;
  end_paragraph();
  input_.close_file();
}

void LatexReader::end_input(const TexToken& /*token*/) {
  input_.close_file();
}

// TeX's own `\input` takes a name without braces.
std::string LatexReader::file_name_argument() {
  input_.skip_spaces();
  std::string name;
  if (input_.peek().kind == TexToken::Kind::character) {
    while (input_.peek().kind == TexToken::Kind::character) name += input_.next().text;
  } else {
    name = macros_.spelled_argument();
  }
  std::erase(name, '"');
  return replace_all(name, "\\jobname", files_.job_name());
}

void LatexReader::input(const TexToken& token) {
  const Path current = import_folders_[token.file];
  Path folder = current;
  input_.accept("*");
  if (!is_listed(token.text, "input input@optional subfile"))
    folder = (token.text.starts_with("sub") ? current : Path()) / file_name_argument();
  const std::string name = file_name_argument();
  for (const Path& path :
       {folder / (name + ".tex"), folder / name, Path(name + ".tex"), Path(name)}) {
    const LatexFile* file = files_.find(path);
    if (file == nullptr) continue;
    // A subfile names its neighbours from its own folder.
    return open_file(*file, token.text == "subfile" ? file->path.parent_path() : folder);
  }
  if (token.text != "input@optional" && !comes_with_tex(name))
    document_.unread.push_back({input_.where(token), folder / name, "there is no such file"});
}

void LatexReader::open_file(const LatexFile& file, Path imported_from) {
  // A file that reads itself has a guard that we did not understand.
  if (file.first_line == 1 && input_.is_open(file.name)) return;
  count_source(file.text.size(), file.name);
  if (is_biblatex_bbl(file.text)) return;
  const std::uint16_t number = input_.add_file(file.name);
  import_folders_[number] = std::move(imported_from);
  input_.open(file.text, number, file.first_line);
}

void LatexReader::count_source(std::size_t bytes, const std::string& file) {
  source_bytes_ += bytes;
  if (source_bytes_ > most_latex_bytes) {
    throw uncheckable(code::unreadable, "{}: the paper has more than {} MiB of LaTeX",
                      printable(file), most_latex_bytes / limits::mib);
  }
}

void LatexReader::use_package(const TexToken& /*token*/) {
  input_.optional_argument();
  const std::string names = macros_.spelled_argument();
  input_.optional_argument();
  for (const std::string_view name : split(names, ',')) {
    const LatexFile* package = nullptr;
    try {
      package = files_.find(std::string(trim(name)) + ".sty");
    } catch (const Error&) {
      continue;  // Old styles are often in Latin-1, and hold none of the paper's text.
    }
    if (package == nullptr) continue;
    count_source(package->text.size(), package->name);
    macros_.read_package(package->text, input_.add_file(package->name));
  }
}

void LatexReader::add_file_contents(const TexToken& token) {
  static const RE2 header(R"((?:\[[^\]\n]*\])?\s*\{([^}\n]*)\}[^\n]*\n)");
  re2::StringPiece text(token.text);
  std::string name;
  if (!RE2::Consume(&text, header, &name)) return;
  const Where place = input_.where(token);
  files_.add({replace_all(name, "\\jobname", files_.job_name()), place.file,
              std::string(text.data(), text.size()),
              place.line + std::count(token.text.data(), text.data(), '\n')});
}

void LatexReader::bibliography(const TexToken& token) {
  end_paragraph();
  document_.in_references = false;
  input_.optional_argument();
  if (token.text == "printbibliography") return;
  const std::string names = file_name_argument();
  for (const std::string_view part : split(names, ',')) {
    const std::string name(trim(part));
    if (!name.empty())
      bibliographies_.emplace(name.ends_with(".bib") ? name : name + ".bib", token);
  }
}

// This comes last, when it is known what the paper cites.
void LatexReader::read_bibliographies() {
  std::optional<std::pair<std::string, TexToken>> missing;
  std::set<const LatexFile*> done;
  for (const auto& [name, place] : std::exchange(bibliographies_, {})) {
    const LatexFile* file = files_.find(name);
    if (file == nullptr) file = files_.find(import_folders_[place.file] / name);
    if (file == nullptr && !comes_with_tex(name)) missing = {name, place};
    if (file != nullptr && done.insert(file).second)
      add_references(parse_bibtex(file->text, file->name, file->first_line), file->name);
  }
  if (!missing) return;
  const LatexFile* bbl = files_.find(files_.job_name() + ".bbl");
  if (bbl == nullptr) {
    return document_.unread.push_back(
        {input_.where(missing->second), missing->first,
         fmt::format("there is no such file, nor {}.bbl", files_.job_name()), true});
  }
  // It holds the whole list as it was printed.
  cited_.insert("*");
  if (is_biblatex_bbl(bbl->text)) return add_references(parse_biblatex_bbl(bbl->text), bbl->name);
  count_source(bbl->text.size(), bbl->name);
  read_alone(bbl->text, {.file = input_.add_file(bbl->name), .line = 1}, TexPercent::comment);
  end_bibitem();
  std::set<std::string> keys;
  std::erase_if(document_.references, [&](const PaperEntry& entry) {
    return !entry.key.empty() && !keys.insert(entry.key).second;
  });
}

void LatexReader::add_references(const BibFile& bibliography, const std::string& file) {
  const std::uint16_t number = input_.add_file(file);
  for (const BibField& preamble : bibliography.preambles) convert_field(preamble, number);
  // BibTeX matches keys in any case.
  std::map<std::string, std::string> spellings;
  for (const std::string& key : cited_) spellings.emplace(to_lower(key), key);
  for (const BibEntry& entry : bibliography.entries) {
    if (cited_.contains(entry.key)) spellings.erase(to_lower(entry.key));
  }
  std::set<std::string> earlier;
  for (const PaperEntry& entry : document_.references) earlier.insert(entry.key);
  input_.spend(cited_.size() + earlier.size());

  for (const BibEntry& entry : bibliography.entries) {
    const auto spelling = spellings.find(to_lower(entry.key));
    const std::string& key = spelling == spellings.end() ? entry.key : spelling->second;
    if ((!cited_.contains(key) && !cited_.contains("*")) || earlier.contains(key)) continue;
    document_.references.push_back(convert_entry(entry, number));
    document_.references.back().key = key;
  }
}

PaperEntry LatexReader::convert_entry(const BibEntry& entry, std::uint16_t file) {
  PaperEntry result;
  TexWriter sentences;
  for (const BibField& field : entry.fields) {
    if (is_listed(field.name, unprinted_bib_fields)) continue;
    const Text value = convert_field(field, file);
    if (value.empty()) continue;
    sentences.write(value);
    sentences.write(". ", value.where(value.size()));
    if (field.name == "title") result.title = replace_all(value.str(), "\n", " ");
    if (field.name == "author") result.author = replace_all(value.str(), "\n", " ");
  }
  result.text = sentences.take();
  return result;
}

Text LatexReader::convert_field(const BibField& field, std::uint16_t file) {
  const TexToken place{.file = file, .line = static_cast<std::uint32_t>(field.line)};
  writers_.emplace_back();
  if (is_listed(field.name, verbatim_bib_fields) && !contains(field.value, "\\url")) {
    // Styles that do not use `\url` need these escaped.
    static const RE2 escape(R"(\\([_%&#~]))");
    std::string address(trim(field.value));
    RE2::GlobalReplace(&address, escape, R"(\1)");
    write(address, place);
  } else {
    try {
      read_alone(input_.keep(field.value), place, TexPercent::character);
    } catch (const Error&) {
      // One field of broken TeX must not make the other entries unreadable.
      close_groups_to(0);
      writers_.back().take();
      write(field.value, place);
    }
  }
  Text text = writers_.back().take();
  writers_.pop_back();
  return text;
}

}  // namespace kledger
