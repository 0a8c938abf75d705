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
constexpr std::size_t sentence_length = 1000;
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
  bool ends_first = true;
  for (std::string digits;;) {
    const std::size_t begin = at;
    while (at < text.size() && is_hex(text[at])) digits += text[at++];
    const bool ends_word = at == text.size() || !is_alnum(text[at]);
    if (first.second == 0) {
      first = {digits, at};
      ends_first = ends_word;
    }
    if ((digits.size() == count && ends_word) || text.substr(at).starts_with("…"))
      return {digits, at};
    const std::size_t next = text.find_first_not_of("- \n", at);
    if (at == begin || digits.size() >= count || next == at || next == nowhere || next - at > 8) {
      // What looks like more of a damaged digest must not pass for a prefix.
      if (count == 64 && (!ends_first || digits.size() >= first.first.size() + 8) &&
          first.first.size() < count)
        first.first += '?';
      return first;
    }
    at = next;
  }
}

std::optional<Name> read_digest(std::string_view text, std::size_t at) {
  const std::size_t digits = match_broken(text, at, "sha256:");
  if (digits == nowhere) return std::nullopt;
  const auto [hex, end] = read_hex(text, digits, 64);
  return hex.size() < 2 ? std::nullopt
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

bool ends_sentence(std::string_view text) {
  return contains(text, ". ") || contains(text, ".\n");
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
  PassageReader(const Passage& passage, bool introduced)
      : passage_(passage),
        introduced_(introduced),
        text_(passage.text),
        quotes_(find_quotes(text_)) {}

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
  // Whether the nearest word that says what a digest is of says something other than KernelIndex.
  [[nodiscard]] bool is_foreign(const Name& name, std::size_t not_before) const {
    std::string_view lead = before(text_, name.begin, 40, not_before);
    if (const std::size_t mention = lead.rfind("kernelindex"); mention != nowhere)
      lead.remove_prefix(mention);
    const auto words = {"image", "container", "docker", "checksum"};
    return name.slot == &Citation::digest &&
           (lead.ends_with('@') ||
            std::ranges::any_of(words, [&](const char* word) { return contains(lead, word); }));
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
    const bool new_sentence = next.slot != &Citation::permalink && ends_sentence(between);
    return !quote_between && !new_sentence && between.size() <= names_apart;
  }

  // A value with its statistic belongs to the citation that follows it, or else to the one before
  // it in its sentence. A bare time counts only right before one: prose is full of other times.
  [[nodiscard]] std::optional<Quote> quote_for(std::span<const Name> group,
                                               std::size_t next_begin) const {
    const std::size_t begin = group.front().begin;
    const std::size_t end = group.back().end;
    const Quote* chosen = nullptr;
    for (const Quote& quote : quotes_) {
      if (quote.begin < done_ || quote.begin >= next_begin) continue;
      const bool whole = !quote.statistic.empty();
      const bool leads = quote.end <= begin &&
                         leads_to_citation(text_.substr(quote.end, begin - quote.end), whole);
      const bool trails =
          chosen == nullptr && whole && quote.begin >= end && quote.begin - end <= quote_ahead &&
          (next_begin == nowhere || !ends_sentence(text_.substr(end, quote.begin - end)));
      if (leads || trails || (passage_.is_entry && whole)) chosen = &quote;
    }
    return chosen != nullptr ? std::optional(*chosen) : std::nullopt;
  }

  [[nodiscard]] bool is_tied_to_kernelindex(const Name& name) const {
    if (introduced_) return true;
    if (passage_.is_entry) return mentions_kernelindex(text_);
    std::string_view sentence = before(text_, name.begin, sentence_length);
    for (const char* stop : {". ", ".\n"}) {
      if (const std::size_t at = sentence.rfind(stop); at != nowhere) sentence.remove_prefix(at);
    }
    return mentions_kernelindex(sentence);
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
    citation.is_explicit = !digest_alone || (!foreign && is_tied_to_kernelindex(first));
    citation.is_image = digest_alone && before(text_, first.begin, 1) == "@";
    citation.quote = quote_for(group, next_begin);
    done_ = std::max(group.back().end, citation.quote ? citation.quote->end : 0);
    return citation;
  }

  const Passage& passage_;
  bool introduced_;  // as an item of a list or table of KernelIndex's records
  std::string_view text_;
  std::vector<Quote> quotes_;
  std::size_t done_ = 0;     // the end of the last citation
  std::size_t counted_ = 0;  // how far lines have been counted,
  std::size_t line_ = 0;     // and how many there were
};

}  // namespace

std::vector<Citation> find_citations(std::string_view document) {
  std::vector<Citation> citations;
  bool introduced = false;
  for (const Passage& passage : split_passages(document)) {
    const std::string_view text = trim(passage.text);
    introduced &= text.empty() || passage.is_item;
    const std::size_t found_before = citations.size();
    PassageReader(passage, introduced).read_into(citations);
    introduced |= citations.size() == found_before &&
                  (text.ends_with(':') || text.starts_with('|')) && mentions_kernelindex(text);
  }
  return citations;
}

}  // namespace kledger
