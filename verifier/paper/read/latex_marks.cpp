// Citations, `\bibitem`s, footnotes and links.

#include <algorithm>

#include <re2/re2.h>

#include "ledger/base/text.hpp"
#include "verifier/paper/read/latex_reader.hpp"

namespace kledger {

bool LatexReader::is_citation(std::string_view name) {
  static const RE2 pattern(
      "(?i)[a-z]*cites?|(?:short|full|foot)?cite(?:p|t|al[pt]|author|fullauthor|year|yearpar|date|"
      "title|url|num|[pt]alias|online|a|n|np|anp)");
  return contains(name, "ite") && !is_listed(name, "nocite bibcite") &&
         RE2::FullMatch(name, pattern);
}

// Reads an optional argument. Returns it, between spaces, only if it may hold a citation.
TexTokens LatexReader::citing_option() {
  static const RE2 citation(R"(://|sha256:|\\[a-z]*cite|[0-9a-f]{8}-[0-9a-f]{4}-)");
  TexTokens option = input_.optional_argument().value_or(TexTokens{});
  if (!RE2::PartialMatch(tex_spelling(option), citation)) return {};
  const TexToken space{TexToken::Kind::space, 0, 0, 0, " "};
  option.insert(option.begin(), space);
  option.push_back(space);
  return option;
}

std::vector<std::string> LatexReader::cited_keys() {
  const std::string list = macros_.spelled_argument();
  std::vector<std::string> keys;
  for (const std::string_view key : split(list, ',')) {
    if (!trim(key).empty()) keys.emplace_back(trim(key));
  }
  cited_.insert(keys.begin(), keys.end());
  return keys;
}

void LatexReader::cite(const TexToken& token) {
  const bool takes_many = token.text.ends_with("cites");
  input_.accept("*");
  for (int i = 0; takes_many && i < 2; ++i) input_.optional_argument("(", ")");
  input_.optional_argument("<", ">");
  std::vector<std::string> keys;
  TexTokens notes;
  do {
    for (int i = 0; i < 2; ++i) std::ranges::copy(citing_option(), std::back_inserter(notes));
    std::ranges::move(cited_keys(), std::back_inserter(keys));
  } while (takes_many && (input_.peek().kind == TexToken::Kind::open || input_.peek().is("[")));
  input_.put_back(notes);
  if (keys.empty()) return;
  const std::size_t start = writers_.back().next_offset();
  write("[" + join(keys, ",") + "]", token);
  for (std::string& key : keys)
    writers_.back().mark(Mark::Kind::citation, start, std::move(key), input_.where(token));
}

void LatexReader::nocite(const TexToken& /*token*/) {
  cited_keys();
}

void LatexReader::bibitem(const TexToken& /*token*/) {
  end_bibitem();
  input_.optional_argument();
  bibitem_key_ = macros_.spelled_argument();
}

// Ends the paragraph, which is a reference if a `\bibitem` began it.
void LatexReader::end_bibitem() {
  if (!bibitem_key_) return end_paragraph();
  document_.references.push_back({std::move(*bibitem_key_), writers_.back().take()});
  bibitem_key_.reset();
}

// A `\footnotetext` fills the oldest note that a `\footnotemark` of the same `[number]` left empty.
void LatexReader::footnote(const TexToken& token) {
  const std::string number = input_.spelled_option();
  auto& waiting = footnotes_without_text_[number];
  const bool is_text = token.text == "footnotetext";
  const bool is_mark = token.text == "footnotemark";
  std::size_t index = document_.footnotes.size();
  if (!waiting.empty() && (is_text || (is_mark && !number.empty()))) {
    index = waiting.front();
    if (is_text) waiting.pop_front();
  } else {
    document_.footnotes.push_back({std::to_string(index + 1), {}});
    if (is_mark) waiting.push_back(index);
  }
  if (!is_text) {
    TexWriter& writer = writers_.back();
    writer.mark(Mark::Kind::footnote, writer.next_offset(), document_.footnotes[index].key,
                input_.where(token));
  }
  if (!is_mark)
    divert_argument(
        [this, index](Text text) { document_.footnotes[index].text = std::move(text); });
}

void LatexReader::url(const TexToken& token) {
  if (token.text == "href") input_.optional_argument();
  std::string address = replace_all(macros_.spelled_argument(), "\\~", "~");
  std::erase_if(address, is_space);
  if (token.text == "url") return write(address, token);
  open_argument([this, token, address, start = writers_.back().next_offset()] {
    writers_.back().mark(Mark::Kind::link, start, address, input_.where(token));
  });
}

}  // namespace kledger
