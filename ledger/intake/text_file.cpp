#include "ledger/intake/text_file.hpp"

#include <algorithm>
#include <cstring>

#include <endian.h>
#include <fcntl.h>
#include <unistd.h>
#include <utf8.h>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/system/files.hpp"

namespace kledger {
namespace {

enum class ByteOrder : bool { little, big };

// By its mark, or by the zero halves of its first two characters.
std::optional<ByteOrder> utf16_order(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe")) return ByteOrder::little;
  if (bytes.starts_with("\xfe\xff")) return ByteOrder::big;
  if (bytes.size() < 4 || (bytes[0] == 0) == (bytes[1] == 0)) return std::nullopt;
  if (bytes[1] == 0 && bytes[3] == 0) return ByteOrder::little;
  return bytes[0] == 0 && bytes[2] == 0 ? std::optional(ByteOrder::big) : std::nullopt;
}

std::string from_utf16(std::string_view bytes, ByteOrder order, const std::string& label) {
  std::u16string units(bytes.size() / 2, u'\0');
  std::memcpy(units.data(), bytes.data(), units.size() * 2);
  for (char16_t& unit : units) unit = order == ByteOrder::big ? be16toh(unit) : le16toh(unit);
  std::string text;
  const auto problem = [&](std::string_view why) {
    return refused(code::bad_encoding, "{}", why)
        .at(Place{label, line_at(text, text.size())}.str());
  };
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  } catch (const utf8::exception&) {
    throw problem("a lone UTF-16 surrogate");
  }
  if (bytes.size() % 2 != 0) throw problem("the UTF-16 text is cut off");
  return text;
}

// For a file that is one Markdown code block. The lines stay, so that they count.
void blank_enclosing_fence(std::string& text) {
  const std::string_view whole = trim(text);
  const std::size_t first_break = whole.find('\n');
  if (!whole.starts_with("```") || first_break == std::string_view::npos ||
      whole.find("\n```") != whole.size() - 4)
    return;
  const auto start = static_cast<std::size_t>(whole.data() - text.data());
  text.erase(start + whole.size() - 3, 3).erase(start, first_break);
}

}  // namespace

std::string input_label(const std::string& name) {
  return name == "-" ? "standard input" : printable(name);
}

ByteSource open_input(const std::string& name) {
  return unpack_input(open_raw_input(name), input_label(name));
}

ByteSource open_raw_input(const std::string& name) {
  const auto file = std::make_shared<Descriptor>(
      name == "-" ? Descriptor(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3))
                  : Descriptor::open(name, O_RDONLY));
  return [file, label = input_label(name)](std::string& out) {
    return file->read_some(out, 64 * limits::kib, label) > 0;
  };
}

ByteSource unpack_input(const ByteSource& raw, const std::string& label) {
  return [source = unpacked(raw, limits::unpacked_bytes), label](std::string& out) {
    try {
      return source(out);
    } catch (const Error& error) {
      throw error.failure() == Failure::refused ? error.at(label) : error;
    }
  };
}

void read_rest(const ByteSource& source, std::string& bytes, const std::string& label) {
  while (source(bytes)) {
    if (bytes.size() > limits::document_bytes) {
      throw refused(code::too_large,
                    "{} is larger than {} MiB; only JSON Lines in UTF-8 may be larger", label,
                    limits::document_bytes / limits::mib);
    }
  }
}

std::string decode_text(std::string bytes, const std::string& label) {
  if (bytes.starts_with("%PDF-")) {
    throw refused(code::bad_encoding, "{} is a PDF, which only `kledger verify` reads", label);
  }
  if (const auto order = utf16_order(bytes)) bytes = from_utf16(bytes, *order, label);
  if (bytes.starts_with("\ufeff")) bytes.erase(0, 3);
  if (!contains(bytes, "\n")) std::ranges::replace(bytes, '\r', '\n');
  blank_enclosing_fence(bytes);
  if (const auto bad = find_invalid_utf8(bytes)) {
    throw refused(code::bad_encoding,
                  "the byte {} is not UTF-8; the file may be cut off, or in a legacy code page. "
                  "Save it as UTF-8",
                  printable(bytes.substr(*bad, 1)))
        .at(Place{label, line_at(bytes, *bad)}.str());
  }
  if (const auto nul = bytes.find('\0'); nul != std::string::npos) {
    throw refused(code::nul_character, "a NUL byte; this is not a text file")
        .at(Place{label, line_at(bytes, nul)}.str());
  }
  return bytes;
}

std::string read_text(const std::string& name) {
  std::string bytes;
  read_rest(open_input(name), bytes, input_label(name));
  return decode_text(std::move(bytes), input_label(name));
}

void split_json_values(std::string_view text, const Place& place,
                       const std::function<void(std::string_view, const Place&)>& visit) {
  Place here = place;
  const auto skip = [&](std::size_t count) {
    here = here.down(line_at(text, count));
    text.remove_prefix(std::min(count, text.size()));
  };
  for (skip(text.find_first_not_of(" \t\r\n")); !text.empty();
       skip(text.find_first_not_of(" \t\r\n"))) {
    if (!text.starts_with('{') && !text.starts_with('[')) {
      throw refused(code::bad_json, "expected a JSON object or array, but found {}",
                    excerpt(text.substr(0, text.find('\n'))))
          .at(here.str());
    }
    const std::string_view value = first_json_value(text);
    visit(value, here);
    skip(value.size());
  }
}

}  // namespace kledger
