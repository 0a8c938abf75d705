#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace kledger {

/// Why an operation failed. The values are the exit codes of `kledger`.
enum class Failure {
  refused = 1,      ///< The input is invalid, or a claim is proven false.
  usage = 2,        ///< The request itself makes no sense.
  uncheckable = 3,  ///< Nothing is known: disk, network, too old, or too new a format.
};

/// The one exception type that kledger throws on purpose.
class Error : public std::runtime_error {
 public:
  Error(Failure failure, std::string code, const std::string& message)
      : std::runtime_error(message), failure_(failure), code_(std::move(code)) {}

  [[nodiscard]] Failure failure() const { return failure_; }

  /// A stable name such as `DIGEST_MISMATCH`. Messages may change; codes do not.
  [[nodiscard]] const std::string& code() const { return code_; }

  /// The same error, with the place where it happened in front of its message.
  [[nodiscard]] Error at(const std::string& place) const {
    return {failure_, code_, place + ": " + what()};
  }

 private:
  Failure failure_;
  std::string code_;
};

}  // namespace kledger
