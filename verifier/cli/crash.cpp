#include "verifier/cli/crash.hpp"

#include <array>
#include <climits>
#include <csignal>

#include <fcntl.h>
#include <unistd.h>

#include "ledger/index/database.hpp"
#include "verifier/search/search_index.hpp"

namespace kledger {

void condemn_index_on_crash(const Path& folder) {
  static std::array<std::array<char, PATH_MAX>, 2> marks;
  marks = {};
  Database::damage_mark(folder).string().copy(marks[0].data(), PATH_MAX - 1);
  Database::damage_mark(SearchIndex::folder_in(folder))
      .string()
      .copy(marks[1].data(), PATH_MAX - 1);
  struct sigaction action{};
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_NODEFER);
  action.sa_handler = [](int signal) {
    constexpr std::string_view message =
        "kledger: crashed, perhaps on a damaged index; run it again, and the index is rebuilt\n";
    for (const auto& mark : marks)
      ::close(::open(mark.data(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    std::ignore = ::write(STDERR_FILENO, message.data(), message.size());
    std::ignore = ::raise(signal);
  };
  for (const int signal : {SIGBUS, SIGSEGV, SIGABRT, SIGFPE}) ::sigaction(signal, &action, nullptr);
}

}  // namespace kledger
