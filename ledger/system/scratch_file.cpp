#include "ledger/system/scratch_file.hpp"

#include <cerrno>
#include <cstdlib>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace kledger {
namespace {

// To copy this much costs about as much as another system call.
constexpr std::size_t gap_worth_reading = 8 * limits::kib;

std::uint64_t end_of_extent(ScratchFile::Extent extent) {
  return extent.offset + extent.size;
}

bool follows_closely(ScratchFile::Extent earlier, ScratchFile::Extent later) {
  return later.offset >= end_of_extent(earlier) &&
         later.offset - end_of_extent(earlier) <= gap_worth_reading;
}

Descriptor open_nameless_file(const Path& folder) {
  make_folders(folder);
  std::string name = folder / "scratch-XXXXXX";
  Descriptor file(::mkostemp(name.data(), O_CLOEXEC));
  if (file.is_open()) ::unlink(name.c_str());
  return file;
}

}  // namespace

ScratchFile::ScratchFile(const std::optional<Path>& folder)
    : place_(folder.value_or("memory")),
      file_(folder ? open_nameless_file(*folder)
                   : Descriptor(::memfd_create("kledger", MFD_CLOEXEC))) {
  if (!file_.is_open()) throw io_error("create a scratch file in", place_, errno);
}

std::vector<ScratchFile::Extent> ScratchFile::append(const std::vector<std::string>& parts) {
  std::size_t total = 0;
  for (const std::string& part : parts) total += part.size();
  const std::uint64_t start = size_.fetch_add(total);
  std::string bytes;
  bytes.reserve(total);
  std::vector<Extent> extents;
  for (const std::string& part : parts) {
    extents.push_back({start + bytes.size(), part.size()});
    bytes += part;
  }
  for (std::size_t done = 0; done < total;) {
    const ssize_t count = ::pwrite(file_.number(), bytes.data() + done, total - done,
                                   static_cast<off_t>(start + done));
    if (count < 0 && errno != EINTR) throw io_error("write a scratch file in", place_, errno);
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return extents;
}

std::string ScratchFile::read(Extent extent) const {
  std::string bytes(extent.size, '\0');
  for (std::size_t done = 0; done < extent.size;) {
    const ssize_t count = ::pread(file_.number(), bytes.data() + done, extent.size - done,
                                  static_cast<off_t>(extent.offset + done));
    if (count > 0) {
      done += static_cast<std::size_t>(count);
    } else if (count == 0 || errno != EINTR) {
      throw io_error("read a scratch file in", place_, count == 0 ? EIO : errno);
    }
  }
  return bytes;
}

std::vector<std::string> ScratchFile::read_all(const std::vector<Extent>& extents) const {
  std::vector<std::string> parts;
  parts.reserve(extents.size());
  for (auto next = extents.begin(); next != extents.end();) {
    auto last = next;
    while (last + 1 != extents.end() && follows_closely(last[0], last[1])) ++last;
    const std::uint64_t start = next->offset;
    const std::string bytes = read({start, end_of_extent(*last) - start});
    for (; next <= last; ++next) parts.push_back(bytes.substr(next->offset - start, next->size));
  }
  return parts;
}

}  // namespace kledger
