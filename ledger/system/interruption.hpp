#pragma once

#include <stop_token>

namespace kledger {

/// A thread may set this to its own token. When it is then asked to stop, run() ends the program
/// that it waits for, and each HttpClient that the thread made gives up.
inline thread_local std::stop_token interruption;

}  // namespace kledger
