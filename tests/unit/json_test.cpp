#include "ledger/base/bytes.hpp"
#include "ledger/base/time.hpp"
#include "ledger/json/yaml.hpp"
#include "tests/support/test.hpp"
#include "tests/support/workspace.hpp"

namespace kledger::test {

TEST_CASE("The RFC 8785 vectors pass", "[data]") {
  for (const char* name : {"arrays", "french", "structures", "unicode", "values", "weird"}) {
    const auto vector = [name](const char* side) {
      return read_file(data_path(fmt::format("vectors/jcs/{}/{}.json", side, name)));
    };
    CHECK(canonical(parse_json(vector("input"))) == vector("output"));
    CHECK(canonical(parse_json_carefully(vector("input"), {})) == vector("output"));
  }
}

TEST_CASE("Numbers print as in JavaScript, and read back", "[unit]") {
  for (const char* number : {"0", "-1", "0.000001", "1e-7", "1.5e-7", "123456789012345680000",
                             "1e+21", "9007199254740992", "5e-324", "0.1"}) {
    CHECK(canonical(parse_json(fmt::format("[{}]", number)).item(0)) == number);
  }
  CHECK(canonical(parse_json("[-0, 1.0, 1e3, 1e-999]")) == "[0,1,1000,0]");
  const std::string tiny = "0." + std::string(400, '0') + "1";
  CHECK(canonical(parse_json_carefully(fmt::format("[{0}, {0}e+5, 10E-999]", tiny), {})) ==
        "[0,0,0]");
}

TEST_CASE("JSON that a digest cannot rest on is refused, with its place", "[unit]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"a":1,"\u0061":2})", "DUPLICATE_KEY"},
      {R"(["\ud800"])", "BAD_JSON"},
      {R"(["\udc00"])", "BAD_JSON"},
      {R"(["\u0000"])", "NUL_CHARACTER"},
      {std::string("[1]\0x", 5), "NUL_CHARACTER"},
      {"[1e999]", "BAD_NUMBER"},
      {"[9007199254740993]", "BAD_NUMBER"},
      {"[123456789012345678901234567890]", "BAD_NUMBER"},
      {"[NaN]", "BAD_JSON"},
      {"[1] 2", "BAD_JSON"},
      {"[\"\xe9\"]", "BAD_JSON"},
      {std::string(100, '[') + std::string(100, ']'), "TOO_LARGE"}};
  for (const auto& one : cases) CHECK(code_of([&] { parse_json(one.first); }) == one.second);
  CHECK_THROWS_WITH(parse_json("{\"a\": [0,\n {\"b\": 1,\n \"b\": 2}]}", {"f", 10}),
                    "f:12: $.a[1]: duplicate key \"b\"");
}

TEST_CASE("The fast parser gives the reference parser's answer, or none", "[unit]") {
  const std::vector<std::string> pieces{"{",
                                        "}",
                                        "[",
                                        "]",
                                        ",",
                                        ":",
                                        "\"a\"",
                                        "\"b\"",
                                        "\"\\ud83d\\ude00\"",
                                        "\"\\ud83d\"",
                                        "\"\\udc00\"",
                                        "\"\\\\u0000\"",
                                        "\"\xc3\xa9\"",
                                        "\"\xc3\"",
                                        "1",
                                        "-0",
                                        "01",
                                        "1.",
                                        "1.5e3",
                                        "1e400",
                                        "9007199254740993",
                                        "0.30000000000000004",
                                        "true",
                                        "nul",
                                        "null",
                                        " ",
                                        "\n",
                                        "\"\t\""};
  Dice dice(1);
  std::size_t accepted = 0;
  for (int round = 0; round < 100'000; ++round) {
    std::string text = round % 2 == 0 ? "[" : "{\"a\":";
    for (std::size_t count = 1 + dice.below(5); count > 0; --count) text += dice.pick(pieces);
    text += round % 2 == 0 ? "]" : "}";
    const auto quick = parse_json_quickly(text);
    if (!quick) continue;
    ++accepted;
    INFO(text);
    REQUIRE(*quick == parse_json_carefully(text, {}));
  }
  CHECK(accepted > 5000);
}

TEST_CASE("YAML is read by the 1.2 core schema", "[unit]") {
  const auto documents = parse_yaml(
      "a: [no, 2026-08-01T12:00:00Z, 0x1f, 0o17, 017, 1_000, ~, '1', .5, True]\nb: &x {c: 1}\nd: "
      "*x\n---\ne: 1\n",
      {});
  REQUIRE(documents.size() == 2);
  CHECK(
      canonical(documents[0].value) ==
      R"({"a":["no","2026-08-01T12:00:00Z",31,15,17,"1_000",null,"1",0.5,true],"b":{"c":1},"d":{"c":1}})");
  CHECK(line_of(documents[0].lines, "$.b.c.missing") == 2);
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 10; ++i)
    bomb += fmt::format(
        "a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  const std::vector<std::pair<std::string, std::string>> cases{
      {bomb, "TOO_LARGE"},
      {"a: .inf", "BAD_NUMBER"},
      {"a: 0.01e999", "BAD_NUMBER"},
      {"a: 1" + std::string(400, '0') + "e-1", "BAD_NUMBER"},
      {"a: “x”", "BAD_YAML"},
      {"a: !!binary eA==", "BAD_YAML"},
      {"a: \"\\0\"", "NUL_CHARACTER"},
      {"[a]: 1", "BAD_YAML"},
      {"a: 9007199254740993", "BAD_NUMBER"},
      {"a: \"\\ud800\"", "BAD_YAML"},
      {"a: [1", "BAD_YAML"}};
  for (const auto& one : cases) CHECK(code_of([&] { parse_yaml(one.first, {}); }) == one.second);
}

TEST_CASE("A long key is not copied for each value below it", "[unit]") {
  LineMap lines;
  const std::string key(1000, 'k');
  parse_json_carefully(fmt::format("{{\"a\":\n{{\"{}\": [\n1, 2, 3]}}}}", key), {}, &lines);
  CHECK(lines.size() == 2);
  CHECK(line_of(lines, "$.a." + key + "[2]") == 1);
}

TEST_CASE("A local time is in its own zone, or else in the usual one", "[unit]") {
  const std::chrono::hours usual(2);
  const auto noon = parse_time("2026-08-01T12:00:00Z");
  for (const char* text :
       {"2026-08-01T12:00:00Z", "2026-08-01T07:00:00-05:00", "2026-08-01 14:00:00"})
    CHECK(parse_local_time(text, usual) == noon.value());
  CHECK(!parse_local_time("2026-08-01T14:00:00", std::nullopt));
  CHECK(!parse_local_time("noon", usual));
}

TEST_CASE("Base64 has one strict spelling", "[unit]") {
  CHECK(from_base64("aGk=") == "hi");
  for (const char* other : {"aGl=", "aGk", "a=Gk", " aGk", "aG k", "====", "aGk=aGk=", "aGk-"})
    CHECK(!from_base64(other));
  CHECK(!from_base64("aG\xc3\xa9"));
  CHECK(from_any_base64("-_8") == "\xfb\xff");
}

TEST_CASE("Text for a terminal has no control in it", "[unit]") {
  CHECK(printable("a\x1b[2Jb\n\xc2\x9b\xff µ") == "a\\u001b[2Jb\\n\\u009b\\xff µ");
  CHECK(printable(to_utf8(0x202e)) == "\\u202e");
}

}  // namespace kledger::test
