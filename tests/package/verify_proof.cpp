// Verifies a proof offline: verify_proof PROOF TRUST

#include <fstream>
#include <iostream>
#include <sstream>

#include <kledger/verify.hpp>

static std::string read(const char* name) {
  std::ostringstream text;
  text << std::ifstream(name).rdbuf();
  return text.str();
}

int main(int count, char** words) {
  if (count != 3) return 2;
  try {
    const kledger::Verdict verdict = kledger::verify_proof(read(words[1]), read(words[2]));
    if (!verdict.present) return 1;
    std::cout << verdict.digest.str() << ": " << verdict.lifecycle << ", " << verdict.evidence
              << ", as of " << verdict.as_of << '\n';
    return verdict.lifecycle == "active" ? 0 : 4;
  } catch (const kledger::Error& error) {
    std::cerr << error.code() << ": " << error.what() << '\n';
    return static_cast<int>(error.failure());
  }
}
