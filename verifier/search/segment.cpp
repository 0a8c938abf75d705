#include "verifier/search/segment.hpp"

#include <algorithm>
#include <bitset>
#include <cstring>
#include <unordered_map>

#include "ledger/base/bytes.hpp"

namespace kledger {
namespace {

constexpr std::size_t section_size_bytes = 4;
constexpr std::size_t most_title_words = 63;

template <class Value>
std::string section_of(const std::vector<Value>& values) {
  return sized({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)},
               section_size_bytes);
}

}  // namespace

Segment::Segment(std::string_view bytes) {
  ByteReader reader(bytes);
  rows_ = PackedArray<Row>(reader.sized(section_size_bytes));
  traits_ = reader.sized(section_size_bytes);
  words_ = reader.sized(section_size_bytes);
  terms_ = PackedArray<Term>(reader.sized(section_size_bytes));
  postings_ = PackedArray<Posting>(reader.sized(section_size_bytes));
}

std::vector<std::string_view> Segment::traits() const {
  std::vector<std::string_view> all;
  for (ByteReader reader(traits_); !reader.done();) all.push_back(reader.sized(section_size_bytes));
  return all;
}

void Segment::find(std::string_view word, std::span<std::uint8_t, entries> fits) const {
  // The compiler could not tell that a write to `fits` leaves the members alone.
  const PackedArray<Term> terms = terms_;
  const PackedArray<Posting> postings = postings_;
  std::size_t next = 1;
  for (std::size_t from = 0; from < words_.size(); from = terms[next].word) {
    const void* found =
        ::memmem(words_.data() + from, words_.size() - from, word.data(), word.size());
    if (found == nullptr) return;
    const std::size_t at = static_cast<const char*>(found) - words_.data();
    while (terms[next].word <= at) ++next;
    const Term term = terms[next - 1];
    const Fit fit = at != term.word ? inside : words_[at + word.size()] == ' ' ? whole : start;
    for (std::size_t i = term.postings, end = terms[next].postings; i < end; ++i) {
      const Posting posting = postings[i];
      std::uint8_t& known = fits[posting / 2];
      known = std::max<std::uint8_t>(known, fit + (posting % 2));
    }
  }
}

std::string Segment::with(const Changes& changes) const {
  return rows_with(changes) + words_with(changes);
}

std::string Segment::rows_with(const Changes& changes) const {
  std::unordered_map<std::string, std::uint16_t> numbers;
  std::string packed_traits;
  const auto number_of = [&](std::string_view packed) {
    const auto [known, is_new] = numbers.try_emplace(std::string(packed), numbers.size() + 1);
    if (is_new) packed_traits += sized(packed, section_size_bytes);
    return known->second;
  };
  const std::vector<std::string_view> earlier = traits();
  std::vector<Row> rows(rows_.size());
  for (std::size_t slot = 0; slot < rows.size(); ++slot) {
    if (rows_[slot].traits == 0 || changes.contains(static_cast<Slot>(slot))) continue;
    rows[slot] = rows_[slot];
    rows[slot].traits = number_of(earlier[rows[slot].traits - 1]);
  }
  for (const auto& [slot, record] : changes) {
    if (!record) continue;
    if (slot >= rows.size()) rows.resize(slot + 1);
    rows[slot] = {
        tag_of(record->operation), static_cast<std::uint32_t>(record->subject),
        number_of(record->traits.packed()),
        static_cast<std::uint16_t>(std::min(record->title_words.size(), most_title_words))};
  }
  return section_of(rows) + sized(packed_traits, section_size_bytes);
}

std::string Segment::words_with(const Changes& changes) const {
  std::unordered_map<std::string_view, std::vector<Posting>> by_word;
  std::bitset<entries> changed;
  for (const auto& [slot, record] : changes) {
    changed.set(slot);
    if (!record) continue;
    const auto add = [&](const std::string& word, Posting posting) {
      std::vector<Posting>& list = by_word[word];
      if (list.empty() || list.back() / 2 != posting / 2) list.push_back(posting);
    };
    for (const std::string& word : record->title_words)
      add(word, static_cast<Posting>((2 * slot) + 1));
    for (const std::string& word : record->other_words) add(word, 2 * slot);
  }
  for (std::size_t next = 1; next < terms_.size(); ++next) {
    const Term term = terms_[next - 1];
    std::vector<Posting>& list =
        by_word[words_.substr(term.word, terms_[next].word - term.word - 1)];
    for (std::size_t i = term.postings; i < terms_[next].postings; ++i) {
      if (!changed[postings_[i] / 2]) list.push_back(postings_[i]);
    }
  }

  std::string words;
  std::vector<Term> terms{{0, 0}};
  std::vector<Posting> postings;
  for (const auto& [word, list] : by_word) {
    if (list.empty()) continue;
    words.append(word) += ' ';
    postings.insert(postings.end(), list.begin(), list.end());
    terms.push_back(
        {static_cast<std::uint32_t>(words.size()), static_cast<std::uint32_t>(postings.size())});
  }
  return sized(words, section_size_bytes) + section_of(terms) + section_of(postings);
}

}  // namespace kledger
