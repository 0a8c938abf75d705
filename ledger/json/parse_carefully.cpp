#include <iterator>

#include <nlohmann/json.hpp>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/parse.hpp"

namespace kledger {
namespace {

struct Progress {
  std::size_t line = 1;        // of the next character
  std::size_t token_line = 1;  // of the last character that was not white space
};

// nlohmann's events carry no position, so its input iterator keeps one.
struct CountingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* at;
  Progress* progress;

  reference operator*() const { return *at; }
  bool operator==(const CountingIterator& other) const { return at == other.at; }
  CountingIterator& operator++() {
    if (*at == '\n') ++progress->line;
    if (!is_space(*at)) progress->token_line = progress->line;
    ++at;
    return *this;
  }
};

// Names what editors and locales commonly do to JSON, given the text up to the error.
std::optional<std::string> likely_cause(std::string_view text, std::size_t read) {
  const std::string_view from_error = text.substr(read == 0 ? 0 : read - 1);
  for (const std::string_view quote : {"“", "”", "‘", "’", "„"}) {
    if (from_error.starts_with(quote)) return "curly quotes; JSON needs straight ones (\")";
  }
  if (from_error.starts_with("//") || from_error.starts_with("/*") || from_error.starts_with('#'))
    return "a comment, which JSON does not allow; remove it";
  if ((from_error.starts_with('}') || from_error.starts_with(']')) &&
      trim(text.substr(0, text.size() - from_error.size())).ends_with(','))
    return fmt::format("a comma before this {}, which JSON does not allow; remove it",
                       from_error[0]);
  if (from_error.starts_with("\u00a0")) return "a no-break space; replace it with a plain one";
  if (const auto bad = find_invalid_utf8(text); bad && *bad < read) {
    return "a byte that is not UTF-8; save the file as UTF-8, not in a legacy code page";
  }
  const std::size_t comma = text.substr(0, read).find_last_not_of("0123456789");
  if (comma != std::string_view::npos && comma > 0 && comma + 1 < read && text[comma] == ',' &&
      is_digit(text[comma - 1])) {
    return "a decimal comma; write numbers with a point and no separators";
  }
  return std::nullopt;
}

class Handler : public nlohmann::json::json_sax_t {
 public:
  Handler(std::string_view text, JsonBuilder& builder, const Progress& progress)
      : text_(text), builder_(builder), progress_(progress) {}

  bool null() override { return on().value(nullptr), true; }
  bool boolean(bool value) override { return on().value(value), true; }
  bool string(string_t& value) override { return on().value(std::move(value)), true; }
  bool key(string_t& name) override { return on().key(std::move(name)), true; }
  bool start_object(std::size_t /*size*/) override { return on().begin_object(), true; }
  bool start_array(std::size_t /*size*/) override { return on().begin_array(), true; }
  bool end_object() override { return on().end(), true; }
  bool end_array() override { return on().end(), true; }
  bool binary(binary_t& /*value*/) override { return false; }
  bool number_integer(number_integer_t value) override { return number(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return number(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override {
    return number(text);
  }

  bool parse_error(std::size_t position, const std::string& token,
                   const nlohmann::json::exception& error) override {
    constexpr int number_overflow = 406;
    if (error.id == number_overflow) number(token);
    if (position > text_.size()) {
      throw refused(code::bad_json, "the JSON ends too early; the text may have been cut off");
    }
    if (const auto cause = likely_cause(text_, position))
      throw refused(code::bad_json, "{}", *cause);
    std::string_view detail = error.what();
    detail.remove_prefix(detail.find(": ") + 2);
    throw refused(code::bad_json, "{}", printable(first_characters(detail, 200)));
  }

 private:
  JsonBuilder& on() {
    builder_.at_line(progress_.token_line);
    return builder_;
  }

  bool number(std::string_view literal) { return on().number(literal), true; }

  std::string_view text_;
  JsonBuilder& builder_;
  const Progress& progress_;
};

}  // namespace

Json parse_json_carefully(std::string_view text, const Place& place, LineMap* lines) {
  // nlohmann would take a NUL for the end of the input.
  if (const auto nul = text.find('\0'); nul != std::string_view::npos) {
    throw refused(code::nul_character, "a NUL byte").at(place.down(line_at(text, nul)).str());
  }
  Progress progress;
  JsonBuilder builder(lines);
  Handler handler(text, builder, progress);
  try {
    nlohmann::json::sax_parse(CountingIterator{text.data(), &progress},
                              CountingIterator{text.data() + text.size(), &progress}, &handler);
  } catch (const Error& error) {
    throw error.at(printable(builder.path())).at(place.down(progress.token_line).str());
  }
  return std::move(builder).result();
}

}  // namespace kledger
