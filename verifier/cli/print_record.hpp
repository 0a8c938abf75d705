#pragma once

#include "verifier/verdict/sections.hpp"

namespace kledger {

/// Lays out all of a record for reading.
void print_record(const Present& record, const Holds& holds);

/// Prints the title, the headline facts, and reruns and notes if there are any.
void print_summary(const Present& record);

void print_rerun(const Rerun& rerun);
void print_warnings(const std::vector<Warning>& warnings);

}  // namespace kledger
