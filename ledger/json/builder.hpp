#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/json/json.hpp"

namespace kledger {

/// The line on which each value of a document starts, by JSON path (`$.spec.cases[0]`).
using LineMap = std::map<std::string, std::size_t, std::less<>>;

/// The line of `path`, or else of its nearest ancestor that exists.
std::size_t line_of(const LineMap& lines, std::string_view path);

/// Builds a value from a parser's events, and refuses what a digest cannot rest on: duplicate
/// keys, NUL, inexact integers, infinite numbers and deep nesting. JSON and YAML share it.
class JsonBuilder {
 public:
  /// Fills `lines`, if given, with the lines passed to at_line().
  explicit JsonBuilder(LineMap* lines = nullptr) : lines_(lines) {}

  void at_line(std::size_t line) { line_ = line; }
  void begin_object() { begin(true); }
  void begin_array() { begin(false); }
  void key(std::string name);
  void value(Json value);

  /// Adds a number in JSON's or YAML's decimal notation.
  void number(std::string_view literal);

  /// Closes the innermost object or array, and returns it.
  const Json& end();

  [[nodiscard]] bool expects_key() const;
  [[nodiscard]] std::size_t depth() const { return open_.size(); }
  [[nodiscard]] std::string path() const;
  Json result() && { return std::move(root_); }

 private:
  struct Container {
    bool is_object = false;
    bool has_key = false;
    Json::Members members;
    std::set<std::string> keys;
    Json::Array items;
  };

  void begin(bool is_object);
  void mark_line();
  const Json& place(Json value);

  LineMap* lines_;
  std::size_t line_ = 1;
  std::vector<Container> open_;
  Json root_;
};

}  // namespace kledger
