#include "ledger/system/text_file.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <endian.h>
#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>
#include <utf8.h>

#include "ledger/base/errors.hpp"
#include "ledger/base/text.hpp"
#include "ledger/system/archive.hpp"
#include "ledger/system/files.hpp"

namespace kledger {
namespace {

std::string place_in(const std::string& label, std::string_view text, std::size_t offset) {
  return fmt::format("{}:{}", label, line_at(text, offset));
}

std::string from_utf16(std::string_view bytes, const std::string& label) {
  std::u16string units(bytes.size() / 2, u'\0');
  std::memcpy(units.data(), bytes.data(), units.size() * 2);
  for (char16_t& unit : units) unit = bytes.starts_with('\xfe') ? be16toh(unit) : le16toh(unit);
  std::string text;
  const auto problem = [&](std::string_view why) {
    return refused(code::bad_encoding, "{}", why).at(place_in(label, text, text.size()));
  };
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  } catch (const utf8::exception&) {
    throw problem("a lone UTF-16 surrogate");
  }
  if (bytes.size() % 2 != 0) throw problem("the UTF-16 text is cut off");
  return text;
}

// Names what `bytes`, which are no text, are instead. Returns nothing for an unknown kind.
std::string_view binary_kind(std::string_view bytes) {
  constexpr std::string_view repack =
      "compressed in a way that kledger does not read; unpack it first";
  constexpr std::array<std::pair<std::string_view, std::string_view>, 12> kinds{{
      {"\xfd"
       "7zXZ",
       repack},
      {"BZh", repack},
      {"7z\xbc\xaf", repack},
      {"\x04\x22\x4d\x18", repack},
      {"Rar!", repack},
      {"\x89PNG", "a picture, not text"},
      {"\xff\xd8\xff", "a picture, not text"},
      {"GIF8", "a picture, not text"},
      {"\177ELF", "a program, not text"},
      {"PAR1", "a Parquet table, not text"},
      {"SQLite format 3", "a SQLite database, not text"},
      {"PACK", "a git pack, not text; name the repository that holds it"},
  }};
  if (starts_as_git_bundle(bytes))
    return "a git bundle; `kledger mirror` or `git clone --mirror` makes a ledger of it";
  if (is_archive(bytes)) return "a zip or tar archive; unpack it first";
  for (const auto& [magic, kind] : kinds) {
    if (bytes.starts_with(magic)) return kind;
  }
  return {};
}

}  // namespace

bool starts_as_git_bundle(std::string_view bytes) {
  return bytes.starts_with("# v2 git bundle\n") || bytes.starts_with("# v3 git bundle\n");
}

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

bool has_utf16_mark(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

std::string decode_text(std::string bytes, const std::string& label) {
  if (bytes.starts_with("%PDF-")) {
    throw refused(code::bad_encoding, "{} is a PDF, which is read only as a paper to verify",
                  label);
  }
  if (has_utf16_mark(bytes)) bytes = from_utf16(bytes, label);
  if (bytes.starts_with("\ufeff")) bytes.erase(0, 3);
  const std::size_t nul = bytes.find('\0');
  const auto bad = find_invalid_utf8(std::string_view(bytes).substr(0, nul));
  if (!bad && nul == std::string::npos) return bytes;
  if (const std::string_view kind = binary_kind(bytes); !kind.empty())
    throw refused(bad ? code::bad_encoding : code::nul_character, "{} is {}", label, kind);
  if (bad) {
    throw refused(code::bad_encoding,
                  "the byte {} is not UTF-8; the file may be cut off, or in a legacy code page. "
                  "Save it as UTF-8",
                  printable(bytes.substr(*bad, 1)))
        .at(place_in(label, bytes, *bad));
  }
  throw refused(code::nul_character,
                "a NUL byte; this is not a text file, or it is UTF-16 with no byte order mark. "
                "Save it as UTF-8")
      .at(place_in(label, bytes, nul));
}

std::string from_charset(std::string bytes, const std::string& charset, const std::string& label) {
  std::string text(4 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", charset.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw refused(code::bad_encoding, "{} declares {}, which is no known charset. Save it as UTF-8",
                  label, excerpt(charset));
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  if (unread > 0)
    throw refused(code::bad_encoding, "this is not {}, which the file declares. Save it as UTF-8",
                  excerpt(charset))
        .at(place_in(label, bytes, bytes.size() - unread));
  text.resize(text.size() - room);
  return text;
}

std::string unwrap_pasted(std::string text) {
  if (!contains(text, "\n")) std::ranges::replace(text, '\r', '\n');
  const std::string_view whole = trim(text);
  if (!whole.starts_with("```") || whole.size() < 4 || whole.find("\n```") != whole.size() - 4)
    return text;
  // The fence's lines stay, so that they count.
  const std::size_t start = text.find('`');
  return text.erase(text.rfind("```")).erase(start, text.find('\n', start) - start);
}

std::string read_text(const std::string& name) {
  std::string bytes;
  read_rest(open_input(name), bytes, input_label(name));
  return unwrap_pasted(decode_text(std::move(bytes), input_label(name)));
}

}  // namespace kledger
