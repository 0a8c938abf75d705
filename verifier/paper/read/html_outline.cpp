#include "verifier/paper/read/html_outline.hpp"

#include <utility>

#include <fmt/core.h>
#include <re2/re2.h>

#include "ledger/base/text.hpp"

namespace kledger {
namespace {

// The label of `[3] Doe`, `3. Doe`, `(3) Doe` or a raised `3`, or nothing.
std::string html_entry_label(const Text& text) {
  static const RE2 pattern(
      R"(^(?:\[([\pL\d][\pL\d+']{0,19})\]|\(?(\d{1,3})[.)](?:\D|$)|\^(\d{1,3})))");
  std::string bracketed;
  std::string numbered;
  std::string raised;
  RE2::PartialMatch(text.str(), pattern, &bracketed, &numbered, &raised);
  return bracketed + numbered + raised;
}

}  // namespace

void HtmlBlock::write(std::string_view characters, const Where& where) {
  while (!characters.empty()) {
    const std::size_t length = std::min(characters.find_first_of(" \t\r\n"), characters.size());
    if (length == 0) {
      space();
    } else {
      begin(where);
      text.append(characters.substr(0, length));
    }
    characters.remove_prefix(std::max<std::size_t>(length, 1));
  }
}

void HtmlBlock::space(char gap) {
  if (gap_ != '\n') gap_ = gap;
}

std::size_t HtmlBlock::begin(const Where& where) {
  const bool is_due = gap_ != 0 && (!text.str().empty() || !text.marks().empty());
  if (is_due && !text.str().ends_with(' ')) text.append({&gap_, 1});
  gap_ = 0;
  text.move_to(where);
  return text.size();
}

std::string_view HtmlBlock::touching() const {
  return gap_ == 0 ? text.str() : std::string_view();
}

void HtmlOutline::add_heading(Text text) {
  release_caption();
  if (!text.empty()) document_.add_heading(std::move(text));
}

void HtmlOutline::add_paragraph(HtmlBlock block, bool styled_as_caption) {
  static const RE2 caption(R"(^(?:(?i:table|tab\.)\s?[A-Z\d.]*(?:[:.]\s|\s?[—|]|\s-\s)|:\s))");
  const std::string& characters = block.text.str();
  const bool follows_table = after_table_;
  release_caption();
  if (styled_as_caption ? !characters.starts_with("Fig") : RE2::PartialMatch(characters, caption)) {
    if (follows_table && document_.tables.back().caption.empty()) {
      document_.tables.back().caption = std::move(block.text);
    } else {
      caption_ = std::move(block.text);
    }
    return;
  }
  const bool is_typed_note =
      characters.starts_with('^') && (contains(characters, "://") || !block.text.marks().empty());
  if ((in_references() || is_typed_note) && !html_entry_label(block.text).empty()) {
    return add_reference(std::move(block));
  }
  const std::size_t references = document_.references.size();
  document_.add_paragraph(std::move(block.text));
  if (document_.references.size() > references) name_last_reference(block.ids);
}

void HtmlOutline::add_table(PaperTable table) {
  if (caption_ && table.caption.empty()) table.caption = *std::exchange(caption_, std::nullopt);
  release_caption();
  document_.add_table(std::move(table));
  after_table_ = true;
}

void HtmlOutline::add_listing(Text text) {
  if (!text.empty()) document_.listings.push_back(std::move(text));
}

void HtmlOutline::add_reference(HtmlBlock block, std::string number) {
  release_caption();
  if (block.text.empty()) return;
  if (is_references_heading(block.text.str())) return add_heading(std::move(block.text));
  if (number.empty()) number = html_entry_label(block.text);
  document_.references.push_back({std::move(number), std::move(block.text)});
  name_last_reference(block.ids);
}

std::string HtmlOutline::add_note(HtmlBlock block) {
  std::string key =
      block.ids.empty() ? fmt::format("note {}", document_.footnotes.size() + 1) : block.ids[0];
  for (const std::string& id : block.ids) {
    if (key.size() < 256) links_.entries.insert({id, {Mark::Kind::footnote, key}});
  }
  document_.footnotes.push_back({key, std::move(block.text)});
  return key;
}

Document HtmlOutline::finish() && {
  release_caption();
  return std::move(document_);
}

void HtmlOutline::release_caption() {
  if (caption_) document_.paragraphs.push_back(*std::exchange(caption_, std::nullopt));
  after_table_ = false;
}

void HtmlOutline::name_last_reference(const std::vector<std::string>& ids) {
  if (ids.empty()) return;
  std::string& label = document_.references.back().key;
  const std::string key = label.empty() ? ids.front() : label;
  for (const std::string& id : ids) {
    if (key.size() < 256) links_.entries.insert({id, {Mark::Kind::citation, key}});
    if (links_.followed.contains(id)) label = key;
  }
}

bool starts_next_entry(std::string_view paragraph, std::string_view line) {
  static const RE2 label(R"(^\s*\[[\pL+']{0,16}\d{1,4}[a-z]?\]:?(?:\s|$))");
  static const RE2 address(R"(^\s*\[\w+\]:?\s+(?:https?://|sha256:))");
  return RE2::PartialMatch(line, label) &&
         (RE2::PartialMatch(paragraph, label) || RE2::PartialMatch(line, address) ||
          is_references_heading(paragraph));
}

}  // namespace kledger
