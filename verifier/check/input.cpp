#include "verifier/check/input.hpp"

#include <set>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/log/tlog_proof.hpp"
#include "ledger/store/location.hpp"
#include "ledger/system/sandbox.hpp"
#include "ledger/system/text_file.hpp"
#include "verifier/check/documents.hpp"
#include "verifier/client/proof_file.hpp"
#include "verifier/paper/read/formats.hpp"
#include "verifier/verdict/board_entry.hpp"
#include "verifier/verdict/ref.hpp"

namespace kledger {
namespace {

constexpr std::size_t most_archive_bytes = 128 * limits::mib;

// A file's name may have spaces. To take a mistyped one for text would pass what was never read.
bool names_a_file(const std::string& word, bool is_alone) {
  if (contains(word, "://") || contains(word, "\n")) return false;
  const std::string extension = Path(word).extension();
  const bool has_extension =
      extension.size() > 1 && extension.size() <= 11 && is_lower(extension[1]);
  if (words(word).size() <= 1) return has_extension;
  const bool may_be_claim = word.find_first_of("[\\@") != std::string::npos;
  return (has_extension || (!is_alone && !may_be_claim)) &&
         !has_anything_to_check({.content = word});
}

// A site or a clone has a front page or a README of its own, which is no paper unless it cites.
bool is_hosts_document(const Path& file) {
  const std::string stem = to_lower(file.stem().string());
  if (stem == "index" || stem == "404" || stem == "kledger") return file.extension() == ".html";
  return stem == "readme" && !has_anything_to_check(Input::of_path(file));
}

std::vector<Path> papers_of(const FoundPapers& found, const Path& folder) {
  std::vector<Path> papers = found.papers;
  if (is_plain_copy(folder) || is_present(LedgerFolder{folder}.repository()))
    std::erase_if(papers, is_hosts_document);
  return papers;
}

Input read_file_of(const Path& file, const Path& project) {
  Input input{.file = input_label(file)};
  if (file != "-") {
    const Path main = absolute(file).parent_path();
    input.folder = {main, project.empty() ? main : project};
  }
  ByteSource source = [raw = open_input(file)](std::string& out) {
    try {
      return raw(out);
    } catch (const Error& error) {
      throw as_uncheckable(error);
    }
  };
  std::string bytes;
  if (kind_of_text(read_first_line(bytes, source, input.file)) == FileKind::proofs)
    return {.content = std::move(bytes),
            .file = input.file,
            .kind = FileKind::proofs,
            .unread = source};
  read_rest(source, bytes, input.file);
  return Input::of_bytes(std::move(bytes), input.file, input.folder);
}

// Reads the one paper among those of a folder or an archive, which is called `whole`.
Input read_only_paper(const FoundPapers& found, const std::string& whole,
                      const std::function<Input(const Path&)>& read) {
  const std::vector<Path>& papers = found.papers;
  if (papers.empty())
    throw uncheckable(code::unreadable, "{} holds no paper in a format that kledger reads", whole);
  if (papers.size() > 1) {
    throw uncheckable(code::unreadable, "{} holds {}, such as {} and {}; name the files to read",
                      whole, counted(papers.size(), "document"),
                      excerpt(papers[0].filename().string()),
                      excerpt(papers[1].filename().string()));
  }
  Input input = read(papers.front());
  for (const Path& other : found.others)
    input.warnings.push_back(other.string() +
                             " is another document, and is checked only if you name it");
  return input;
}

Input read_archive(std::string_view bytes, const std::string& label) {
  const auto is_no_picture = [](std::string_view path) { return !is_named_as_picture(path); };
  const auto archive = std::make_shared<const Archive>(
      unpack_archive(bytes, label, most_archive_bytes, is_no_picture));
  return read_only_paper(FoundPapers::in(archive), label, [&](const Path& paper) {
    return Input::of_bytes(archive->at(paper), printable(paper.string()),
                           {.main = paper.parent_path(), .archive = archive});
  });
}

}  // namespace

Input Input::of_word(const std::string& word, bool is_alone) {
  if (BoardEntry::read(word) && !is_present(word)) return {Form::name, word};
  if (word != "-" && !is_present(word) && !names_a_file(word, is_alone)) {
    const bool is_name = words(word).size() <= 1 && (Ref::read(word) || !contains(word, "://"));
    return {is_name ? Form::name : Form::content, word};
  }
  if (holds_ledger(word) && papers_of(FoundPapers::in(Path(word)), word).empty())
    return {Form::ledger, word, word};
  return of_path(word);
}

Input Input::of_path(const std::string& path) try {
  if (std::filesystem::is_directory(path)) {
    FoundPapers found = FoundPapers::in(Path(path));
    found.papers = papers_of(found, path);
    return read_only_paper(found, path,
                           [&](const Path& paper) { return read_file_of(paper, path); });
  }
  // A stranger's archive may hold a link by the paper's own name. /dev/stdin is the user's.
  if (const Path file = path; is_symlink(file) && is_regular_file(file) &&
                              !is_within(absolute(file), "/dev") &&
                              !is_within(absolute(file), "/proc"))
    require_inside(file, absolute(file).parent_path());
  return read_file_of(path, {});
} catch (const Error& error) {
  throw as_uncheckable(error);
}

Input Input::of_bytes(std::string bytes, const std::string& file, PaperFolder folder) {
  const bool is_project = is_archive(bytes) && !folder.archive &&
                          !to_lower(file).ends_with(".docx") &&
                          !(is_binary_paper(bytes) && contains(bytes, "word/document"));
  if (is_project) return read_archive(bytes, file);
  if (is_binary_paper(bytes)) return {.content = std::move(bytes), .file = file};
  folder.charset = declared_charset(bytes);
  Input input{.content = folder.decode(std::move(bytes), file), .file = file, .folder = folder};
  input.kind = kind_of_text(input.content);
  return input;
}

std::vector<Checkpoint> read_checkpoints(const std::string& name) {
  Input input = Input::of_path(name);
  if (is_binary_paper(input.content))
    throw bad_usage("{} holds no checkpoint, proof or receipt", name);
  std::set<std::string> notes;
  if (input.unread || trim(input.content).starts_with('{')) {
    read_proofs(std::move(input.content), input.unread, input.file, [&](const Json& json) {
      notes.insert(json["checkpoint"].text_or(json["proof"].text()));
    });
  } else {
    notes.insert(input.content);
  }
  std::vector<Checkpoint> checkpoints;
  for (std::string note : notes) {
    try {
      if (note.starts_with(TlogProof::header)) note = TlogProof::parse(note).checkpoint;
      checkpoints.push_back(Checkpoint::parse(tidy_lines(note)));
    } catch (const Error& error) {
      throw bad_usage("{}: {}", name, error.what());
    }
  }
  std::ranges::sort(checkpoints, {}, &Checkpoint::size);
  return checkpoints;
}

}  // namespace kledger
