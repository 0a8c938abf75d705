#include "verifier/web/pages.hpp"

#include <utility>

#include "ledger/base/text.hpp"
#include "verifier/api/record_lists.hpp"
#include "verifier/api/statement_lists.hpp"
#include "verifier/assets/assets.hpp"
#include "verifier/http/exchange.hpp"
#include "verifier/verdict/to_json.hpp"
#include "verifier/web/citation_routes.hpp"
#include "verifier/web/feed_index.hpp"
#include "verifier/web/models.hpp"
#include "verifier/web/responses.hpp"

namespace kledger {
namespace {

Response compare_page(const Visit& visit) try {
  return page(visit, "compare", compare_model(visit));
} catch (const Error& error) {
  return refused_form(visit, "compare", compare_form(visit.request), error);
}

Response home_page(const Visit& visit, bool can_clone) {
  const Health& health = visit.health;
  PlainJson model = log_model(visit, 6);
  model.update({{"title", "Check a KernelIndex citation"},
                {"canClone", can_clone},
                {"role", health.is_writer ? "writer" : "mirror"}});
  if (health.synced_at) model["syncedAt"] = minute_of(*health.synced_at);
  if (health.audited_at)
    model["audit"] = {{"when", minute_of(*health.audited_at)},
                      {"size", health.audited_size},
                      {"outcome", health.audit_passed ? "passed" : "failed"}};
  return page(visit, "home", std::move(model));
}

// The page that a search names outright, if its words are a reference to something here. Twelve
// hex digits may also be part of a title.
std::string page_named(const Snapshot& log, const std::string& words) {
  const auto ref = ref_searched_for(words);
  if (!ref) return "";
  if (const auto key = find_comparison_key(log, *ref)) return "/groups/" + key->str();
  const Answer answer = ask(log, *ref, {}, 0);
  if (const auto* unresolved = std::get_if<Unresolved>(&answer);
      unresolved != nullptr && unresolved->is_absent)
    return "";
  const RecordVerdict verdict = require_resolved(answer);
  const auto* absent = std::get_if<Absent>(&verdict.record);
  return absent != nullptr && !absent->revoked_entry ? ""
                                                     : page_of(verdict.require_present().digest);
}

Response search_page(const Visit& visit, const SearchIndex& search) {
  if (const std::string named = page_named(visit.log, visit.request.text("q")); !named.empty())
    return see_other(named);
  return page(visit, "search", search_model(visit, search));
}

Response operation_page(const Visit& visit, const SearchIndex& search) {
  const PlainJson model = operation_model(visit, search);
  return page(visit, "operation", model, model.contains("problem") ? 400 : 200);
}

Response static_file(const Request& request) {
  const std::string& path = request.path;
  const auto bytes = find_asset("static/" + request.text("name"));
  if (!bytes) throw refused(code::not_found, "there is nothing at {}", excerpt(path));
  const char* type = path.ends_with(".js")    ? "text/javascript; charset=utf-8"
                     : path.ends_with(".css") ? "text/css; charset=utf-8"
                                              : "image/svg+xml";
  return {200, type, std::string(*bytes), {{"ETag", "W/\"" + Digest::of(*bytes).hex() + '"'}}};
}

void add_feed_and_badge(Router& router, const Ledger& ledger, const Site& site,
                        const std::shared_ptr<FeedIndex>& index) {
  const auto add = [&](Route route, Lane lane, const char* file, auto model) {
    route.handler = [&ledger, site, type = route.type, file, model](const Request& request) {
      return visit_with(request, ledger, site,
                        [&](const Visit& visit) { return xml_response(type, file, model(visit)); });
    };
    router.add(std::move(route), lane);
  };
  add({"GET",
       "/feed.atom",
       "An Atom feed of corrections, reruns, upheld reports and policies",
       {},
       {{"run", "The runs to follow, with commas between them", schema::text()},
        {"before", "Only what came before this entry", schema::integer(0)},
        Signers::parameters()[0],
        Signers::parameters()[1]},
       "application/atom+xml; charset=utf-8"},
      Lane::scan, "feed.atom", [index](const Visit& visit) { return feed_model(visit, *index); });
  for (const char* pattern : {"/runs/{ref}/badge.svg", "/serving-runs/{ref}/badge.svg"}) {
    add({"GET",
         pattern,
         "A run's value, level and lifecycle, as a picture",
         {},
         {},
         "image/svg+xml"},
        Lane::page, "badge.svg", badge_model);
  }
}

}  // namespace

void add_pages(Router& router, const Ledger& ledger, const Site& site) {
  using Builder = std::function<Response(const Visit&)>;
  const auto add = [&](auto lane, std::string_view pattern, const char* summary, Builder build,
                       std::vector<Parameter> query = {}) {
    const auto handler = [&ledger, site, build = std::move(build)](const Request& request) {
      return visit_with(request, ledger, site, [&build](const Visit& visit) {
        try {
          return build(visit);
        } catch (const Error& error) {
          return error_page(visit, error);
        }
      });
    };
    router.add({"GET", pattern, summary, handler, std::move(query), "text/html"}, lane);
  };
  const auto plain = [](const char* name, PlainJson (*model)(const Visit&)) {
    return [name, model](const Visit& visit) { return page(visit, name, model(visit)); };
  };
  const auto decisions = std::make_shared<FeedIndex>();
  const auto record_page = [site, decisions](const Visit& visit) {
    const RecordVerdict verdict =
        require_ranked(visit.log, Ref::parse(visit.request.text("ref")), "", most_events_on_a_page);
    PlainJson model = record_model(visit, verdict.require_present(), *decisions);
    model["trust"] = site.trust();
    return page(visit, "record", std::move(model));
  };
  const auto lane_of_group = [](const Request& request) {
    return request.text("size").empty() ? Lane::page : Lane::scan;
  };
  const auto place = [](const char* name, const char* description) {
    return Parameter{name, description, schema::integer(0)};
  };
  const std::vector<Parameter> lists{place("reruns", "The first rerun to show"),
                                     place("attestations", "The first attestation to show"),
                                     place("reports", "The first report to show")};
  const Parameter cursor = place("cursor", "Where the page starts");
  std::vector<Parameter> filters = record_filters();
  std::erase_if(
      filters, [](const Parameter& filter) { return contains("search order limit", filter.name); });
  filters.push_back({"order", "The best match first, which is the default, or the fastest",
                     schema::one_of({"best", "value"})});
  filters.push_back({"q", "Words, or a reference to a record", schema::text()});
  const bool can_clone = ledger.location().repository().has_value();

  add(Lane::page, "/", "The home page",
      [can_clone](const Visit& visit) { return home_page(visit, can_clone); });
  add(Lane::page, "/runs/{ref}", "The page of a run, or of any other record", record_page, lists);
  add(Lane::page, "/serving-runs/{ref}", "The same page, at KernelIndex's other address",
      record_page, lists);
  add(
      Lane::scan, "/search", "A page of the records that match",
      [&search = site.search](const Visit& visit) { return search_page(visit, search); }, filters);
  add(Lane::scan, "/operations/{ref}", "An operation's page",
      [&search = site.search](const Visit& visit) { return operation_page(visit, search); },
      {cursor,
       place("group", "The first group of that workload to show"),
       {"hardware", "A hardware product, or whole words of one", schema::text()},
       {"shape", "Axes with their sizes, such as m=128 n=7168", schema::text()}});
  add(lane_of_group, "/groups/{ref}", "A comparison group's page", plain("group", group_model),
      {place("from", "The first run to show"), place("size", "An earlier size of the log")});
  add(Lane::page, "/compare", "A page of two runs side by side", compare_page,
      {{"a", "One run", schema::text()}, {"b", "The other", schema::text()}});
  add(Lane::scan, "/notes", "A page of the notes, open reports first", plain("notes", notes_model),
      {cursor, {"open", "Only the open reports", schema::boolean()}});
  add(Lane::page, "/log", "A page of the log, newest first",
      plain("log", [](const Visit& visit) { return log_model(visit, 50); }),
      {place("before", "Only the entries before this one")});
  for (const auto& [path, kind] : {std::pair("/runs", "BenchmarkRun"),
                                   {"/serving-runs", "ServingRun"},
                                   {"/operations", "OperationSpec"}}) {
    add(Lane::page, path, "Leads to the search for records of this kind",
        [address = std::string("/search?kind=") + kind](const Visit&) {
          return see_other(address);
        });
  }
  add_citation_routes(router, ledger, site);
  add_feed_and_badge(router, ledger, site, decisions);
  router.set_error_handler([&router, &ledger, site](const Request& request, const Error& error) {
    return answer_for_browsers(request, error, router, ledger, site);
  });
  router.add({"GET", "/static/{name}", "The pages' styles and scripts", static_file, {}, "*/*"});
  router.add({"GET",
              "/trust",
              "This server's trust file; compare it with one from elsewhere",
              [site](const Request&) { return Response{200, text_type, site.trust()}; },
              {},
              text_type});
}

}  // namespace kledger
