#include "ledger/system/archive.hpp"

#include <array>
#include <filesystem>
#include <locale>

#include <archive.h>
#include <archive_entry.h>

#include "ledger/base/errors.hpp"
#include "ledger/base/limits.hpp"
#include "ledger/base/owned.hpp"
#include "ledger/base/text.hpp"

namespace kledger {

bool is_archive(std::string_view bytes) {
  constexpr std::size_t tar_magic_at = 257;
  return bytes.starts_with("PK\3\4") ||
         (bytes.size() > 512 && bytes.substr(tar_magic_at).starts_with("ustar") && bytes[99] == 0);
}

Archive unpack_archive(std::string_view bytes, const std::string& label, std::size_t most_bytes,
                       const std::function<bool(std::string_view)>& wanted) {
  constexpr std::size_t most_members = 10'000;
  // libarchive gives a name only if the thread's locale can spell it.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const Owned<std::remove_pointer_t<locale_t>, uselocale> earlier(uselocale(utf8));
  const Owned<archive, archive_read_free> reader(archive_read_new());
  const auto checked = [&](la_ssize_t status) {
    if (status >= 0 || status == ARCHIVE_WARN) return status;
    const char* cause = archive_error_string(reader.get());
    throw uncheckable(code::unreadable, "{}: it is damaged or cut short: {}", label,
                      printable(cause != nullptr ? cause : "no cause is given"));
  };
  archive_read_support_format_zip_seekable(reader.get());
  archive_read_support_format_tar(reader.get());
  checked(archive_read_open_memory(reader.get(), bytes.data(), bytes.size()));
  Archive files;
  std::size_t members = 0;
  std::size_t unpacked = 0;
  std::array<char, 1 << 14> buffer{};
  for (archive_entry* entry = nullptr;
       checked(archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    if (++members > most_members)
      throw uncheckable(code::unreadable, "{}: it has more than {} files", label, most_members);
    const char* name = archive_entry_pathname(entry);
    if (name == nullptr || archive_entry_filetype(entry) != AE_IFREG || !wanted(name)) continue;
    if (archive_entry_is_encrypted(entry) != 0)
      throw uncheckable(code::unreadable, "{}: it is encrypted; save a copy without a password",
                        label);
    std::string& content = files[std::filesystem::path(name).relative_path().lexically_normal()] =
        "";
    while (const la_ssize_t count =
               checked(archive_read_data(reader.get(), buffer.data(), buffer.size()))) {
      if (count < 0)
        throw uncheckable(code::unreadable, "{}: {} is damaged", label, printable(name));
      unpacked += count;
      if (unpacked > most_bytes)
        throw uncheckable(code::unreadable, "{}: it unpacks to more than {} MiB", label,
                          most_bytes / limits::mib);
      content.append(buffer.data(), count);
    }
  }
  return files;
}

}  // namespace kledger
