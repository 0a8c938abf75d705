#include "ledger/json/schema.hpp"

#include "ledger/base/bytes.hpp"
#include "ledger/base/text.hpp"
#include "ledger/base/time.hpp"

namespace kledger {

using Type = Schema::Node::Type;

Schema::Schema(Node node) : node_(std::make_shared<Node>(std::move(node))) {}

Schema Schema::where(Rule rule) const {
  Node node = *node_;
  node.rules.push_back(rule);
  return Schema(std::move(node));
}

Json Schema::to_json_schema() const {
  const Node& node = *node_;
  Json out = Json::object();
  const auto set_size = [&](const char* fewest, const char* most) {
    if (node.fewest > 0) out.set(fewest, node.fewest);
    if (node.most != schema::any_size) out.set(most, node.most);
  };
  switch (node.type) {
    case Type::anything:
      break;
    case Type::boolean:
      out.set("type", "boolean");
      break;
    case Type::number:
    case Type::integer:
      out.set("type", node.type == Type::number ? "number" : "integer");
      if (node.minimum == std::numeric_limits<double>::denorm_min()) {
        out.set("exclusiveMinimum", 0);
      } else if (node.minimum > -schema::any_number) {
        out.set("minimum", node.minimum);
      }
      if (node.maximum < schema::any_number) out.set("maximum", node.maximum);
      break;
    case Type::text:
      out.set("type", "string").set_if_given("pattern", node.format.pattern);
      if (!node.options.empty()) out.set("enum", node.options);
      set_size("minLength", "maxLength");
      break;
    case Type::array:
      out.set("type", "array").set("items", node.parts[0].to_json_schema());
      set_size("minItems", "maxItems");
      break;
    case Type::dictionary:
      out.set("type", "object").set("propertyNames", node.parts[0].to_json_schema());
      out.set("additionalProperties", node.parts[1].to_json_schema());
      break;
    case Type::object: {
      Json properties = Json::object();
      Json required;
      for (const schema::Field& field : node.fields) {
        properties.set(field.name, field.schema.to_json_schema());
        if (field.required) required.push(field.name);
      }
      out.set("type", "object").set("properties", properties).set("additionalProperties", false);
      out.set_if_given("required", required);
      break;
    }
    case Type::either:
      out.set("anyOf",
              Json::array({node.parts[0].to_json_schema(), node.parts[1].to_json_schema()}));
      break;
  }
  return out;
}

namespace schema {

Schema anything() {
  return Schema({});
}

Schema boolean() {
  return Schema({.type = Type::boolean});
}

Schema number(double minimum, double maximum) {
  return Schema({.type = Type::number, .minimum = minimum, .maximum = maximum});
}

Schema integer(double minimum, double maximum) {
  return Schema({.type = Type::integer, .minimum = minimum, .maximum = maximum});
}

Schema text(std::size_t most_characters) {
  return Schema({.type = Type::text, .most = most_characters});
}

Schema text(const Format& format, std::size_t most_characters) {
  return Schema({.type = Type::text, .most = most_characters, .format = format});
}

Schema filled_text(std::size_t most_characters) {
  return Schema({.type = Type::text, .fewest = 1, .most = most_characters});
}

Schema one_of(std::vector<std::string_view> texts) {
  return Schema({.type = Type::text, .options = std::move(texts)});
}

Schema array(Schema item, std::size_t fewest, std::size_t most) {
  return Schema({.type = Type::array, .fewest = fewest, .most = most, .parts = {std::move(item)}});
}

Schema dictionary(Schema key, Schema value) {
  return Schema({.type = Type::dictionary, .parts = {std::move(key), std::move(value)}});
}

Schema object(std::vector<Field> fields) {
  return Schema({.type = Type::object, .fields = std::move(fields)});
}

Schema either(Schema first, Schema second) {
  return Schema({.type = Type::either, .parts = {std::move(first), std::move(second)}});
}

Field required(std::string_view name, Schema schema) {
  return {name, std::move(schema), true};
}

Field optional(std::string_view name, Schema schema) {
  return {name, std::move(schema), false};
}

Schema any_object() {
  return dictionary(text(), anything());
}

Schema digest() {
  return text({"a digest (sha256: and 64 lower-case hex digits)", "^sha256:[0-9a-f]{64}$",
               [](std::string_view text) {
                 return consume(text, "sha256:") && text.size() == 64 && all_hex(text);
               }});
}

Schema uuid() {
  return text({"a lower-case UUID", "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$", is_uuid});
}

Schema https_url() {
  return text({"an https URL", "^[hH][tT][tT][pP][sS]://[^/?# ]", is_https_url}, 2000);
}

Schema utc_time() {
  return text({"a time in UTC with no offset, such as 2026-08-01T12:00:00Z",
               R"(^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?Z$)",
               [](std::string_view text) { return parse_time(text).has_value(); }});
}

Schema base64() {
  return text({"base64", "^[A-Za-z0-9+/]*={0,2}$",
               [](std::string_view text) { return from_base64(text).has_value(); }});
}

}  // namespace schema
}  // namespace kledger
