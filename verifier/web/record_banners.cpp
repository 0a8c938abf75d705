#include <algorithm>
#include <span>
#include <vector>

#include "ledger/base/text.hpp"
#include "verifier/web/record_parts.hpp"

namespace kledger {
namespace {

constexpr std::size_t most_replaced_shown = 10;

struct Banner {
  const char* tone;
  std::string lead;
  std::string text;
  std::string href{};
  std::string link{};
  std::string aside{};

  /// The record's proof does not show it, so the panel repeats it as the server's word.
  bool is_unproven_doubt = false;
};

using Banners = std::vector<Banner>;

void add_lifecycle_banners(Banners& banners, const Lifecycle& lifecycle) {
  const auto& [retraction, supersession] = lifecycle;
  if (retraction)
    banners.push_back({"bad", "Retracted on " + minute_of(retraction->at), retraction->reason});
  if (supersession) {
    banners.push_back({"caution", "Superseded on " + minute_of(supersession->at),
                       supersession->reason, page_of(supersession->successor),
                       "Go to its successor"});
  }
}

void add_ended_manifest_banners(Banners& banners, const View& log, const Present& run) {
  for (const NamedManifest& named : run.references) {
    const auto [retraction, supersession] = lifecycle_of(log, named.digest);
    if (!retraction && !supersession) continue;
    banners.push_back({retraction ? "bad" : "caution",
                       fmt::format("Its {} was {} on {}", name_of(named.part),
                                   retraction ? "retracted" : "superseded",
                                   minute_of(retraction ? retraction->at : supersession->at)),
                       retraction ? retraction->reason : supersession->reason,
                       page_of(named.digest), fmt::format("See the {}", name_of(named.part)), "",
                       true});
  }
}

std::string reason_for_ruling(const Snapshot& log, const Digest& report, FeedIndex& decisions) {
  return log.statement(decisions.ruling_on(log, report))->as<Moderation>()->reason;
}

void add_upheld_banners(Banners& banners, const Snapshot& log, const Digest& run,
                        FeedIndex& decisions) {
  std::vector<NoteFate> upheld;
  log.read_notes(run, log.size(), [&](const NoteFates& notes) {
    for (const Position position : notes.upheld()) upheld.push_back(*notes.find(position));
  });
  for (const NoteFate& fate : upheld) {
    const auto statement = log.statement(fate.position);
    const Report& report = *statement->as<Report>();
    banners.push_back({"caution",
                       "A maintainer upheld a report: " + words_of(name_of(report.reason)),
                       reason_for_ruling(log, statement->digest, decisions),
                       page_of(statement->digest), "See the report",
                       fate.withdrawn ? "Its reporter has withdrawn it, but the ruling stands."
                                      : "The report says: " + report.text,
                       true});
  }
}

void add_note_banners(Banners& banners, const Snapshot& log, const LoggedStatement& logged,
                      FeedIndex& decisions) {
  NoteFate fate{};
  log.read_notes(logged.statement->target(), log.size(),
                 [&](const NoteFates& notes) { fate = *notes.find(logged.position); });
  if (fate.withdrawn) {
    banners.push_back(
        {"bad", "Withdrawn by its author", "It stays in the log, as everything does.", "", "",
         fate.ruling == Ruling::upheld ? "The maintainer's ruling still stands." : "", true});
  }
  if (fate.ruling) {
    banners.push_back({fate.ruling == Ruling::upheld ? "caution" : "plain",
                       fmt::format("A maintainer {} this report", name_of(*fate.ruling)),
                       reason_for_ruling(log, logged.statement->digest, decisions)});
  }
}

void add_replaced_banners(Banners& banners, const Snapshot& log, const Digest& successor,
                          FeedIndex& decisions) {
  const std::vector<Digest> replaced = decisions.replaced_by(log, successor);
  const std::size_t shown = std::min(replaced.size(), most_replaced_shown);
  for (const Digest& old : std::span(replaced).first(shown)) {
    const auto supersession = lifecycle_of(log, old).supersession.value();
    const auto record = find_standing(log, old);
    banners.push_back({"plain",
                       "It replaces " + (record ? summarise(log, *record).heading() : old.str()),
                       supersession.reason, page_of(old), "See what it replaces"});
  }
  if (shown < replaced.size())
    banners.back().aside = "It also replaces " + counted(replaced.size() - shown, "other") + '.';
}

}  // namespace

BannersModel banners_model(const Snapshot& log, const Present& record, FeedIndex& decisions) {
  Banners banners;
  add_lifecycle_banners(banners, record.lifecycle);
  add_ended_manifest_banners(banners, log, record);
  if (record.run) add_upheld_banners(banners, log, record.digest, decisions);
  if (record.statement && record.statement->statement->note() != nullptr)
    add_note_banners(banners, log, *record.statement, decisions);
  for (const Warning& warning : record.warnings)
    banners.push_back({"caution", fmt::format("Warning: {}", warning.code.name), warning.message});
  add_replaced_banners(banners, log, record.digest, decisions);
  if (record.run && record.run->rerun_of) {
    banners.push_back({"plain", "The result of a controlled rerun",
                       "It is evidence for its original, and is not ranked.",
                       page_of(*record.run->rerun_of), "Go to the original"});
  }
  PlainJson list;
  for (const Banner& banner : banners) {
    list.push_back({{"tone", banner.tone},
                    {"lead", banner.lead},
                    {"text", banner.text},
                    {"href", banner.href},
                    {"link", banner.link},
                    {"aside", banner.aside},
                    {"isDoubt", banner.is_unproven_doubt}});
  }
  return {list, std::ranges::any_of(banners, &Banner::is_unproven_doubt)};
}

}  // namespace kledger
