#include "verifier/paper/citations.hpp"

#include <set>
#include <utility>

#include "verifier/paper/entries.hpp"
#include "verifier/paper/pattern.hpp"
#include "verifier/paper/reference_list.hpp"

namespace kledger {
namespace {

// A footnote with more words than this says more than where a number comes from.
constexpr std::size_t words_in_a_source_note = 12;

// How much a text as a whole says that its digests are KernelIndex's.
enum class Setting : std::uint8_t { prose, introduced, entry, listing };

struct NameGroup {
  Marker marker;
  std::vector<Name> names;
};

// The names that a text prints, and those that it links to, in order.
std::vector<std::pair<Name, Marker::Kind>> names_in(const Text& text) {
  std::vector<std::pair<Name, Marker::Kind>> found;
  for (Name& name : find_names(text.str())) found.emplace_back(std::move(name), Marker::Kind::name);
  for (const Mark& mark : text.marks()) {
    if (mark.kind != Mark::Kind::link) continue;
    for (Name& name : find_names(mark.target)) {
      name.begin = mark.begin;
      name.end = mark.end;
      found.emplace_back(std::move(name), Marker::Kind::link_text);
    }
  }
  std::ranges::stable_sort(found, {}, [](const auto& each) { return each.first.begin; });
  return found;
}

// Whether the text says that `next` is another name of the group's record. If it does and they
// disagree, the citation is misquoted, so mere neighbours are kept apart.
bool continues(const NameGroup& group, const Name& next, std::string_view text, Setting setting) {
  const auto is_other = [](const Name& name) {
    return name.is_checksum || name.lead == Name::Lead::something_else ||
           name.form == Name::Form::slug;
  };
  if (is_other(next) || is_other(group.names.front())) return false;
  const std::size_t end = std::min(group.marker.end, next.begin);
  const std::string_view gap = text.substr(end, next.begin - end);
  const bool repeats = std::ranges::any_of(group.names, [&](const Name& name) {
    return name.text.starts_with(next.text) || next.text.starts_with(name.text);
  });
  if (repeats && (setting == Setting::entry || next.begin < group.marker.end)) return true;
  if (!repeats && std::ranges::count(group.names, next.form, &Name::form) > 0) return false;
  if (setting == Setting::entry || next.begin < group.marker.end) return true;
  static const Pattern between_names(R"([\s,.;:(<]{0,12}(?:(?:digest|URL|link|at)[\s:]{1,3})?)");
  return (gap.empty() && next.form == Name::Form::digest) ||
         ((repeats || group.names.front().lead == Name::Lead::a_run) &&
          next.lead == Name::Lead::nothing && between_names.is(gap));
}

std::vector<NameGroup> group_names(const Text& text, Setting setting) {
  std::vector<NameGroup> groups;
  std::map<std::string, std::size_t> group_of_name;
  for (auto& [name, kind] : names_in(text)) {
    // An entry may list its ids first, and their links later.
    const auto earlier =
        setting == Setting::entry ? group_of_name.find(name.text) : group_of_name.end();
    if (earlier == group_of_name.end() &&
        (groups.empty() || !continues(groups.back(), name, text.str(), setting)))
      groups.push_back({{kind, name.begin, name.end}, {}});
    const std::size_t place = earlier != group_of_name.end() ? earlier->second : groups.size() - 1;
    group_of_name.emplace(name.text, place);
    groups[place].marker.end = std::max(groups[place].marker.end, name.end);
    groups[place].names.push_back(std::move(name));
  }
  return groups;
}

bool is_tied_to_kernelindex(const NameGroup& group, std::string_view text, Setting setting) {
  const Name& first = group.names.front();
  const auto is_link = [](const Name& name) { return name.form >= Name::Form::permalink; };
  if (std::ranges::any_of(group.names, is_link)) return true;
  if (first.is_checksum || first.lead == Name::Lead::something_else) return false;
  if (setting == Setting::introduced) return true;
  if (setting == Setting::entry) return mentions_kernelindex(text.substr(0, 4000));
  static const Pattern last_sentence(R"((?s)(?:.*\.\s)?(.*))");
  const auto sentence =
      last_sentence.find(before(text, first.begin, setting == Setting::listing ? 30 : 400));
  return sentence && mentions_kernelindex(sentence->groups[1]);
}

void mask(std::string& words, std::size_t begin, std::size_t end) {
  words.replace(begin, end - begin, end - begin, MarkedText::mask);
}

// Joins each hyphenated word, and pads it so that no offset after it moves.
std::string dehyphenated(std::string words) {
  for (std::size_t at = words.find("-\n"); at != std::string::npos;
       at = words.find("-\n", at + 1)) {
    std::size_t end = at + 2;
    while (end < words.size() && (is_lower(words[end]) || words[end] == '/')) ++end;
    if (at == 0 || !is_alnum(words[at - 1]) || is_digit(words[at - 1]) || end == at + 2) continue;
    words.replace(at, end - at, words.substr(at + 2, end - at - 2) + "  ");
  }
  std::ranges::replace(words, '\n', ' ');
  return words;
}

std::vector<Marker> merge_neighbours(std::vector<Marker> markers, std::string_view words) {
  static const Pattern punctuation(R"([ ,;()\[\]-]{0,5})");
  std::ranges::stable_sort(markers, {}, &Marker::begin);
  std::vector<Marker> merged;
  for (Marker& next : markers) {
    Marker* last = merged.empty() ? nullptr : &merged.back();
    // In "unlike [1], submission 28436 is", the name starts a clause.
    const bool starts_clause = last != nullptr && last->kind == Marker::Kind::printed &&
                               next.kind == Marker::Kind::name &&
                               words.substr(last->end).starts_with(", ");
    const bool joins = last != nullptr && !starts_clause &&
                       (next.begin < last->end ||
                        (last->citations.size() < Marker::most_citations &&
                         punctuation.is(words.substr(last->end, next.begin - last->end)) &&
                         (last->kind != Marker::Kind::link_text ||
                          next.kind != Marker::Kind::link_text || next.begin == last->begin)));
    if (!joins) {
      merged.push_back(std::move(next));
      continue;
    }
    last->end = std::max(last->end, next.end);
    last->cites_other_work |= next.cites_other_work;
    last->citations.insert(last->citations.end(), next.citations.begin(), next.citations.end());
  }
  return merged;
}

// Most formats mark neither a heading nor a lead-in, so they are told by their shape: a few words
// with no full stop, or a short text that ends in a colon.
bool leads_in(const MarkedText& text) {
  const std::string_view said = trim(text.words);
  return text.markers.empty() && !said.empty() && said.size() < 400 &&
         (said.ends_with(':') || (said.size() < 80 && !said.ends_with('.')));
}

class Resolver {
 public:
  explicit Resolver(ResolvedPaper& paper) : paper_(paper) {}

  void add_references(const Document& document, ReferenceList& list) {
    for (const PaperEntry& entry : document.references) {
      const Where where = entry.text.where();
      // A .bib file may be named on its own, and also be reached from its paper.
      const auto [earlier, is_new] =
          references_.try_emplace({where.file, where.line, entry.key, entry.text.str()});
      auto& [words, citations] = earlier->second;
      if (is_new) {
        board_.reset();
        MarkedEntry marked{mark_names(entry.text, Setting::entry, entry.key), &entry};
        marked.order = SIZE_MAX;
        words = marked.words;
        citations = citations_of(marked.markers);
        for (const std::size_t citation : citations) {
          if (entry.line > 0) paper_.citations[citation].where.line = entry.line;
        }
        if (!citations.empty()) paper_.references.push_back(std::move(marked));
      }
      list.add(entry, words, citations);
      if (citations.empty() && entry.key.empty() && find_names(entry.text.str()).empty())
        may_be_prose_.insert(&entry);
    }
    if (document.references.empty()) add_numbered_list(document, list);
  }

  void add_body(const Document& document, const ReferenceList& own, const ReferenceList& shared) {
    own_ = &own;
    shared_ = &shared;
    footnotes_.clear();
    board_.reset();
    for (const Text& text : document.paragraphs) {
      if (!board_) board_ = board_named_in(text.str());
    }
    reads_entries_ = !document.is_of_kernelindex;
    for (const PaperEntry& footnote : document.footnotes) {
      const bool is_endnote = footnote.key.starts_with("endnote-");
      MarkedText& marked = paper_.paragraphs.emplace_back(
          mark(footnote.text, Setting::prose,
               is_endnote ? replace_all(footnote.key, "-", " ")
                          : "footnote " + replace_all(footnote.key, "footnote-", "")));
      const bool says_more = words(marked.words).size() > words_in_a_source_note ||
                             std::ranges::any_of(marked.markers, &Marker::cites_other_work);
      footnotes_[footnote.key] = {
          {Marker::Kind::printed, 0, 0, citations_of(marked.markers), says_more}, &marked};
    }
    add_paragraphs_and_tables(document);
    // A section called "Literature" may be no list of references.
    for (const PaperEntry& entry : document.references) {
      if (may_be_prose_.contains(&entry))
        paper_.paragraphs.push_back(mark(entry.text, Setting::prose));
    }
    for (const std::string& name : document.entry_names)
      paper_.citations.push_back({{}, "", {{Name::Form::entry, 0, 0, name}}});
    for (const Text& listing : document.listings) mark_names(listing, Setting::listing, "");
  }

 private:
  // A numbered list is one of references, with or without a heading, if the text points at it
  // or its items end as citations do.
  void add_numbered_list(const Document& document, ReferenceList& list) {
    static const Pattern number(R"(^\s*\[?(\d{1,3})[.)\]]\s)");
    static const Pattern marker(R"(\[\d{1,3}[\],-])");
    static const Pattern citation(R"(\pL.*\.\s+KernelIndex\b)");
    const bool is_cited = std::ranges::any_of(
        document.paragraphs, [](const Text& text) { return marker.is_in(text.str()); });
    for (std::size_t i = 0; i < document.paragraphs.size(); ++i) {
      const Text& text = document.paragraphs[i];
      const auto printed = number.find(text.str());
      if ((!printed && !document.item_numbers.contains(i)) ||
          marker.is_in(std::string_view(text.str()).substr(printed ? printed->end : 0)))
        continue;
      static const PaperEntry unlabelled;
      const std::string key =
          printed ? std::string(printed->groups[1]) : std::to_string(document.item_numbers.at(i));
      if (!(is_cited || citation.is_in(text.str())) || names_in(text).empty()) continue;
      MarkedEntry marked{mark_names(text, Setting::entry, key), &unlabelled};
      marked.order = SIZE_MAX;
      list.add({key, {}}, marked.words, citations_of(marked.markers));
      listed_.insert(&text);
      if (!marked.markers.empty()) paper_.references.push_back(std::move(marked));
    }
  }

  void add_paragraphs_and_tables(const Document& document) {
    constexpr std::size_t paragraphs_of_notes = 8;
    std::map<std::string_view, const MarkedText*> by_words;
    std::vector<const MarkedText*> marked;
    const std::size_t first_table = paper_.tables.size();
    auto table = document.tables.begin();
    bool introduced = false;
    std::string_view heading;
    for (std::size_t i = 0; i <= document.paragraphs.size(); ++i) {
      const bool is_end = i == document.paragraphs.size();
      for (; table != document.tables.end() && (is_end || table->paragraphs_before <= i); ++table)
        add_table(*table, std::exchange(introduced, false), heading);
      if (is_end) break;
      const Text& text = document.paragraphs[i];
      const std::string_view words = trim(text.str());
      const Setting setting = introduced && words.size() < 200 && !words.ends_with('.')
                                  ? Setting::introduced
                                  : Setting::prose;
      marked.push_back(
          by_words[words] = &paper_.paragraphs.emplace_back(
              listed_.contains(&text) ? MarkedText{&text, "", {}} : mark(text, setting)));
      paper_.paragraphs.back().setting = heading;
      if (leads_in(*marked.back())) heading = marked.back()->words;
      introduced = marked.back()->markers.empty()
                       ? words.ends_with(':') && mentions_kernelindex(words)
                       : setting == Setting::introduced;
    }
    // A caption may be shared by several tables, or be a paragraph too.
    for (auto each = paper_.tables.begin() + first_table; each != paper_.tables.end(); ++each) {
      const MarkedText*& caption = by_words[trim(each->table->caption.str())];
      if (caption == nullptr) {
        caption = &paper_.paragraphs.emplace_back(mark(each->table->caption, Setting::prose));
        paper_.paragraphs.back().order = each->order;
      }
      const auto below =
          std::span(marked).subspan(std::min(each->table->paragraphs_before, marked.size()));
      each->caption = caption;
      each->notes.assign(below.begin(),
                         below.begin() + std::min(below.size(), paragraphs_of_notes));
      each->notes.push_back(caption);
    }
  }

  void add_table(const PaperTable& table, bool introduced, std::string_view setting) {
    MarkedTable& marked = paper_.tables.emplace_back(MarkedTable{&table, ++texts_});
    marked.setting = setting;
    const std::size_t heading_rows = table.count_headings();
    const auto columns = table.column_headings();
    std::vector<std::string> headings;
    for (const auto& cells : columns) {
      headings.emplace_back();
      for (const PaperTable::Cell* cell : cells)
        headings.back().append(first_characters(cell->text.str(), 100)) += ' ';
    }
    const std::string frame = join(headings, "| ") + table.caption.str().substr(0, 1000);
    introduced |= mentions_kernelindex(frame);
    if (const auto named = board_named_in(frame)) board_ = named;
    std::map<const PaperTable::Cell*, const MarkedText*> marked_cells;
    for (const PaperTable::Row& row : table.rows) {
      const bool is_heading = marked.cells.size() < heading_rows;
      std::string line;
      for (const PaperTable::Cell& cell : row) line.append(cell.text.str().substr(0, 200)) += " | ";
      marked.cells.emplace_back().reserve(row.size());
      for (const PaperTable::Cell& cell : row) {
        around_ = {cell.column < headings.size() ? headings[cell.column] : std::string_view(), line,
                   frame, setting};
        marked.cells.back().push_back(
            mark(cell.text, introduced && !is_heading ? Setting::introduced : Setting::prose));
        if (is_heading) marked_cells[&cell] = &marked.cells.back().back();
      }
    }
    around_.clear();
    for (const auto& cells : columns) {
      marked.headings.emplace_back();
      for (const PaperTable::Cell* cell : cells)
        marked.headings.back().push_back(marked_cells.at(cell));
    }
  }

  // Makes a citation of each leaderboard's entry that `marked` prints or links to.
  void mark_entries(MarkedText& marked, const std::string& key) {
    const auto add = [&](const Name& name, Marker marker) {
      if (marker.kind == Marker::Kind::name) mask(marked.words, marker.begin, marker.end);
      marker.citations = {paper_.citations.size()};
      paper_.citations.push_back({marked.text->where(marker.begin), key, {name}});
      marked.markers.push_back(std::move(marker));
    };
    const std::string words = marked.words;
    std::vector<std::string_view> contexts{words};
    contexts.insert(contexts.end(), around_.begin(), around_.end());
    for (const Name& name :
         find_entries(words, board_, around_.empty() ? "" : around_.front(), contexts))
      add(name, {Marker::Kind::name, name.begin, name.end});
    for (const Mark& mark : marked.text->marks()) {
      if (mark.kind != Mark::Kind::link || !contains(mark.target, "mlcommons") ||
          contains(words, mark.target))
        continue;
      for (const Name& name : find_entries(mark.target, board_, "", contexts))
        add(name, {Marker::Kind::link_text, mark.begin, mark.end});
    }
    if (const auto named = board_named_in(words)) board_ = named;
  }

  // Makes a citation of each group of names in `text`.
  MarkedText mark_names(const Text& text, Setting setting, const std::string& key) {
    MarkedText marked{&text, text.str(), {}, ++texts_};
    for (const Name& name : find_names(text.str())) mask(marked.words, name.begin, name.end);
    for (NameGroup& group : group_names(text, setting)) {
      const Name& first = group.names.front();
      const bool is_explicit = first.is_bare || is_tied_to_kernelindex(group, text.str(), setting);
      if (setting != Setting::entry && group.marker.kind == Marker::Kind::name)
        mask(marked.words, group.marker.begin, group.marker.end);
      if (!first.is_checksum && first.lead != Name::Lead::something_else) {
        group.marker.citations = {paper_.citations.size()};
        marked.markers.push_back(group.marker);
      }
      paper_.citations.push_back(
          {text.where(group.marker.begin), key, std::move(group.names), is_explicit});
    }
    marked.words = dehyphenated(std::move(marked.words));
    if (reads_entries_ && setting != Setting::listing &&
        (setting != Setting::entry || marked.markers.empty()))
      mark_entries(marked, key);
    return marked;
  }

  void add_undefined(const std::string& key, const Where& where) {
    if (!to_lower(key).starts_with("kernelindex-") || !undefined_.insert(key).second) return;
    paper_.citations.push_back({where, key, {{Name::Form::slug, 0, 0, key}}, true, false});
  }

  MarkedText mark(const Text& text, Setting setting, const std::string& key = "") {
    MarkedText marked = mark_names(text, setting, key);
    const auto add = [&marked](Marker marker) {
      // Each key of one \cite has the same span.
      if (marked.markers.empty() || marked.markers.back().begin != marker.begin ||
          marked.markers.back().end != marker.end)
        mask(marked.words, marker.begin, marker.end);
      marked.markers.push_back(std::move(marker));
    };
    for (const Mark& mark : text.marks()) {
      if (mark.kind == Mark::Kind::link) continue;
      Marker marker{Marker::Kind::printed, mark.begin, mark.end};
      if (mark.kind == Mark::Kind::citation) {
        const auto* citations = own_->find(mark.target);
        if (citations == nullptr) citations = shared_->find(mark.target);
        if (citations == nullptr) add_undefined(mark.target, text.where(mark.begin));
        point_at(marker, citations);
      } else if (const auto note = footnotes_.find(mark.target); note != footnotes_.end()) {
        const auto& [cited, note_text] = note->second;
        note_text->order = ++texts_;
        // A footnote that cites nothing is a remark, and takes no number away from a marker.
        if (cited.citations.empty()) continue;
        point_at(marker, &cited.citations);
        marker.cites_other_work |= cited.cites_other_work;
      }
      add(std::move(marker));
    }
    for (Marker& marker : own_->printed_markers(marked.words)) add(std::move(marker));
    marked.markers = merge_neighbours(std::move(marked.markers), marked.words);
    // In "submission 28436 [3]", the reference says more exactly which run is meant.
    const auto is_entry = [&](std::size_t citation) {
      return paper_.citations[citation].names.front().form == Name::Form::entry;
    };
    for (Marker& marker : marked.markers) {
      if (!std::ranges::all_of(marker.citations, is_entry))
        std::erase_if(marker.citations, is_entry);
    }
    return marked;
  }

  ResolvedPaper& paper_;
  const ReferenceList* own_ = nullptr;
  const ReferenceList* shared_ = nullptr;
  std::map<std::string, std::pair<Marker, MarkedText*>> footnotes_;
  std::size_t texts_ = 0;
  bool reads_entries_ = true;
  std::optional<BoardEntry::Board> board_;  // The last that the paper has named, or else its first.
  // A cell's heading, its row, all headings with the caption, and its lead-in.
  std::vector<std::string_view> around_;
  std::set<const Text*> listed_;
  std::set<const PaperEntry*> may_be_prose_;
  std::set<std::string> undefined_;
  // The masked words and the citations of each reference, by its file, line, key and text.
  std::map<std::tuple<std::string, std::size_t, std::string, std::string>,
           std::pair<std::string, std::vector<std::size_t>>>
      references_;
};

}  // namespace

std::vector<std::size_t> citations_of(std::span<const Marker> markers) {
  std::vector<std::size_t> all;
  for (const Marker& marker : markers)
    all.insert(all.end(), marker.citations.begin(), marker.citations.end());
  return all;
}

const std::string& Citation::name() const {
  return std::ranges::max_element(names, {},
                                  [](const Name& name) {
                                    return name.form == Name::Form::digest ? name.text.size() : 0;
                                  })
      ->text;
}

ResolvedPaper resolve_citations(std::span<const Document> documents) {
  ResolvedPaper paper;
  Resolver resolver(paper);
  ReferenceList shared;
  std::vector<ReferenceList> own(documents.size());
  for (std::size_t i = 0; i < documents.size(); ++i) {
    resolver.add_references(documents[i], own[i]);
    if (documents[i].is_bibliography) resolver.add_references(documents[i], shared);
  }
  for (std::size_t i = 0; i < documents.size(); ++i)
    resolver.add_body(documents[i], own[i], shared);
  return paper;
}

}  // namespace kledger
