#pragma once

#include <string>
#include <utility>
#include <vector>

#include "ledger/json/schema.hpp"

namespace kledger {

/// What is said about a manifest outside its digest: its metadata, upstream ids, source,
/// attribution, project and publication date.
class Listing {
 public:
  /// Throws `BAD_LISTING`.
  explicit Listing(const Json& value);

  /// Puts a listing together again from its bytes() and ids(), and checks nothing.
  Listing(std::string bytes, std::vector<std::string> ids)
      : bytes_(std::move(bytes)), ids_(std::move(ids)) {}

  [[nodiscard]] const std::string& bytes() const { return bytes_; }  ///< Canonical JSON.
  [[nodiscard]] Digest digest() const { return Digest::of(bytes_); }
  [[nodiscard]] const std::vector<std::string>& ids() const { return ids_; }
  [[nodiscard]] Json json() const;

  static const Schema& schema();

 private:
  std::string bytes_;
  std::vector<std::string> ids_;
};

/// Each member of `later` replaces that of `earlier`, except that ids accumulate.
Json merge_listings(Json earlier, const Json& later);

}  // namespace kledger
