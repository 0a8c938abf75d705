#include "verifier/paper/pattern.hpp"

#include <stdexcept>

namespace kledger {

// RE2 would otherwise say on standard error when it turns to its slower engine.
Pattern::Pattern(const std::string& expression)
    : expression_(std::make_shared<RE2>(expression, RE2::Quiet)) {
  if (!expression_->ok()) throw std::logic_error(expression_->error());
}

std::optional<Pattern::Match> Pattern::find(std::string_view text, std::size_t from) const {
  Match match{};
  std::array<re2::StringPiece, std::tuple_size_v<decltype(match.groups)>> found;
  if (text.empty() || from > text.size() ||
      !expression_->Match(text, from, text.size(), RE2::UNANCHORED, found.data(), found.size()))
    return std::nullopt;
  for (std::size_t i = 0; i < found.size(); ++i)
    match.groups[i] = {found[i].data(), found[i].size()};
  match.begin = static_cast<std::size_t>(found[0].data() - text.data());
  match.end = match.begin + found[0].size();
  return match;
}

std::vector<Pattern::Match> Pattern::find_all(std::string_view text) const {
  std::vector<Match> all;
  for (auto match = find(text); match; match = find(text, std::max(match->end, match->begin + 1)))
    all.push_back(*match);
  return all;
}

std::string one_line(std::string_view text) {
  const auto parts = words(text);
  return join({parts.begin(), parts.end()}, " ");
}

std::string letters_and_digits(std::string_view text) {
  static const RE2 others(R"([^\pL\pN]+)");
  std::string kept = to_lower(text);
  RE2::GlobalReplace(&kept, others, "");
  return kept;
}

}  // namespace kledger
