#pragma once

#include <stop_token>

namespace kledger {

/// A thread that sets this to its own token has run() end the program when it is asked to stop.
inline thread_local std::stop_token program_interruption;

}  // namespace kledger
