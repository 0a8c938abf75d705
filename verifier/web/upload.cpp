#include "verifier/web/upload.hpp"

#include <set>

#include "ledger/base/text.hpp"
#include "ledger/json/parse.hpp"
#include "ledger/json/plain.hpp"
#include "ledger/system/log.hpp"
#include "ledger/system/sandbox.hpp"
#include "verifier/api/prover.hpp"
#include "verifier/api/queries.hpp"
#include "verifier/api/record_lists.hpp"
#include "verifier/http/exchange.hpp"
#include "verifier/verdict/to_json.hpp"
#include "verifier/web/upload_checker.hpp"

namespace kledger {
namespace {

constexpr std::size_t most_uploaded_files = 200;
constexpr std::size_t result_bytes = 4 * limits::mib;
constexpr std::size_t proof_bytes = 16 * limits::mib;
constexpr std::size_t most_notes_proven = 2000;
constexpr std::chrono::seconds checking_time(20);
#ifdef __SANITIZE_ADDRESS__
constexpr const char* memory_limit = "--data=unlimited";
#else
constexpr const char* memory_limit = "--data=536870912";
#endif

std::string_view between(std::string_view text, std::string_view opening,
                         std::string_view closing) {
  const std::size_t at = text.find(opening);
  if (at == std::string_view::npos) return "";
  text.remove_prefix(at + opening.size());
  return text.substr(0, text.find(closing));
}

// RFC 7578.
Upload in_multipart(std::string_view body, std::string_view boundary) {
  const std::string delimiter = fmt::format("\r\n--{}", boundary);
  Upload upload;
  for (std::size_t end = 0; !body.empty();
       body.remove_prefix(std::min(end + delimiter.size(), body.size()))) {
    end = std::min(body.find(delimiter), body.size());
    const std::string_view part = body.substr(0, end);
    const std::string_view headers = part.substr(0, part.find("\r\n\r\n"));
    const std::string_view content = part.substr(std::min(headers.size() + 4, part.size()));
    const std::string_view field = between(headers, " name=\"", "\"");
    const std::string name =
        printable(first_characters(between(headers, "filename=\"", "\""), 200));
    // Where no file was chosen, a browser sends one with no name and no content. One file too many
    // is enough for a refusal.
    if (field == "file" && (!name.empty() || !content.empty()) &&
        upload.files.size() <= most_uploaded_files)
      upload.files.push_back({name.empty() ? "file" : name, std::string(content)});
    if (field == "text") upload.text.append(upload.text.empty() ? "" : "\n\n").append(content);
  }
  return upload;
}

std::string boundary_of(const Request& request) {
  return replace_all(between(request.header("content-type"), "boundary=", ";"), "\"", "");
}

void require_fit(const Upload& upload) {
  if (upload.files.size() > most_uploaded_files)
    throw refused(code::too_large, "the server takes up to {} files; send them as one zip",
                  most_uploaded_files);
  std::size_t bytes = upload.text.size();
  std::set<std::string_view> names;
  for (const auto& [name, content] : upload.files) {
    bytes += content.size();
    if (!names.insert(name).second)
      throw bad_usage("two files are called {}; send them as one zip, which keeps their folders",
                      excerpt(name));
  }
  if (bytes > upload_bytes) throw upload_too_large();
}

// A program may ask about nothing, and gets `ok: false`. A person has forgotten something.
void require_content(const Upload& upload) {
  const auto is_empty = [](const Upload::File& file) { return file.content.empty(); };
  if (!trim(upload.text).empty() || !std::ranges::all_of(upload.files, is_empty)) return;
  if (upload.files.empty())
    throw bad_usage("there is nothing to check; paste text or choose a file");
  throw bad_usage("the file {} is empty", excerpt(upload.files.front().name));
}

// Lays an upload out as upload_checker.hpp says.
std::string checkers_input(const Upload& upload, UploadChecker::Wanted wanted) {
  PlainJson files = PlainJson::array();
  std::string bytes;
  const auto add = [&](const std::string& name, const std::string& content) {
    files.push_back({{"name", name}, {"bytes", content.size()}});
    bytes += content;
  };
  for (const auto& [name, content] : upload.files) add(name, content);
  if (upload.files.empty() || !trim(upload.text).empty()) add("", upload.text);
  return dump({{"files", files}, {"asPage", wanted == UploadChecker::Wanted::page_model}}) + '\n' +
         bytes;
}

// Answers one line of the checker, which may have been taken over, and so gets only what is public.
std::string answer_checker(const Snapshot& log, const SearchIndex& search, const Prover& prover,
                           std::string_view line) {
  const Json asked = parse_json(line);
  if (asked.has("list")) {
    Request request;
    for (const auto& [name, value] : asked["list"].members())
      request.parameters[name] = value.text();
    return dump({{"records", list_records(log, search, request, false).rows}}) + '\n';
  }
  const auto unresolved = [](const Unresolved& found) {
    PlainJson problem = problem_of(found.why);
    problem["isAbsent"] = found.is_absent;
    return dump(problem) + '\n';
  };
  const auto whole = complete(log, Ref::parse(asked["ref"].text()));
  if (const auto* found = std::get_if<Unresolved>(&whole)) return unresolved(*found);
  const Ref& ref = std::get<Ref>(whole);
  const Digest run = find_digest(log, ref).value_or(Digest());
  // A flood of notes must not keep a run from being checked.
  const bool none_upheld = log.upheld(run, log.size(), 1).empty();
  const bool has_few_notes =
      log.lookup_from(LookupKey::notes(run), 0, most_notes_proven).size() < most_notes_proven;
  const Extras extras{asked["notes"].is_true() && (has_few_notes || !none_upheld),
                      asked["rank"].is_true()};
  try {
    return fmt::format("{{\"noneUpheld\":{},\"proof\":{}}}\n", none_upheld,
                       trim(prover.prove(log, {ref, extras}, proof_bytes)));
  } catch (const NotQuick&) {
    return unresolved({uncheckable(code::too_large,
                                   "its proof is too large for the server; run `kledger verify`")});
  }
}

}  // namespace

Error upload_too_large() {
  return refused(code::too_large, "the server takes up to {} MiB; `kledger verify` takes more",
                 upload_bytes / limits::mib);
}

Upload Upload::in_form(const Request& request) {
  if (const std::string boundary = boundary_of(request); !boundary.empty())
    return in_multipart(request.body, boundary);
  Request form;
  try {
    read_target("/?" + request.body, form);
  } catch (const Error&) {
    return {};  // It is no form, and so has no field.
  }
  return {form.text("text")};
}

Upload Upload::in_body(const Request& request) {
  const std::string name = printable(first_characters(request.text("name"), 200));
  if (boundary_of(request).empty())
    return name.empty() ? Upload{request.body} : Upload{.files = {{name, request.body}}};
  if (!name.empty()) throw bad_usage("`name` is for a body that is one file; a form names its own");
  Upload upload = in_form(request);
  require_content(upload);
  return upload;
}

UploadChecker::UploadChecker(const Ledger& ledger, const SearchIndex& search, bool uses_sandbox)
    : ledger_(ledger), search_(search), uses_sandbox_(uses_sandbox) {
  try {
    if (uses_sandbox) require_sandbox("this server takes no uploads");
  } catch (const Error& error) {
    log_line("{}", error.what());
    refusal_ =
        uncheckable(code::no_sandbox,
                    "this server has no sandbox, and so takes no uploads; run `kledger verify`");
  }
}

std::string UploadChecker::check(const Upload& upload, Wanted wanted) const {
  if (refusal_) throw Error(*refusal_);
  require_fit(upload);
  if (wanted == Wanted::page_model) require_content(upload);
  const Snapshot log(ledger_.index());
  const Prover prover;
  const std::string search_path = environment_variable("PATH");
  const Command checker{.arguments = {"prlimit", memory_limit, "--core=0", program_,
                                      std::string(upload_checker_flag)},
                        .input = checkers_input(upload, wanted),
                        .environment = {"PATH=" + search_path},
                        .time_limit = checking_time,
                        .output_limit = result_bytes,
                        .inherits_environment = false,
                        .reply_to = [&](std::string_view line) {
                          return answer_checker(log, search_, prover, line);
                        }};
  Sandbox sandbox{.readable = {program_}, .has_tmp = false};
  // Poppler may be installed outside the system's folders.
  for (const std::string_view folder : split(search_path, ':'))
    sandbox.readable.insert(sandbox.readable.end(),
                            {Path(folder) / "pdftotext", Path(folder) / "pdftohtml"});
  Outcome outcome = Process(uses_sandbox_ ? sandbox.enclose(checker) : checker).wait();
  if (outcome.succeeded()) return std::move(outcome.output);
  if (const auto error = error_in(outcome.output))
    throw error->code() == code::internal ? as_uncheckable(*error)
                                          : Error(Failure::refused, error->code(), error->what());
  throw refused(
      code::too_large,
      "this paper needs more time or memory than the server gives one; run `kledger verify` on it");
}

}  // namespace kledger
