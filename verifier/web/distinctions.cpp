#include "verifier/web/distinctions.hpp"

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "ledger/base/text.hpp"
#include "ledger/json/print.hpp"

namespace kledger {
namespace {

constexpr std::string_view phrase_separator = " · ";
constexpr std::size_t short_digest_size = 19;

using Phrases = std::vector<std::string>;

// One respect in which records may differ.
using Aspect = Phrases (*)(const View& log, const Summary& record);

Description description_at(const View& log, const Digest& digest) {
  const auto record = find_standing(log, digest);
  return record ? Description::of(listing_of(log, *record)) : Description();
}

Json spec_at(const View& log, const Digest& digest) {
  const auto record = find_standing(log, digest);
  return record && is_manifest(record->kind()) ? spec_of(log, *record) : Json();
}

// Adds "name=value" for each value within `value`.
void add_settings(Phrases& phrases, const std::string& name, const Json& value) {
  for (const auto& [key, member] : value.members())
    add_settings(phrases, key == "version" ? name : std::string(key), member);
  if (value.members().empty() && !value.is_null() && !name.empty())
    phrases.push_back(fmt::format("{}={}", name, value.text_or(canonical(value))));
}

Phrases by_axes(const View& log, const Summary& record) {
  Phrases axes;
  add_settings(axes, "", spec_at(log, record.run ? record.facts.workload : record.digest)["axes"]);
  return axes;
}

// Returns "16 accelerators" for a serving run, and its workload for any other.
std::string scale_of(const View& log, const Summary& record) {
  if (record.kind() != Kind::serving_run) return workload_label(log, record.facts);
  const Json topology = spec_of(log, record).take("topology");
  return counted(topology["acceleratorsPerNode"].count() * topology["nodeCount"].count(),
                 "accelerator");
}

Phrases by_project(const View& /*log*/, const Summary& record) {
  return {record.description.project};
}

Phrases by_title(const View& /*log*/, const Summary& record) {
  const std::string lines = replace_all(record.heading(), phrase_separator, "\n");
  const std::vector<std::string_view> parts = split(lines, '\n');
  return {parts.begin(), parts.end()};
}

Phrases by_external_id(const View& log, const Summary& record) {
  const std::string id = spec_at(log, record.digest)["sourceNative"]["externalId"].text();
  return {all_digits(id) ? "id " + id : id};
}

Phrases by_software(const View& log, const Summary& run) {
  Phrases software;
  add_settings(software, "", spec_at(log, run.facts.environment)["software"]);
  return software;
}

Phrases by_environment(const View& log, const Summary& run) {
  return {description_at(log, run.facts.environment).metadata["name"].text()};
}

Phrases by_day(const View& log, const Summary& record) {
  return {spec_at(log, record.digest)["observedAt"].text().substr(0, 10)};
}

Phrases by_time(const View& log, const Summary& record) {
  const auto time = parse_time(spec_at(log, record.digest)["observedAt"].text());
  return {time ? format_time(*time).substr(11, 8) + " UTC" : ""};
}

Phrases by_name(const View& /*log*/, const Summary& record) {
  return {record.description.metadata["name"].text()};
}

Phrases by_digest(const View& /*log*/, const Summary& record) {
  return {record.digest.str().substr(0, short_digest_size)};
}

Phrases by_comparison_key(const View& /*log*/, const Summary& run) {
  return {run.run->comparison_key.value_or(Digest()).str().substr(0, short_digest_size)};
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

  // Gives a phrase to each row that has gained none.
  Distinctions& or_else(const std::function<std::string(const Summary&)>& phrase_of) {
    for (std::size_t row = 0; row < records_.size(); ++row) {
      if (!gained_[row].empty()) continue;
      if (std::string phrase = phrase_of(records_[row]); !phrase.empty())
        gained_[row].push_back(std::move(phrase));
    }
    return *this;
  }

  Distinctions& tell_repeats_apart() {
    return tell_apart({by_external_id, by_day, by_time, by_name, by_digest});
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

std::string workload_label(const View& log, const Facts& run) {
  if (run.kind != Kind::benchmark_run) return "";
  const std::string title = description_at(log, run.workload).title();
  const std::size_t at = title.find(phrase_separator);
  return at == std::string::npos ? title : title.substr(at + phrase_separator.size());
}

std::vector<std::string> details_of(const View& log, std::span<const Summary> records) {
  const auto shown = [](const Summary& record) {
    return record.heading() + (record.run ? record.run->hardware : "");
  };
  return Distinctions(log, records, shown)
      .tell_apart({by_axes})
      .or_else([&](const Summary& record) { return scale_of(log, record); })
      .tell_apart({by_project})
      .tell_repeats_apart()
      .lines();
}

std::vector<std::string> details_in_group(const View& log, std::span<const Summary> runs) {
  return Distinctions(log, runs, &Summary::heading)
      .tell_apart({by_project})
      .tell_repeats_apart()
      .lines();
}

std::vector<std::string> labels_in_group(const View& log, std::span<const Summary> runs) {
  const auto name = [](const Summary& run) {
    return run.description.project.empty() ? run.heading() : run.description.project;
  };
  std::vector<std::string> labels =
      Distinctions(log, runs, name).tell_apart({by_title}).tell_repeats_apart().lines();
  for (std::size_t i = 0; i < labels.size(); ++i) {
    labels[i] = labels[i].empty() ? name(runs[i])
                                  : fmt::format("{}{}{}", name(runs[i]), phrase_separator, labels[i]);
  }
  return labels;
}

std::vector<std::string> details_of_groups(const View& log, std::span<const Summary> runs) {
  const auto shown = [&](const Summary& run) {
    return description_at(log, run.facts.workload).title() +
           description_at(log, run.facts.protocol).title() + run.run->hardware;
  };
  return Distinctions(log, runs, shown)
      .tell_apart({by_axes, by_software, by_environment, by_comparison_key})
      .lines();
}

}  // namespace kledger
