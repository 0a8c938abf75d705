#include "ledger/index/resident_limit.hpp"

#include <chrono>
#include <fstream>
#include <span>
#include <sstream>
#include <string>

#include <sys/mman.h>
#include <unistd.h>

#include "ledger/base/workers.hpp"

namespace kledger {
namespace {

constexpr std::chrono::milliseconds between_looks_at_memory(4);

// LMDB does not tell where its map is, but the kernel does. Empty if there is no /proc.
std::span<char> mapping_of(const QueryIndex& index) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (!line.ends_with(".mdb")) continue;
    const Path file = line.substr(line.find('/'));
    if (std::error_code gone; !equivalent(file.parent_path(), index.folder(), gone)) continue;
    void* start = nullptr;
    void* end = nullptr;
    char dash = 0;
    std::istringstream(line) >> start >> dash >> end;
    return {static_cast<char*>(start), static_cast<char*>(end)};
  }
  return {};
}

std::size_t resident_file_bytes() {
  std::size_t all = 0;
  std::size_t resident = 0;
  std::size_t of_files = 0;
  std::ifstream("/proc/self/statm") >> all >> resident >> of_files;
  return of_files * static_cast<std::size_t>(::getpagesize());
}

}  // namespace

ResidentLimit::ResidentLimit(const QueryIndex& index, std::size_t most_bytes)
    : watcher_([map = mapping_of(index), most_bytes](const std::stop_token& stop) {
        leave_signals_to_owner();
        while (!stop.stop_requested()) {
          if (resident_file_bytes() > most_bytes) ::madvise(map.data(), map.size(), MADV_DONTNEED);
          std::this_thread::sleep_for(between_looks_at_memory);
        }
      }) {}

}  // namespace kledger
