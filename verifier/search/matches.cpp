#include "verifier/search/matches.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>

namespace kledger {
namespace {

// The fields of a Match, above its position, by their lowest bits.
constexpr unsigned title_bit = 32;
constexpr unsigned misfit_bit = 38;
constexpr unsigned other_id_bit = 48;
constexpr unsigned kind_bit = 49;
static_assert(SearchQuery::most_words * Segment::best < 1U << (other_id_bit - misfit_bit));

// Says what some traits add to a Match, or nothing if they fail the filters. It asks only once.
class TraitJudge {
 public:
  explicit TraitJudge(const SearchQuery& query) : query_(query) {}

  // The result is indexed by Segment::Row::traits.
  std::vector<std::optional<Match>> judge(const Segment& segment) {
    std::vector<std::optional<Match>> judged{std::nullopt};
    for (const std::string_view packed : segment.traits()) {
      const auto [known, is_new] = known_.try_emplace(packed);
      if (is_new) known->second = judge(Traits::unpack(packed));
      judged.push_back(known->second);
    }
    return judged;
  }

 private:
  [[nodiscard]] std::optional<Match> judge(const Traits& traits) const {
    if (!query_.passes(traits)) return std::nullopt;
    const Match kind = is_run(traits.kind)              ? Match{traits.is_rerun}
                       : traits.kind == Kind::operation ? 2
                                                        : 3;
    return kind << kind_bit;
  }

  const SearchQuery& query_;
  std::unordered_map<std::string_view, std::optional<Match>> known_;
};

// The records that pass the filters, as each word in turn leaves fewer.
class Shortlist {
 public:
  Shortlist(std::span<const Segment> segments, const SearchQuery& query)
      : segments_(segments), is_needed_(segments.size(), 1) {
    std::size_t rows = 0;
    for (const Segment& segment : segments) rows += segment.rows().size();
    matches_.reserve(rows);
    subjects_.reserve(rows);
    TraitJudge traits(query);
    for (std::size_t n = 0; n < segments.size(); ++n) add_rows(n, traits.judge(segments[n]), query);
  }

  void keep_those_with(const std::string& word, Segment::Fit least) {
    if (matches_.empty()) return;
    const std::span<const std::uint8_t> fits = best_fits({&word, 1});
    const std::span<std::uint8_t> is_needed = is_needed_;
    std::ranges::fill(is_needed, 0);
    const std::span<Match> matches = matches_;
    const std::span<std::uint32_t> subjects = subjects_;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < matches.size(); ++i) {
      const Position position = position_of(matches[i]);
      const std::uint32_t subject = subjects[i];
      // The title of its operation or model is not the record's own title.
      const int fit = std::max<int>(fits[position], fits[subject] & ~1);
      if (fit < least) continue;
      matches[kept] = matches[i] + (static_cast<Match>(Segment::best - fit) << misfit_bit);
      subjects[kept++] = subject;
      is_needed[position / Segment::entries] = is_needed[subject / Segment::entries] = 1;
    }
    matches_.resize(kept);
    subjects_.resize(kept);
  }

  void prefer_those_with(std::span<const std::string> ids) {
    if (matches_.empty() || ids.empty()) return;
    const std::span<const std::uint8_t> fits = best_fits(ids);
    for (Match& match : matches_)
      match |= Match{fits[position_of(match)] < Segment::whole} << other_id_bit;
  }

  std::vector<Match> take() && { return std::move(matches_); }

 private:
  // Returns, by position, how well the best of `words` fits each record that is still needed.
  std::span<const std::uint8_t> best_fits(std::span<const std::string> words) {
    fits_.assign(segments_.size() * Segment::entries, Segment::none);
    for (std::size_t n = 0; n < segments_.size(); ++n) {
      if (is_needed_[n] == 0) continue;
      const auto fits = std::span(fits_).subspan(n * Segment::entries).first<Segment::entries>();
      for (const std::string& word : words) segments_[n].find(word, fits);
    }
    return fits_;
  }

  void add_rows(std::size_t n, const std::vector<std::optional<Match>>& by_traits,
                const SearchQuery& query) {
    const PackedArray<Segment::Row> rows = segments_[n].rows();
    const Position begin = n * Segment::entries;
    const Position end = std::min<Position>(begin + rows.size(), query.size);
    const Position indexed = segments_.size() * Segment::entries;
    const std::uint64_t operation = tag_of(query.operation.value_or(Digest()));
    for (Position position = begin; position < end; ++position) {
      const Segment::Row row = rows[position - begin];
      if (!by_traits[row.traits] || (query.operation && row.operation != operation) ||
          (query.among && !std::ranges::binary_search(*query.among, position)))
        continue;
      const Match title = query.words.empty() ? 0 : row.title_length;
      matches_.push_back(*by_traits[row.traits] | (title << title_bit) | position);
      subjects_.push_back(row.subject < indexed ? row.subject : 0);
    }
  }

  std::span<const Segment> segments_;
  std::vector<std::uint8_t> is_needed_;  // By segment: whether it has a match, or its subject.
  std::vector<std::uint8_t> fits_;       // By position.
  std::vector<Match> matches_;
  std::vector<std::uint32_t> subjects_;  // One for each match.
};

}  // namespace

std::vector<Match> matches_in(std::span<const Segment> segments, const SearchQuery& query) {
  Shortlist shortlist(segments, query);
  // Long words are rare, and leave little for the short ones to read.
  std::vector<std::string> words = query.words;
  std::ranges::sort(words, std::greater(), &std::string::size);
  for (const std::string& word : words) {
    const bool must_be_whole = std::ranges::count(query.whole_words, word) > 0;
    shortlist.keep_those_with(word, must_be_whole ? Segment::whole : Segment::inside);
  }
  if (query.best_first) shortlist.prefer_those_with(query.ids);
  std::vector<Match> matches = std::move(shortlist).take();
  if (!query.best_first) std::ranges::transform(matches, matches.begin(), position_of);
  return matches;
}

}  // namespace kledger
