#include "verifier/web/distinctions.hpp"

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <map>
#include <utility>

#include "ledger/base/text.hpp"
#include "verifier/search/row_details.hpp"
#include "verifier/verdict/readable.hpp"

namespace kledger {
namespace {

using Phrases = std::vector<std::string>;

// One respect in which records may differ.
using Aspect = Phrases (*)(const View& log, const Summary& record);

// Adds "name=value" for each value within `value`.
void add_settings(Phrases& phrases, const std::string& name, const Json& value) {
  for (const auto& [key, member] : value.members())
    add_settings(phrases, key == "version" && !name.empty() ? name : std::string(key), member);
  if (value.members().empty() && !value.is_null() && !name.empty())
    phrases.push_back(readable_setting(name, value));
}

Phrases by_title(const View& /*log*/, const Summary& record) {
  return phrases_of(record.heading());
}

Phrases by_occasion(const View& log, const Summary& run) {
  const RowDetails details = RowDetails::of(log, run);
  return {details.external_id, details.occasion};
}

Phrases by_software(const View& log, const Summary& run) {
  return settings_in(spec_if_standing(log, run.facts.environment)["software"]);
}

Phrases by_environment(const View& log, const Summary& run) {
  const auto found = find_standing(log, run.facts.environment);
  return {found ? listing_of(log, *found)["metadata"]["name"].text() : ""};
}

Phrases by_digest(const View& /*log*/, const Summary& record) {
  return {short_form(record.digest)};
}

// The rows of a list, and the phrases that each has gained so far.
class Distinctions {
 public:
  // `shown` gives what a row shows already.
  Distinctions(const View& log, std::span<const Summary> records,
               const std::function<std::string(const Summary&)>& shown)
      : log_(log), records_(records), gained_(records.size()) {
    for (const Summary& record : records) shown_.push_back(shown(record));
  }

  // Among rows that still look alike, gives each its phrases that not all of them have.
  Distinctions& tell_apart(std::initializer_list<Aspect> aspects) {
    for (const Aspect aspect : aspects) {
      std::map<std::pair<std::string, Phrases>, std::vector<std::size_t>> alike;
      for (std::size_t row = 0; row < records_.size(); ++row)
        alike[{shown_[row], gained_[row]}].push_back(row);
      for (const auto& [look, rows] : alike) {
        if (rows.size() > 1) add_unshared(rows, aspect);
      }
    }
    return *this;
  }

  [[nodiscard]] std::vector<std::string> lines() const {
    std::vector<std::string> all;
    for (const Phrases& phrases : gained_) all.push_back(join(phrases, phrase_separator));
    return all;
  }

 private:
  void add_unshared(const std::vector<std::size_t>& rows, Aspect aspect) {
    std::vector<Phrases> each;
    std::map<std::string, std::size_t> counts;
    for (const std::size_t row : rows) {
      for (const std::string& phrase : each.emplace_back(aspect(log_, records_[row])))
        ++counts[phrase];
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (const std::string& phrase : each[i]) {
        if (!phrase.empty() && counts[phrase] < rows.size()) gained_[rows[i]].push_back(phrase);
      }
    }
  }

  const View& log_;
  std::span<const Summary> records_;
  std::vector<std::string> shown_;
  std::vector<Phrases> gained_;
};

}  // namespace

std::vector<std::string> settings_in(const Json& settings) {
  Phrases phrases;
  add_settings(phrases, "", settings);
  return phrases;
}

std::vector<std::string> labels_in_group(const View& log, std::span<const Summary> runs) {
  const auto name = [](const Summary& run) {
    return run.description.project.empty() ? run.heading() : run.description.project;
  };
  std::vector<std::string> labels =
      Distinctions(log, runs, name).tell_apart({by_title, by_occasion, by_digest}).lines();
  for (std::size_t i = 0; i < labels.size(); ++i)
    labels[i] = join_phrases({name(runs[i]), labels[i]});
  return labels;
}

std::vector<std::string> details_of_groups(const View& log, std::span<const Summary> runs) {
  const auto shown = [&](const Summary& run) {
    return workload_label(log, run.facts.workload) + title_of(log, run.facts.workload) +
           title_of(log, run.facts.protocol) + run.run->hardware;
  };
  std::vector<std::string> lines =
      Distinctions(log, runs, shown).tell_apart({by_software, by_environment}).lines();
  for (std::size_t i = 0; i < lines.size(); ++i)
    lines[i] = join_phrases({lines[i], short_form(runs[i].run->comparison_key.value_or(Digest()))});
  return lines;
}

}  // namespace kledger
