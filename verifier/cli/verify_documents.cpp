// `kledger verify` of papers, pasted pages and manifests.

#include "ledger/base/text.hpp"
#include "ledger/intake/intake.hpp"
#include "ledger/intake/text_file.hpp"
#include "verifier/cli/print_record.hpp"
#include "verifier/cli/print_rows.hpp"
#include "verifier/cli/verify.hpp"
#include "verifier/paper/read/formats.hpp"
#include "verifier/pasted/rows.hpp"
#include "verifier/verdict/to_json.hpp"

namespace kledger {
namespace {

bool lacks_manifests_fate(const Checked& row) {
  const Present* record = row.record();
  return record != nullptr && record->run && !record->run->ended_manifests;
}

class DocumentReport {
 public:
  DocumentReport(Session& session, ProofSource& source) : session_(session), source_(source) {}

  void add(const PaperInput& input) {
    const bool is_text = !is_binary_paper(input.content);
    const auto manifests =
        is_text ? find_manifests(input.content) : std::vector<std::string_view>();
    if (manifests.empty()) {
      documents_.push_back(read_paper(input.content, input.file, input.folder));
      if (is_text && contains(input.content, manifest_api_version))
        remark(
            fmt::format("warning: {} has a manifest outside a Markdown code fence, whose digest "
                        "was not recomputed",
                        input.file));
      return;
    }
    const Pasted pasted =
        check_pasted(input.content, input.file,
                     [this](const Ref& ref, Extras wished) { return ask(ref, wished); });
    print_warnings(pasted.warnings);
    about_one_manifest_ = pasted.about_one_record && manifest_rows_.empty();
    for (const PastedRecord& record : pasted.records) {
      manifest_rows_.push_back(row_for(record, input.file));
      has_doubts_ |= !record.doubtful.empty();
      PlainJson& json = manifests_.emplace_back(manifest_rows_.back());
      json.update({{"checked", record.checked},
                   {"unchecked", record.unchecked},
                   {"doubtful", record.doubtful}});
    }
    documents_.push_back(read_markdown(prose_around(input.content, manifests), input.file));
  }

  int finish() {
    std::vector<Checked> citations = check_citations();
    if (const auto missing = missing_bibliography(documents_))
      remark(fmt::format("warning: {}: {}", missing->where.str(), missing->detail));
    // A page shows the start of a key and of a digest, which are checked as parts of the page.
    if (!manifest_rows_.empty())
      std::erase_if(citations,
                    [](const Checked& row) { return row.status == CitationStatus::ignored; });
    std::vector<Checked> rows = manifest_rows_;
    rows.insert(rows.end(), citations.begin(), citations.end());
    const bool strict = session_.arguments.has("--strict");
    const PaperSummary summary = PaperSummary::of(rows);
    int exit_code = worst_exit_code(rows);
    if (strict && (has_doubts_ || summary.doubtful > 0)) exit_code = 1;
    if (summary.references == 0) {
      remark("kledger: found no KernelIndex citation, so nothing was checked [NO_CITATION]");
      exit_code = 1;
    }
    if (!session_.wants_json()) {
      session_.arguments.text("--format") == "github" ? print_annotations(rows, strict)
                                                      : print_rows(rows);
      if (std::ranges::any_of(rows, lacks_manifests_fate))
        say("Not checked: corrections of the manifests that the runs name. That takes a ledger.");
      if (source_.oldest_as_of()) session_.print_as_of(*source_.oldest_as_of());
      return conclude(session_, source_, {}, exit_code);
    }
    const bool about_one = manifest_rows_.empty() ? rows.size() == 1 : about_one_manifest_;
    PlainJson json =
        about_one && rows.front().verdict ? PlainJson(*rows.front().verdict) : PlainJson::object();
    json.update({{"ok", exit_code == 0},
                 {"asOf", source_.oldest_as_of()},
                 {"citations", citations},
                 {"summary", PaperSummary::of(citations)}});
    set_if_given(json, "manifests", manifests_);
    return conclude(session_, source_, json, exit_code);
  }

 private:
  Answer ask(const Ref& ref, Extras wished) {
    Answer answer = source_.ask(ref, extras_in(session_.arguments), wished);
    if (auto* verdict = std::get_if<RecordVerdict>(&answer))
      *verdict = source_.with_doubts(std::move(*verdict));
    return answer;
  }

  std::vector<Checked> check_citations() {
    ProgressBar progress;
    std::size_t asked = 0;
    return check_paper(documents_, [&](const Ref& ref, Extras wished) {
      progress.show("Checking records:", ++asked);
      return ask(ref, wished);
    });
  }

  Session& session_;
  ProofSource& source_;
  std::vector<Document> documents_;
  std::vector<Checked> manifest_rows_;
  PlainJson manifests_;
  bool about_one_manifest_ = false;
  bool has_doubts_ = false;
};

Path only_paper_in(const std::string& folder) {
  const std::vector<Path> papers = papers_in(folder);
  if (papers.size() == 1) return papers.front();
  if (papers.empty()) throw uncheckable(code::unreadable, "{} holds no paper", folder);
  throw uncheckable(code::unreadable, "{} holds {}, such as {} and {}; name the files to read",
                    folder, counted(papers.size(), "document"),
                    excerpt(papers[0].filename().string()), excerpt(papers[1].filename().string()));
}

Error as_unreadable(const Error& error) {
  return {Failure::uncheckable, error.code(), error.what()};
}

PaperInput open_paper_input(const std::string& path) {
  const Path file = std::filesystem::is_directory(path) ? only_paper_in(path) : Path(path);
  return {"", input_label(file), file == "-" ? Path() : absolute(file).parent_path(),
          [source = open_input(file)](std::string& out) {
            try {
              return source(out);
            } catch (const Error& error) {
              throw as_unreadable(error);
            }
          }};
}

PaperInput read_to_end(PaperInput input) {
  read_rest(std::exchange(input.unread, {}), input.content, input.file);
  if (!is_binary_paper(input.content))
    input.content = decode_text(std::move(input.content), input.file);
  return input;
}

}  // namespace

PaperInput read_paper_input(const std::string& path) try {
  return read_to_end(open_paper_input(path));
} catch (const Error& error) {
  throw as_unreadable(error);
}

PaperInput read_paper_or_first_proof(const std::string& path) try {
  PaperInput input = open_paper_input(path);
  std::string_view line = read_first_line(input.content, input.unread, input.file);
  consume(line, "\ufeff");
  if (line.starts_with(R"({"checkpoint":)") && contains(line, R"("format":"kledger-proof/)"))
    return input;
  return read_to_end(std::move(input));
} catch (const Error& error) {
  throw as_unreadable(error);
}

bool has_anything_to_check(const PaperInput& input) {
  if (!is_binary_paper(input.content) && !find_manifests(input.content).empty()) return true;
  const Document document = read_paper(input.content, input.file, input.folder);
  return !resolve_citations({&document, 1}).citations.empty();
}

int verify_documents(Session& session, ProofSource& source, std::span<const PaperInput> inputs) {
  DocumentReport report(session, source);
  for (const PaperInput& input : inputs) report.add(input);
  return report.finish();
}

}  // namespace kledger
