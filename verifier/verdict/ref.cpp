#include "verifier/verdict/ref.hpp"

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"

namespace kledger {
namespace {

constexpr std::size_t shortest_prefix = 12;

std::string_view last_path_segment(std::string_view url) {
  url = url.substr(0, url.find_first_of("?#"));
  while (url.ends_with('/')) url.remove_suffix(1);
  return url.substr(url.rfind('/') + 1);
}

}  // namespace

std::optional<Ref> Ref::read(std::string_view text) {
  const std::string lower = replace_all(replace_all(to_lower(trim(text)), "…", "."), "%3a", ":");
  std::string_view rest =
      contains(lower, "runs/") || contains(lower, "records/") ? last_path_segment(lower) : lower;
  while (rest.ends_with('.')) rest.remove_suffix(1);
  if (is_uuid(rest)) return Ref{Form::id, std::string(rest)};
  consume(rest, "sha256:");
  if (all_hex(rest) && rest.size() >= shortest_prefix && rest.size() <= 64) {
    return Ref{rest.size() == 64 ? Form::digest : Form::prefix, std::string(rest)};
  }
  return std::nullopt;
}

Ref Ref::parse(std::string_view text) {
  if (auto ref = read(text)) return std::move(*ref);
  throw Error(Failure::usage, code::bad_ref, why_not(text));
}

std::string Ref::why_not(std::string_view text) {
  const std::string rest = to_lower(trim(text));
  std::string why = "give a digest, 12 or more of its first digits, a run's id, or a link to it";
  if (rest.size() == 8 && all_hex(rest)) {
    why.insert(
        0,
        "the 8 characters on a run page are a timestamp that hundreds of runs share, not an id; ");
  }
  return fmt::format("{} names no record: {}", excerpt(text), why);
}

}  // namespace kledger
