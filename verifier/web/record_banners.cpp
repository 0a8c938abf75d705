#include <algorithm>
#include <span>
#include <vector>

#include "ledger/base/text.hpp"
#include "verifier/verdict/sections.hpp"
#include "verifier/web/record_parts.hpp"
#include "verifier/web/render.hpp"

namespace kledger {
namespace {

constexpr std::size_t most_replaced_shown = 10;
constexpr std::size_t most_upheld_shown = 10;

struct Banner {
  const char* tone;
  std::string lead;
  std::string text;
  std::string href{};
  std::string link{};
  std::string aside{};

  /// The panel holds each "doubt" to its proofs, and repeats a "remark" as the server's word.
  /// "more-reports" stands for the upheld reports that have no banner of their own.
  const char* bearing = "";
  std::optional<Digest> about{};  ///< The note or the manifest that a doubt is about.

  /// Others of its kind, which are folded away inside it, under `others_label`.
  std::vector<Banner> others{};
  std::string others_label{};
};

using Banners = std::vector<Banner>;

PlainJson whole_model(const Banner& banner) {
  return {{"tone", banner.tone},       {"lead", banner.lead},  {"text", banner.text},
          {"href", banner.href},       {"link", banner.link},  {"aside", banner.aside},
          {"bearing", banner.bearing}, {"about", banner.about}};
}

// Banners stand above the run's value, which nobody's words may push off the screen. So each shows
// only a few lines, and folds the rest away.
PlainJson banner_model(const Banner& banner) {
  constexpr std::size_t most_shown = 140;
  const std::string start = start_of(banner.text, most_shown);
  const std::string both = banner.text + banner.aside;
  const bool has_room = start_of(both, most_shown) == both;
  PlainJson model = whole_model(banner);
  model.update({{"text", start}, {"aside", has_room ? banner.aside : ""}, {"folded", nullptr}});
  if (has_room && banner.others.empty()) return model;
  PlainJson others;
  for (const Banner& other : banner.others) others.push_back(whole_model(other));
  model["folded"] = {{"label", banner.others.empty() ? "Read on" : banner.others_label},
                     {"text", start == banner.text ? "" : banner.text},
                     {"aside", has_room ? "" : banner.aside},
                     {"others", others}};
  return model;
}

// Keeps the banner at `first` in view, and folds those after it.
void fold_after(Banners& banners, std::size_t first, const std::string& label) {
  if (banners.size() <= first + 1) return;
  const auto rest = banners.begin() + static_cast<std::ptrdiff_t>(first + 1);
  banners[first].others.assign(rest, banners.end());
  banners[first].others_label = label;
  banners.erase(rest, banners.end());
}

void add_lifecycle_banners(Banners& banners, const Lifecycle& lifecycle) {
  const auto& [retraction, supersession, erasure] = lifecycle;
  if (erasure)
    banners.push_back(
        {"bad", "Its bytes were erased on " + minute_of(erasure->at), erasure->reason});
  if (retraction)
    banners.push_back({"bad", "Retracted on " + minute_of(retraction->at), retraction->reason});
  if (supersession) {
    banners.push_back({"caution", "Superseded on " + minute_of(supersession->at),
                       supersession->reason, page_of(supersession->successor),
                       "Go to its successor"});
  }
}

Banner upheld_banner(const Snapshot& log, const Doubt& doubt) {
  const NoteFate fate =
      fate_of(log, find_record(log, doubt.about.value()).value().first, log.size());
  return {tone_of(doubt),
          capitalised(doubt.finding),
          doubt.reason,
          page_of(*doubt.about),
          "See the report",
          fate.withdrawn ? "Its reporter has withdrawn it, but the ruling stands."
                         : (fate.hides_words() ? "" : "The report says: ") +
                               note_text(note_with_words(log, fate)),
          "doubt",
          doubt.about};
}

void add_doubt_banners(Banners& banners, const Snapshot& log, const Present& record) {
  std::vector<Doubt> upheld;
  for (const Doubt& doubt : doubts_about(record)) {
    switch (doubt.ground) {
      case Doubt::Ground::failed:
        banners.push_back({tone_of(doubt), capitalised(doubt.finding),
                           "It is not ranked, and no rerun can verify it."});
        break;
      case Doubt::Ground::report_upheld:
        upheld.push_back(doubt);
        break;
      case Doubt::Ground::manifest_retracted:
      case Doubt::Ground::manifest_superseded:
        banners.push_back(
            {tone_of(doubt), capitalised(doubt.finding) + " on " + minute_of(doubt.at.value()),
             doubt.reason, page_of(doubt.about.value()), "See its page", "", "doubt", doubt.about});
        break;
      case Doubt::Ground::reruns_disagreed:
        break;  // The headline has these, each with its gap.
    }
  }
  if (upheld.empty()) return;
  const std::size_t first = banners.size();
  const std::size_t shown = std::min(upheld.size(), most_upheld_shown);
  for (const Doubt& doubt : std::span(upheld).first(shown))
    banners.push_back(upheld_banner(log, doubt));
  if (shown < upheld.size()) {
    banners.push_back({"bad",
                       "A maintainer upheld " + counted(upheld.size() - shown, "more report"),
                       "Its JSON lists them all.", "/v1/records/" + record.digest.str(),
                       "See the JSON", "", "more-reports"});
  }
  fold_after(banners, first, counted(upheld.size() - 1, "more report"));
}

void add_note_banners(Banners& banners, const Snapshot& log, const LoggedStatement& logged) {
  if (fate_of(log, logged.position, log.size()).withdrawn) {
    banners.push_back(
        {"bad", "Withdrawn by its author", "Its statement stays in the log.", "", "",
         logged.ruling == Ruling::upheld ? "The maintainer's ruling still stands." : "", "doubt",
         logged.statement->digest});
  }
  if (logged.ruling) {
    banners.push_back({logged.ruling == Ruling::upheld ? "caution" : "plain",
                       fmt::format("A maintainer {} this report", name_of(*logged.ruling)),
                       logged.ruling_reason});
  }
}

void add_replaced_banners(Banners& banners, const Snapshot& log, const Digest& successor,
                          FeedIndex& decisions) {
  const std::vector<Digest> replaced = decisions.replaced_by(log, successor);
  const std::size_t shown = std::min(replaced.size(), most_replaced_shown);
  const std::size_t first = banners.size();
  for (const Digest& old : std::span(replaced).first(shown)) {
    const auto supersession = lifecycle_of(log, old).supersession;
    if (!supersession || supersession->successor != successor) continue;  // It is newer than `log`.
    const auto record = find_standing(log, old);
    banners.push_back({"plain",
                       "It replaces " + (record ? summarise(log, *record).heading() : old.str()),
                       supersession->reason, page_of(old), "See what it replaces", "", "remark"});
  }
  if (banners.size() == first) return;
  if (shown < replaced.size())
    banners.back().aside = "It also replaces " + counted(replaced.size() - shown, "other") + '.';
  fold_after(banners, first, fmt::format("{} more", replaced.size() - 1));
}

}  // namespace

PlainJson banners_model(const Snapshot& log, const Present& record, FeedIndex& decisions) {
  Banners banners;
  add_lifecycle_banners(banners, record.lifecycle);
  add_doubt_banners(banners, log, record);
  if (record.statement && record.statement->statement->note() != nullptr)
    add_note_banners(banners, log, *record.statement);
  for (const Warning& warning : record.warnings)
    banners.push_back({"caution", fmt::format("Warning: {}", warning.code.name), warning.message});
  add_replaced_banners(banners, log, record.digest, decisions);
  if (record.is_self_published()) {
    banners.push_back({"plain", "Self-published by " + record.publisher->name,
                       "No publisher has listed it, so it is ranked only while it is verified."});
  }
  if (record.run && record.run->rerun_of) {
    banners.push_back({"plain", "The result of a controlled rerun",
                       "It is evidence for its original, and is not ranked.",
                       page_of(*record.run->rerun_of), "Go to the original"});
  }
  PlainJson list;
  for (const Banner& banner : banners) list.push_back(banner_model(banner));
  return list;
}

}  // namespace kledger
