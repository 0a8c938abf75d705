#include "verifier/citation/cite.hpp"

#include <cmath>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/json/plain.hpp"
#include "ledger/system/http_client.hpp"
#include "verifier/citation/tex_text.hpp"
#include "verifier/verdict/readable.hpp"
#include "verifier/verdict/sections.hpp"
#include "verifier/verdict/upstream_names.hpp"
#include "verifier/verdict/verdict.hpp"

namespace kledger {
namespace {

constexpr std::size_t digits_in_key = 12;

std::string quoted_value(const Present& record) {
  const auto& primary = record.facts.primary;
  if (!primary) return "";
  if (record.kind() != Kind::serving_run)
    return fmt::format("{} ({}). ", primary->display(), primary->statistic);
  return fmt::format("{} ({}, {}). ", detailed_value(*primary), metric_in_words(*primary),
                     primary->statistic);
}

std::string credit(const Present& record) {
  const Description& listed = record.description;
  if (record.is_self_published())
    return fmt::format("Self-published by {}. ", record.publisher->name);
  if (record.kind() == Kind::serving_run && !listed.attribution.empty())
    return listed.attribution + ". ";
  if (!listed.source.empty()) return fmt::format("Reported by {}. ", listed.source);
  return record.publisher ? fmt::format("Published by {}. ", record.publisher->name) : "";
}

std::string author_of(const Present& record) {
  const Description& listed = record.description;
  if (record.is_self_published()) return record.publisher->name;
  if (!listed.project.empty() && !is_listed_under_another(record)) return listed.project;
  return listed.source.empty() ? "KernelIndex" : listed.source;
}

// The successor goes unnamed, since its digest would read as a second citation.
std::string caveats_of(const Present& record) {
  std::string caveats;
  if (record.lifecycle.retraction) caveats += "Retracted. ";
  if (record.lifecycle.supersession) caveats += "Superseded. ";
  if (record.lifecycle.erasure) caveats += "Erased. ";
  if (record.run && has_failed(record.facts))
    caveats += fmt::format("Failed ({}). ", readable_name(record.facts.status));
  return caveats;
}

// Returns the number and the unit.
std::pair<std::string, std::string> styled_value(const Present& record, const MacroStyle& style) {
  const Measurement base = record.facts.primary->in_base_unit();
  const std::string shown =
      record.kind() == Kind::serving_run ? detailed_value(base) : record.facts.primary->display();
  const std::size_t space = std::min(shown.find(' '), shown.size());
  const std::string unit = style.unit.empty() ? std::string(trim(shown.substr(space)))
                                              : replace_all(style.unit, "us", "µs");
  if (style.unit.empty() && !style.digits) return {shown.substr(0, space), unit};
  const auto exponent = time_unit_exponent(unit);
  if (!style.unit.empty() && (!exponent || base.unit != "ns"))
    throw bad_usage("--unit is ns, us, ms or s, for a run that measured a time; this one has {}",
                    shown);
  const double value = std::abs(base.value) / std::pow(10, exponent.value_or(0));
  const int whole_digits = value > 0 ? static_cast<int>(std::floor(std::log10(value))) + 1 : 1;
  const int decimals = style.digits.value_or(std::max(whole_digits, 4)) - whole_digits;
  const double step = std::pow(10, std::max(-decimals, 0));
  return {to_fixed(decimals < 0 ? std::round(value / step) * step : value, std::max(decimals, 0)),
          unit};
}

std::string brief_of(const Present& record) {
  std::string value = quoted_value(record);
  if (record.run && !trim(record.run->hardware).empty() &&
      !contains(record.heading(), words(record.run->hardware).back()))
    value = fmt::format("{}n {}. ", value.empty() ? "O" : value.substr(0, value.size() - 2) + " o",
                        record.run->hardware);
  return value + replace_all(credit(record), "Reported by ", "");
}

// A command's name has only letters, so the digits 0 to 9 become g to p.
std::string as_letters(std::string hex) {
  for (char& c : hex)
    if (is_digit(c)) c = static_cast<char>('g' + (c - '0'));
  return hex;
}

PlainJson date_parts(const std::string& date) {
  std::vector<int> parts;
  for (const std::string_view part : split(date, '-'))
    parts.push_back(std::stoi(std::string(part)));
  return {{"date-parts", PlainJson::array({parts})}};
}

}  // namespace

CitationWriter::CitationWriter(const Present& record, const RecordLinks& links, Time accessed,
                               const MacroStyle& style)
    : digest_(record.digest),
      key_("kernelindex-" + digest_.hex().substr(0, digits_in_key)),
      title_(printable(record.heading())),
      author_(printable(author_of(record))),
      source_(printable(record.description.source)),
      caveats_(printable(caveats_of(record))),
      brief_(caveats_ + printable(brief_of(record))),
      macro_name_(style.name.empty() ? "ki" + as_letters(digest_.hex().substr(0, digits_in_key))
                                     : style.name),
      published_(record.description.published.empty() ? format_date(record.at)
                                                      : record.description.published),
      accessed_(format_date(accessed)),
      macros_(macros_of(record, style)) {
  const bool serving = record.kind() == Kind::serving_run;
  const std::string id =
      record.run && !record.description.ids.empty() ? record.description.ids.front() : "";
  const std::string what = record.run ? std::string(serving ? "serving " : "") + "run" : "record";
  remarks_ = caveats_ + printable(fmt::format("{}{}KernelIndex {} {}", quoted_value(record),
                                              credit(record), what, id.empty() ? "" : id + ", "));
  const std::string home = percent_encode(links.home, ":/[]");
  if (!links.page.empty()) {
    permalink_ = fmt::format("{}/{}#{}", home, links.page, digest_.str());
  } else if (!id.empty()) {
    permalink_ = fmt::format("https://kernelindex.com/{}runs/{}", serving ? "serving-" : "", id);
  } else if (!home.empty()) {
    permalink_ = fmt::format("{}/runs/{}", home, digest_.str());
  }
}

std::vector<CitationWriter::Macro> CitationWriter::macros_of(const Present& record,
                                                             const MacroStyle& style) {
  std::vector<Macro> macros;
  if (record.facts.primary) {
    const auto [digits, symbol] = styled_value(record, style);
    const std::string number = replace_all(tex_text(printable(digits)), ",", "{,}");
    const std::string unit = tex_text(printable(symbol));
    macros = {{"Value", number + '~' + unit}, {"Number", number}, {"Unit", unit}};
  } else if (!style.unit.empty() || style.digits) {
    throw bad_usage("{} has no value to give a unit or digits to", record.digest.str());
  }
  if (const auto factor = speedup_of(record); factor && *factor > 0)
    macros.push_back({"Speedup", to_fixed(*factor, 2) + "\\ensuremath{\\times}"});
  if (const auto score = score_of(record).number(); score && *score >= 0)
    macros.push_back({"Score", to_fixed(*score, 4)});
  if (record.run && !record.run->hardware.empty())
    macros.push_back({"Hardware", tex_text(printable(record.run->hardware))});
  return macros;
}

std::string CitationWriter::with_access_date(const std::string& link) const {
  return (permalink_.empty() ? "" : link + ". ") + "Accessed " + accessed_;
}

std::string CitationWriter::text() const {
  return fmt::format("{}. {}. {}.\n", title_, note(), with_access_date(permalink_));
}

// Every style prints `howpublished` once, so all that is checked goes there. With a link, 16 digits
// of the digest are enough to bind it. No style prints the field `digest`.
std::string CitationWriter::bibtex() const {
  std::string author = printable_in_tex(author_);
  if (author.empty()) author = printable_in_tex(source_);
  if (author.empty()) author = "KernelIndex";

  // \url never breaks an id or a digest. An id fits a column in the text's own font, but a digest
  // fits in none, and so cannot be in a link.
  const bool fits = !permalink_.ends_with(digest_.hex());
  const std::string link =
      fits ? "{\\def\\UrlFont{}\\url{" + permalink_ + "}}" : tex_breakable(permalink_);

  const std::vector<std::pair<std::string_view, std::string>> fields{
      {"title", '{' + tex_text(title_) + '}'},
      {"author", bibtex_name(author)},
      {"year", published_.substr(0, 4)},
      {"howpublished",
       tex_text(brief_) + (permalink_.empty() ? "KernelIndex record \\texttt{sha256:}" +
                                                    tex_breakable(digest_.hex())
                                              : digest_.str().substr(0, 23) + ", " + link)},
      {"digest", digest_.str()}};
  // An @ would start an entry, even in a comment.
  std::string entry = author == author_ ? ""
                                        : "% By " + replace_all(author_, "@", " at ") +
                                              ", which pdflatex cannot print.\n";
  entry += "@misc{" + key_ + ",\n";
  for (const auto& [name, value] : fields)
    if (!value.empty()) entry += fmt::format("  {:<12} = {{{}}},\n", name, value);
  return entry + "}\n";
}

// Most styles drop `note`, so `archive_location` repeats the caveats and the digest.
PlainJson CitationWriter::csl() const {
  PlainJson item{{"id", key_},
                 {"type", "dataset"},
                 {"title", title_},
                 {"author", PlainJson::array({{{"literal", author_}}})},
                 {"publisher", "KernelIndex"},
                 {"note", note() + '.'},
                 {"archive_location", caveats_ + digest_.str()},
                 {"issued", date_parts(published_)},
                 {"accessed", date_parts(accessed_)}};
  set_if_given(item, "URL", permalink_);
  return PlainJson::array({item});
}

std::string CitationWriter::latex() const {
  std::string lines = fmt::format("% {}{}\n", caveats_, title_);
  const auto define = [&](std::string_view fact, std::string_view tex) {
    lines += fmt::format("\\newcommand{{\\{}{}}}{{{}}}\n", macro_name_, fact, tex);
  };
  define("Key", key_);
  if (!caveats_.empty()) define("Caveat", tex_text(trim(caveats_)));
  for (const Macro& macro : macros_) define(macro.fact, macro.tex);
  return lines;
}

}  // namespace kledger
