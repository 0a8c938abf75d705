#include "verifier/citation/find.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "ledger/base/text.hpp"
#include "verifier/citation/plain_text.hpp"

namespace kledger {
namespace {

constexpr auto nowhere = std::string_view::npos;

// How far apart the parts of one citation may be in running text.
constexpr std::size_t names_apart = 64;
constexpr std::size_t mention_ahead = 120;
constexpr std::size_t quote_ahead = 240;

// One name of a record, and which member of a Citation it fills.
struct Name {
  std::string Citation::* slot;
  std::size_t begin;
  std::size_t end;
  std::string text;
};

// The offset past `word` at `at`, where white space and hyphenation may break it anywhere.
std::size_t match_broken(std::string_view text, std::size_t at, std::string_view word) {
  for (const char c : word) {
    if (text.substr(std::min(at, text.size())).starts_with("-\n") && c != '-') ++at;
    at = text.find_first_not_of(" \n", at);
    if (at == nowhere || text[at] != c) return nowhere;
    ++at;
  }
  return at;
}

// Hex digits from `at`, joined across line breaks and hyphens if that makes exactly `count`, or a
// prefix that ends in an ellipsis. Otherwise just the first run of them.
std::pair<std::string, std::size_t> read_hex(std::string_view text, std::size_t at,
                                             std::size_t count) {
  at = std::min(text.find_first_not_of(" \n", at), text.size());
  std::pair<std::string, std::size_t> first;
  for (std::string digits;;) {
    const std::size_t begin = at;
    while (at < text.size() && is_hex(text[at])) digits += text[at++];
    if (first.second == 0) first = {digits, at};
    const bool ends_word = at == text.size() || !is_alnum(text[at]);
    if ((digits.size() == count && ends_word) || text.substr(at).starts_with("…"))
      return {digits, at};
    const std::size_t next = text.find_first_not_of("- \n", at);
    if (at == begin || digits.size() >= count || next == at || next == nowhere || next - at > 4)
      return first;
    at = next;
  }
}

std::optional<Name> read_digest(std::string_view text, std::size_t at) {
  const std::size_t digits = match_broken(text, at, "sha256:");
  if (digits == nowhere) return std::nullopt;
  const auto [hex, end] = read_hex(text, digits, 64);
  return hex.empty() ? std::nullopt
                     : std::optional(Name{&Citation::digest, at, end, "sha256:" + hex});
}

// pdftotext drops a hyphen at the end of a line, so a UUID's are not counted on.
std::optional<Name> read_id(std::string_view text, std::size_t at, std::string Citation::* slot,
                            std::size_t begin) {
  auto [hex, end] = read_hex(text, at, 32);
  if (hex.size() < 8) return std::nullopt;
  if (hex.size() == 32) {
    for (const std::size_t hyphen : {20, 16, 12, 8}) hex.insert(hyphen, 1, '-');
  } else if (hex.size() != 64 && text.substr(end).starts_with('-')) {
    end = std::min(text.find_first_not_of("0123456789abcdef-", end), text.size());
    hex = trim(text.substr(at, end - at));
  }
  return Name{slot, begin, end, hex};
}

std::string_view before(std::string_view text, std::size_t at, std::size_t count,
                        std::size_t not_before = 0) {
  const std::size_t begin = std::max(at - std::min(at, count), std::min(not_before, at));
  return text.substr(begin, at - begin);
}

bool mentions_kernelindex(std::string_view text) {
  std::string joined(text);
  std::erase_if(joined, [](char c) { return is_space(c) || c == '-'; });
  return contains(joined, "kernelindex");
}

std::optional<Name> read_name(std::string_view text, std::size_t at) {
  if (at > 0 && is_alnum(text[at - 1])) return std::nullopt;
  if (text[at] == 's') return read_digest(text, at);
  if (text[at] == 'r') {
    if (const std::size_t rest = match_broken(text, at, "runs/"); rest != nowhere) {
      if (auto digest = read_digest(text, rest))
        return Name{&Citation::permalink, at, digest->end, digest->text};
      return mentions_kernelindex(before(text, at, 40))
                 ? read_id(text, rest, &Citation::permalink, at)
                 : std::nullopt;
    }
    const std::size_t rest = match_broken(text, at, "run");
    if (rest == nowhere || rest == text.size() || !is_space(text[rest]) ||
        !mentions_kernelindex(before(text, at, 30)))
      return std::nullopt;
    return read_id(text, rest, &Citation::id, at);
  }
  const std::string_view bare = text.substr(at, 65);
  if (bare.size() < 64 || !all_hex(bare.substr(0, 64)) ||
      (bare.size() > 64 && is_alnum(bare.back())))
    return std::nullopt;
  return Name{&Citation::digest, at, at + 64, "sha256:" + std::string(bare.substr(0, 64))};
}

class PassageReader {
 public:
  explicit PassageReader(const Passage& passage)
      : passage_(passage), text_(passage.text), quotes_(find_quotes(text_)) {}

  void read_into(std::vector<Citation>& citations) {
    std::vector<Name> group;
    for (std::size_t at = 0; at < text_.size(); ++at) {
      auto name = read_name(text_, at);
      if (!name) continue;
      at = name->end - 1;
      if (!group.empty() && !continues(group, *name))
        citations.push_back(close(std::exchange(group, {}), name->begin));
      group.push_back(std::move(*name));
    }
    if (!group.empty()) citations.push_back(close(group, nowhere));
  }

 private:
  [[nodiscard]] bool is_foreign(const Name& name, std::size_t not_before) const {
    const std::string_view lead = before(text_, name.begin, 40, not_before);
    return name.slot == &Citation::digest &&
           (lead.ends_with('@') || contains(lead, "image") || contains(lead, "container") ||
            contains(lead, "docker"));
  }

  [[nodiscard]] bool continues(const std::vector<Name>& group, const Name& next) const {
    const Name& last = group.back();
    if (is_foreign(next, last.end) || (group.size() == 1 && is_foreign(last, done_))) return false;
    // A link is often there twice, as its own text. An id is not.
    if (std::ranges::any_of(group, [&](const Name& name) {
          return name.slot == next.slot && (name.text != next.text || name.slot == &Citation::id);
        }))
      return false;
    if (passage_.is_entry) return true;
    const bool quote_between = std::ranges::any_of(quotes_, [&](const Quote& quote) {
      return !quote.statistic.empty() && quote.begin >= last.end && quote.begin < next.begin;
    });
    const std::string_view between = text_.substr(last.end, next.begin - last.end);
    const bool new_sentence =
        next.slot != &Citation::permalink && (contains(between, ". ") || contains(between, ".\n"));
    return !quote_between && !new_sentence && between.size() <= names_apart;
  }

  // A value with its statistic belongs to the citation that follows it. A bare time does only if
  // it stands right before, since prose is full of other people's times.
  [[nodiscard]] std::optional<Quote> quote_for(std::span<const Name> group,
                                               std::size_t next_begin) const {
    const std::size_t begin = group.front().begin;
    const Quote* chosen = nullptr;
    for (const Quote& quote : quotes_) {
      if (quote.begin < done_ || quote.begin >= next_begin) continue;
      if (passage_.is_entry && !quote.statistic.empty()) {
        chosen = &quote;
      } else if (quote.end <= begin) {
        if (leads_to_citation(text_.substr(quote.end, begin - quote.end), !quote.statistic.empty()))
          chosen = &quote;
      } else if (chosen == nullptr && next_begin == nowhere && !quote.statistic.empty() &&
                 quote.begin >= group.back().end &&
                 leads_to_citation(text_.substr(group.back().end, quote.begin - group.back().end),
                                   true)) {
        chosen = &quote;
      }
    }
    return chosen != nullptr ? std::optional(*chosen) : std::nullopt;
  }

  static bool leads_to_citation(std::string_view between, bool has_statistic) {
    if (has_statistic) return between.size() <= quote_ahead;
    between.remove_prefix(std::min(between.find_first_not_of(" \n.,;:([|&"), between.size()));
    return between.size() <= quote_ahead &&
           (between.empty() || between.starts_with("reported by") ||
            (between.size() < 40 &&
             (between.starts_with("kernelindex") || between.starts_with("http"))));
  }

  Citation close(std::span<const Name> group, std::size_t next_begin) {
    const Name& first = group.front();
    line_ += line_at(text_.substr(counted_), first.begin - counted_) - 1;
    counted_ = first.begin;
    Citation citation{.line = passage_.first_line + line_};
    for (const Name& name : group) {
      citation.*name.slot = name.text;
      const std::string_view lead = before(text_, name.begin, 40);
      if (name.slot == &Citation::permalink && contains(lead, "kernelindex.com"))
        citation.says_serving = contains(before(text_, name.begin, 10), "serving");
    }
    const bool digest_alone = citation.id.empty() && citation.permalink.empty();
    const bool foreign = digest_alone && is_foreign(first, done_);
    citation.is_explicit =
        !digest_alone ||
        (!foreign && mentions_kernelindex(passage_.is_entry
                                              ? text_
                                              : before(text_, first.begin, mention_ahead, done_)));
    if (!foreign) citation.quote = quote_for(group, next_begin);
    done_ = group.back().end;
    return citation;
  }

  const Passage& passage_;
  std::string_view text_;
  std::vector<Quote> quotes_;
  std::size_t done_ = 0;     // the end of the last citation
  std::size_t counted_ = 0;  // how far lines have been counted,
  std::size_t line_ = 0;     // and how many there were
};

}  // namespace

std::vector<Citation> find_citations(std::string_view document) {
  std::vector<Citation> citations;
  for (const Passage& passage : split_passages(document))
    PassageReader(passage).read_into(citations);
  return citations;
}

}  // namespace kledger
