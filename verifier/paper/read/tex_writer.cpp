#include "verifier/paper/read/tex_writer.hpp"

#include <utility>

#include "verifier/paper/read/scan.hpp"

namespace kledger {

void TexWriter::write(std::string_view characters, const Where& where) {
  if (characters.empty()) return;
  if (const char blank = std::exchange(blank_, 0); blank != 0) text_.append({&blank, 1});
  text_.move_to(where);
  text_.append(characters);
}

void TexWriter::write(const Text& text) {
  const std::string_view characters = text.str();
  const std::size_t start = next_offset();
  std::size_t done = 0;
  const auto write_up_to = [&](std::size_t end) {
    while (done < end) {
      const std::string_view rest = characters.substr(done, end - done);
      const std::size_t spaces = std::min(rest.find_first_not_of(" \n"), rest.size());
      const std::string_view word = rest.substr(0, rest.find_first_of(" \n", spaces));
      write(word.substr(0, spaces), text.where(done));
      write(word.substr(spaces), text.where(done));
      done += word.size();
    }
  };
  // Marks are in the order of their ends.
  for (const Mark& each : text.marks()) {
    write_up_to(each.end);
    mark(each.kind, start + each.begin, each.target, text.where(each.begin));
  }
  write_up_to(characters.size());
}

void TexWriter::space(char blank) {
  if (!text_.str().empty() && blank_ != '\n') blank_ = blank;
}

void TexWriter::mark(Mark::Kind kind, std::size_t begin, std::string target, const Where& where) {
  if (begin >= text_.size()) text_.move_to(where);
  text_.mark(kind, begin, std::move(target));
}

std::string_view TexWriter::tail(std::size_t most) const {
  return blank_ != 0 ? std::string_view() : before(text_.str(), text_.size(), most);
}

Text TexWriter::take() {
  blank_ = 0;
  return std::exchange(text_, {});
}

}  // namespace kledger
