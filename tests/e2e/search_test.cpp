// Searching, and the index behind it.

#include <filesystem>
#include <utility>

#include "ledger/base/text.hpp"
#include "tests/support/test.hpp"
#include "tests/support/workspace.hpp"

namespace kledger::test {
namespace {

constexpr const char* search_file = "L/index/search-4/index-3.mdb";

Json with_title(const Json& manifest, const std::string& title) {
  return with(manifest, "metadata.title", title);
}

std::vector<Json> runs_titled(const Words& titles) {
  std::vector<Json> runs;
  for (const std::string& title : titles)
    runs.push_back(with_title(run(100, static_cast<int>(runs.size())), title));
  return runs;
}

Words titles_in(const Json& rows) {
  Words titles;
  for (const Json& row : rows.items()) titles.push_back(row["metadata"]["title"].text());
  return titles;
}

Words titles_found(const Workspace& box, const std::string& words, Words filters = {}) {
  filters.insert(filters.begin(), {"list", "--search", words});
  return titles_in(box.ok(filters));
}

void import_manifests(const Workspace& box, const std::vector<Json>& manifests) {
  box.ok({"import", file("more.jsonl", json_lines(manifests))});
}

Json source_of(const std::string& id) {
  return Json::object({{"source", "fictional"}, {"externalId", id}});
}

Json with_id(const std::string& title, const std::string& id) {
  return with(with_title(run(100), title), "spec.sourceNative", source_of(id));
}

std::pair<Json, Json> case_and_run(const std::string& title, const Json& axes) {
  const Json shaped = with(workload(), "spec.axes", axes);
  return {shaped, with(with_title(run(100), title), "spec.workloadDigest", digest(shaped).str())};
}

Json measuring(const std::string& title, double value, const char* unit) {
  const Json measured =
      Json::object({{"metric", "score"}, {"statistic", "mean"}, {"unit", unit}, {"value", value}});
  return with(with(with_title(run(1), title), "spec.timing", nullptr), "spec.measurements",
              Json::Array(1, measured));
}

void add_runner(const Workspace& box) {
  box.ok({"keygen", "lab.key"});
  box.ok({"policy", "add-key", "lab.key.pub", "--name", "lab", "--role", "runner", "--organization",
          "Fictional", "--host", "one", "--hardware", "Fictional X1"});
}

void rerun_target(const Workspace& box) {
  box.ok({"rerun", target().str(), "--key", "lab.key", "--hardware", "Fictional X1",
          "--architecture", "x1", "--result", file("result", R"({"value": 1e5})")});
}

}  // namespace

TEST_CASE("A search puts whole words before their starts, and those before parts", "[e2e]") {
  const Workspace box;
  box.init(runs_titled({"sgemm", "gemms", "softmax", "a longer gemm", "gemm"}));
  CHECK(titles_found(box, "gemm") == Words{"gemm", "a longer gemm", "gemms", "sgemm"});
  CHECK(box({"list", "--search", "gemm", "--limit", "1"}).says("the first 1 of 4 matches"));
}

TEST_CASE("A search forgives case and punctuation, in any script", "[e2e]") {
  const Workspace box;
  box.init(runs_titled({"llama2-70b", "Mixtral-8 · ЯДРО", "c++ 矩阵乘法"}));
  CHECK(titles_found(box, "Llama-2-70B") == Words{"llama2-70b"});
  CHECK(titles_found(box, "“ядро”, mixtral8") == Words{"Mixtral-8 · ЯДРО"});
  CHECK(titles_found(box, "乘法 C++") == Words{"c++ 矩阵乘法"});
  CHECK(titles_found(box, "llama\xff") == Words{"llama2-70b"});
}

TEST_CASE("A search finds words that were run together, but no word across two", "[e2e]") {
  const Workspace box;
  box.init(runs_titled({"gpt-oss-120b", "large_mm"}));
  CHECK(titles_found(box, "gptoss") == Words{"gpt-oss-120b"});
  CHECK(titles_found(box, "gemm").empty());
}

TEST_CASE("A search leaves out a word such as on, unless it is alone", "[e2e]") {
  const Workspace box;
  box.init(runs_titled({"gemm", "softmax with mask"}));
  CHECK(titles_found(box, "gemm with x1") == Words{"gemm"});
  CHECK(titles_found(box, "with") == Words{"softmax with mask"});
}

TEST_CASE("A search of punctuation alone finds nothing", "[e2e]") {
  const Workspace box;
  box.init(runs_titled({"gemm"}));
  CHECK(titles_found(box, "???").empty());
}

TEST_CASE("A run comes first for its own external id", "[e2e]") {
  const Workspace box;
  box.init({with_title(run(100), "job 12"), with_id("longer", "job/12/3"),
            with_id("of that very id", "job/12")});
  for (const char* words : {"job/12", "Job 12", "x1 <job/12>"})
    CHECK(titles_found(box, words) == Words{"of that very id", "job 12", "longer"});
}

TEST_CASE("A search finds a run by an axis of its workload", "[e2e]") {
  const Workspace box;
  const auto [small, of_small] = case_and_run("small", Json::object({{"m", 1}, {"n", 16}}));
  const auto [large, of_large] = case_and_run("large", Json::object({{"m", 16}, {"n", 23790}}));
  box.init({small, of_small, large, of_large});
  CHECK(titles_found(box, "m=16") == Words{"large"});
  CHECK(titles_found(box, "m=1") == Words{"small"});
  CHECK(titles_found(box, "M = 16, n=23790") == Words{"large"});
  CHECK(titles_found(box, "23790") == Words{"large"});
}

TEST_CASE("An axis is found by its whole name, and the axes of a suite in one case", "[e2e]") {
  const Workspace box;
  const auto [bounded, of_bounded] = case_and_run("bounded", Json::object({{"max_m", 512}}));
  const Json cases = parse_json(R"([{"externalId": "a", "axes": {"m": 512, "n": 7168}},
                                    {"externalId": "b", "axes": {"m": 128, "n": 4096}}])");
  const Json both = with(suite(), "spec.cases", cases);
  box.init({bounded, of_bounded, both,
            with(with_title(run(100), "of suite"), "spec.workloadDigest", digest(both))});
  CHECK(titles_found(box, "m=512") == Words{"of suite"});
  CHECK(titles_found(box, "max_m=512") == Words{"bounded"});
  CHECK(titles_found(box, "sum n=7,168,m=512") == Words{"of suite"});
  CHECK(titles_found(box, "m=128 n=4096") == Words{"of suite"});
  CHECK(titles_found(box, "m=128 n=7168").empty());
  const auto [alone, of_alone] = case_and_run("alone", Json::object({{"m", 128}}));
  import_manifests(box, {alone, with(of_alone, "spec.timing", run(900)["spec"]["timing"])});
  CHECK(titles_in(box.ok({"list", "--search", "m=128", "--sort", "value"})) ==
        Words{"alone", "of suite"});
  CHECK(titles_found(box, "m=51").empty());
  CHECK(contains(box({"show", digest(both).str()}).output, "m=128, n=4096 (b)"));
}

TEST_CASE("A search finds a run by its operation's constants and model, once it comes", "[e2e]") {
  const Workspace box;
  const Json width = Json::object({{"role", "constant"}, {"type", "integer"}, {"value", 4096}});
  const Json fixed =
      with(with(operation(), "spec.axes.width", width), "metadata.description",
           "Like a Softmax. Captured from Fictium 2.5 7B, and used in Llama-3.1-8B.");
  const Json shaped = with(workload(), "spec.operationSpecDigest", digest(fixed));
  box.init({shaped, with(with_title(run(100), "norm"), "spec.workloadDigest", digest(shaped))});
  CHECK(titles_found(box, "width=4096").empty());
  import_manifests(box, {fixed});
  for (const char* words : {"width=4096 n=100000", "fictium 7b", "llama3.1-8b", "Llama 3 8B"})
    CHECK(titles_found(box, words) == Words{"norm"});
  for (const char* words : {"width=4096 n=1", "softmax", "Llama-2", "fict 7b llam"})
    CHECK(titles_found(box, words).empty());
}

TEST_CASE("A search takes no part of a number for the whole", "[e2e]") {
  const Workspace box;
  box.init(runs_titled({"llama2-70b-99", "llama2-70b-99.9", "on GB200 128b", "on B200 8b h4096"}));
  CHECK(titles_found(box, "llama2-70b-99") == Words{"llama2-70b-99"});
  CHECK(titles_found(box, "llama2-70b-99.9") == Words{"llama2-70b-99.9"});
  CHECK(titles_found(box, "llama2-70b").size() == 2);
  for (const char* words : {"b200", "8b", "4096"})
    CHECK(titles_found(box, words) == Words{"on B200 8b h4096"});
  CHECK(titles_found(box, "409").empty());
}

TEST_CASE("Sorting by value puts the fastest first in any unit, page by page", "[e2e]") {
  const Workspace box;
  const Json cheat = with_title(run(1), "retracted");
  box.init({measuring("slow rate", 10, "tokens_s"), measuring("2 ms", 0.002, "s"), cheat,
            with(with(with_title(run(1), "failed"), "spec.timing", nullptr), "spec.status",
                 "compile_error"),
            measuring("fast rate", 90, "tokens_s"), with_title(run(3e6), "3 ms"),
            with_title(run(3e6, 1), "3 ms too"), measuring("1 ms", 1000, "us")});
  box.ok({"retract", digest(cheat).str(), "--reason", "Fictional"});
  Words titles = titles_in(box.ok({"list", "--sort", "value"}));
  const Words whole = titles;
  std::erase(titles, "3 ms too");
  CHECK(titles == Words{"1 ms", "2 ms", "3 ms", "fast rate", "slow rate", "retracted", "failed"});
  CHECK(box({"list", "--sort", "size"}).outcome() == "2 USAGE");
  CHECK(box({"list", "--sort", "value", "--kind", "OperationSpec"}).outcome() == "2 USAGE");

  const Daemon daemon(box);
  Words paged;
  for (std::string cursor = "0"; !cursor.empty() && paged.size() <= whole.size();) {
    const Json page =
        parse_json(daemon.http().get("/v1/runs?order=value&limit=1&cursor=" + cursor).body);
    paged.push_back(titles_in(page["runs"]).at(0));
    cursor = page["next"].text();
    if (paged.size() == 2) import_manifests(box, {with_title(run(5), "faster, and too late")});
  }
  CHECK(paged == whole);
  CHECK(daemon.http().get("/v1/runs?order=value&cursor=99999").status == 400);
}

TEST_CASE("A list gives each rank a value of its own", "[e2e]") {
  const Workspace box;
  box.init({run(6731), run(6734), run(6734, 1), run(999'960), run(1'000'010), run(5e6)});
  const Ran listed = box({"list", "--sort", "value"});
  for (const char* row : {" 6.731 µs  #1 of 6", " 6.734 µs  #2 of 6", " 999.96 µs  #3 of 6",
                          " 1.00001 ms  #4 of 6", " 5.00 ms  #5 of 6"})
    CHECK(listed.says(row));
}

TEST_CASE("A search finds a run by each name in its citation", "[e2e]") {
  const Workspace box;
  const std::vector<Json> runs = runs_titled({"one", "two"});
  box.init(runs);
  const std::string digits = digest(runs[1]).hex().substr(0, 12);
  for (const std::string& name :
       {"KernelIndex run sha256:" + digits, "kernelindex-" + digits, box({"cite", digits}).output})
    CHECK(titles_found(box, name) == Words{"two"});
}

TEST_CASE("A row of a list has its run's hardware, workload and id", "[e2e]") {
  const Workspace box;
  const auto [workload, of_workload] = case_and_run("gemm", Json::object({{"m", 16}}));
  box.init({workload, with(of_workload, "spec.sourceNative", source_of("job/12"))});
  CHECK(box({"list"}).says("  gemm  [Fictional X1 · m=16 · job/12]\n"));
}

TEST_CASE("A rerun's result says what it is, and comes after the runs", "[e2e]") {
  const Workspace box;
  box.init({with_title(run(100'000), "original")});
  add_runner(box);
  rerun_target(box);
  box.ok({"retract", target().str(), "--reason", "Fictional"});
  const Json rows = box.ok({"list", "--search", "x1"});
  REQUIRE(rows.items().size() == 2);
  CHECK(rows.item(0)["digest"].digest() == target());
  CHECK(contains(rows.item(1)["detail"].text(), "rerun, "));
}

TEST_CASE("A search of too many words is refused", "[e2e]") {
  const Workspace box;
  box.init();
  std::string words;
  for (int n = 0; n < 64; ++n) words += std::to_string(n) + ' ';
  CHECK(box({"list", "--search", words}).outcome() == "0");
  CHECK(box({"list", "--search", words + "more"}).says("at most 64 different words"));
}

TEST_CASE("A search follows a new title, of a run or of its operation", "[e2e]") {
  const Workspace box;
  box.init(runs_titled({"early"}));
  CHECK(titles_found(box, "early sum") == Words{"early"});
  import_manifests(box, {runs_titled({"late"}).front(), with_title(operation(), "Reduction")});
  CHECK(titles_found(box, "early").empty());
  CHECK(titles_found(box, "late reduction") == Words{"late"});
}

TEST_CASE("A search finds a run by manifests that came after it", "[e2e]") {
  const Workspace box;
  box.ok({"init", "L", "--origin", origin});
  import_manifests(box, runs_titled({"alone"}));
  CHECK(titles_found(box, "x1").empty());
  import_manifests(box, {workload(), environment()});
  CHECK(titles_found(box, "x1") == Words{"alone"});
  CHECK(titles_found(box, "sum").empty());
  import_manifests(box, {operation()});
  CHECK(titles_found(box, "sum") == Words{"alone"});
}

TEST_CASE("A search's filters follow reruns, retractions and revocations", "[e2e]") {
  const Workspace box;
  box.init({with_title(run(100'000), "original")});
  add_runner(box);
  const auto is_verified = [&] {
    return titles_found(box, "original", {"--evidence", "verified"}) == Words{"original"};
  };
  CHECK(!is_verified());
  rerun_target(box);
  CHECK(is_verified());

  SECTION("The rerun's result is retracted") {
    const std::string result = box.ok({"list"}).items().back()["digest"].text();
    box.ok({"retract", result, "--reason", "Fictional"});
    CHECK(!is_verified());
    CHECK(box.ok({"list", "--search", "x1", "--lifecycle", "retracted"}).items().size() == 1);
  }
  SECTION("The runner's key is revoked") {
    box.ok({"policy", "revoke-key", "lab.key.pub", "--compromised-from", "0"});
    CHECK(!is_verified());
    CHECK(titles_found(box, "x1") == Words{"original"});
  }
}

TEST_CASE("The search index is made only for a search, and again if it is lost", "[e2e]") {
  const Workspace box;
  box.init(runs_titled({"needle"}));
  box.ok({"list"});
  CHECK(!is_present(search_file));
  CHECK(titles_found(box, "needle") == Words{"needle"});

  SECTION("Deleted") {
    std::filesystem::remove_all("L/index/search-4");
  }
  SECTION("Cut short") {
    std::filesystem::resize_file(search_file, 100);
  }
  SECTION("With a changed word") {
    file(search_file, replace_all(read_file(search_file), "needle", "noodle"));
  }
  SECTION("Of another ledger") {
    box.ok({"init", "M", "--origin", origin});
    box.ok({"import", file("other.jsonl", json_lines(runs_titled({"noodle"}))), "--ledger", "M"});
    box.ok({"list", "--search", "noodle", "--ledger", "M"});
    file(search_file, read_file("M/index/search-4/index-3.mdb"));
  }
  CHECK(titles_found(box, "needle") == Words{"needle"});
  CHECK(titles_found(box, "noodle").empty());
}

TEST_CASE("A daemon makes the search index unasked", "[e2e]") {
  const Workspace box;
  box.init(runs_titled({"needle"}));
  const Daemon daemon(box);
  CHECK(eventually([] { return contains(read_file_if_any(search_file).value_or(""), "needle"); }));
}

TEST_CASE("A search's cursors neither repeat nor skip a run as the ledger grows", "[e2e]") {
  const Workspace box;
  box.init(runs_titled({"sgemm", "gemms", "gemm one"}));
  const Daemon daemon(box);
  const auto get = [&](const std::string& query) {
    return parse_json(daemon.http().get("/v1/runs?search=gemm&" + query).body);
  };
  const Json in_order = get("limit=1");
  const Json ranked = get("limit=1&order=best");
  CHECK(titles_in(in_order["runs"]) == Words{"sgemm"});
  CHECK(titles_in(ranked["runs"]) == Words{"gemm one"});
  CHECK(ranked["count"] == 3);

  import_manifests(box, {with_title(run(200), "gemm")});
  const Json rest = get("cursor=" + in_order["next"].text());
  CHECK(titles_in(rest["runs"]) == Words{"gemms", "gemm one", "gemm"});
  CHECK(in_order["next"].text() == std::to_string(rest["runs"].items().front()["index"].count()));
  CHECK(titles_in(get("order=best&cursor=" + ranked["next"].text())["runs"]) ==
        Words{"gemms", "sgemm"});
}

TEST_CASE("A retraction moves no run between a search's pages", "[e2e]") {
  const Workspace box;
  box.init(runs_titled({"gemm one", "gemm two"}));
  const Daemon daemon(box);
  const std::string query = "/v1/runs?search=gemm&order=best";
  const Json first = parse_json(daemon.http().get(query + "&limit=1").body);
  box.ok({"retract", first["runs"].item(0)["digest"].text(), "--reason", "Fictional"});
  const Json rest = parse_json(daemon.http().get(query + "&cursor=" + first["next"].text()).body);
  CHECK(titles_in(rest["runs"]) == Words{"gemm two"});
}

TEST_CASE("list --search takes a link to a run, and the start of a comparison key", "[e2e]") {
  const Workspace box;
  const std::vector<Json> runs = runs_titled({"one", "two"});
  box.init(runs);
  CHECK(titles_found(box, "<https://example.org/runs/" + digest(runs[1]).str() + ">.") ==
        Words{"two"});
  const std::string key = box.ok({"list"}).items().front()["comparisonKey"].text();
  CHECK(titles_found(box, key.substr(0, 23) + "…") == Words{"one", "two"});

  const std::string digits = digest(runs[0]).hex().substr(0, 12);
  import_manifests(box, {with_title(run(200), "after " + digits)});
  CHECK(titles_found(box, digits) == Words{"one", "after " + digits});
}

TEST_CASE("list --operation takes a name, and refuses one that is unclear", "[e2e]") {
  const Workspace box;
  box.init(
      {with_title(run(100), "of sum"), with(with(operation(), "spec.family", "scan"), "metadata",
                                            Json::object({{"name", "prefix-sum"}}))});
  CHECK(titles_in(box.ok({"list", "--operation", "SUM"})) == Words{"of sum"});
  CHECK(box.ok({"list", "--operation", "prefix"}).items().empty());
  const Ran unclear = box({"list", "--operation", "su"});
  CHECK(unclear.outcome() == "2 AMBIGUOUS_REF");
  CHECK(unclear.says("prefix-sum (sha256:"));
  CHECK(box({"list", "--operation", "softmax"}).outcome() == "1 NOT_FOUND");
}

}  // namespace kledger::test
