#pragma once

// The statements of a feed, in words.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "verifier/verdict/verdict.hpp"

namespace kledger {

struct FeedItem {
  std::string title;
  std::vector<std::string> lines;
  Digest record;  ///< The one whose page tells more.
};

/// Words the statements of one view. It repeats nothing that a stranger wrote, since a feed reader
/// would keep that after a maintainer had hidden it.
class FeedWriter {
 public:
  explicit FeedWriter(const View& log) : log_(log) {}

  /// Requires a statement that a FeedIndex has listed.
  FeedItem item_at(Position position);

  /// Gives a record's title, with a run's value or another record's kind. Many share a title.
  std::string name(const Digest& record);

 private:
  const Summary* summary(const Digest& record);
  FeedItem rerun_item(const ControlledRerun& rerun, Position position);
  FeedItem ruling_item(const Moderation& ruling);

  const View& log_;
  std::map<Digest, std::optional<Summary>> summaries_;
};

}  // namespace kledger
