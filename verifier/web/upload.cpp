#include "verifier/web/upload.hpp"

#include <unistd.h>

#include "ledger/base/text.hpp"
#include "ledger/intake/intake.hpp"
#include "ledger/intake/text_file.hpp"
#include "ledger/json/plain.hpp"
#include "ledger/system/process.hpp"
#include "verifier/api/queries.hpp"
#include "verifier/http/exchange.hpp"
#include "verifier/paper/read/document_json.hpp"
#include "verifier/paper/read/formats.hpp"
#include "verifier/pasted/rows.hpp"

namespace kledger {
namespace {

constexpr std::size_t upload_bytes = 20 * limits::mib;
constexpr std::size_t document_json_bytes = 16 * limits::mib;
constexpr std::size_t most_records = 500;
constexpr std::chrono::seconds reading_time(20);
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
    if (field == "file" && !content.empty())
      return {std::string(content), std::string(between(headers, "filename=\"", "\""))};
    if (field == "text") upload.content = content;
  }
  return upload;
}

// From standard input, LaTeX follows no `\input`, so an upload can open none of the server's files.
Document read_apart(const Upload& upload) {
  const Outcome outcome =
      Process({.arguments = {"prlimit", memory_limit, "--core=0",
                             fmt::format("/proc/{}/exe", ::getpid()), "read", "--json",
                             "--name=" + printable(first_characters(
                                             upload.name.empty() ? "text" : upload.name, 200)),
                             "-"},
               .input = upload.content,
               .environment = {"KLEDGER_LEDGER", "KLEDGER_PASSPHRASE", "SSH_AUTH_SOCK"},
               .time_limit = reading_time,
               .output_limit = document_json_bytes})
          .wait();
  if (outcome.succeeded()) return PlainJson::parse(outcome.output).get<Document>();
  if (const auto error = error_in(outcome.output); error && error->code() != code::internal)
    throw Error(Failure::refused, error->code(), error->what());
  throw refused(
      code::too_large,
      "this paper needs more time or memory than the server gives one; run `kledger verify` on it");
}

// Checks pasted pages and replies of KernelIndex's API, and leaves `upload` the prose around them.
// They are read in this process, and so have a lower limit.
std::vector<Checked> check_manifests(Upload& upload, const Oracle& oracle) {
  if (is_binary_paper(upload.content)) return {};
  const std::string name = upload.name.empty() ? "text" : upload.name;
  const std::string text = decode_text(upload.content, name);
  const std::vector<std::string_view> manifests = find_manifests(text);
  if (manifests.empty()) return {};
  if (text.size() > limits::mib)
    throw refused(code::too_large,
                  "the server takes up to 1 MiB of manifests; `kledger verify` takes more");
  std::vector<Checked> rows;
  for (const PastedRecord& record : check_pasted(text, name, oracle).records)
    rows.push_back(row_for(record, name));
  upload = {prose_around(text, manifests), "text.md"};
  return rows;
}

}  // namespace

Upload Upload::in_form(const Request& request) {
  const std::string type = request.header("content-type");
  if (const std::string boundary = replace_all(between(type, "boundary=", ";"), "\"", "");
      !boundary.empty())
    return in_multipart(request.body, boundary);
  Request form;
  read_target("/?" + request.body, form);
  return {form.text("text"), ""};
}

std::vector<Checked> check_upload(const Upload& upload, const Ledger& ledger) {
  if (upload.content.size() > upload_bytes)
    throw refused(code::too_large, "the server takes up to {} MiB; `kledger verify` takes more",
                  upload_bytes / limits::mib);
  const Snapshot log(ledger.index());
  const Oracle oracle = [&](const Ref& ref, Extras wished) { return ask(log, ref, wished); };
  Upload prose = upload;
  std::vector<Checked> rows = check_manifests(prose, oracle);
  const Document document = read_apart(prose);
  const ResolvedPaper paper = resolve_citations({&document, 1});
  if (paper.citations.size() > most_records)
    throw refused(code::too_large,
                  "the server checks up to {} citations; `kledger verify` has no limit",
                  most_records);
  const bool has_manifests = !rows.empty();
  for (Checked& row : check_paper(paper, oracle)) {
    if (!has_manifests || row.status != CitationStatus::ignored) rows.push_back(std::move(row));
  }
  if (auto missing = missing_bibliography({&document, 1})) rows.push_back(std::move(*missing));
  return rows;
}

}  // namespace kledger
