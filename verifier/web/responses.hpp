#pragma once

// A model or an error as an HTTP response, with the frame and the headers that all of them have.

#include <functional>
#include <string_view>

#include "verifier/web/models.hpp"
#include "verifier/web/pages.hpp"

namespace kledger {

/// Gives `build` the ledger and the daemon's health as they are now.
Response visit_with(const Request& request, const Ledger& ledger, const Site& site,
                    const std::function<Response(const Visit&)>& build);

Response page(const Visit& visit, std::string_view name, PlainJson model, unsigned status = 200);
Response error_page(const Visit& visit, const Error& error);

/// Shows a form again as it was filled in, with why it was refused.
Response refused_form(const Visit& visit, std::string_view name, PlainJson form,
                      const Error& error);

/// A feed or a badge. Programs poll those, so it has an entity tag.
Response xml_response(const char* type, std::string_view file, const PlainJson& model);

/// Answers an error that no page has caught. A browser gets a page, or is sent on from an address
/// with a final slash. Other clients get a problem, as everyone does from the API's own routes.
Response answer_for_browsers(const Request& request, const Error& error, const Router& router,
                             const Ledger& ledger, const Site& site);

Response see_other(const std::string& address);

}  // namespace kledger
