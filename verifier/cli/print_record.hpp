#pragma once

#include "ledger/json/json.hpp"

namespace kledger {

/// Lays out describe_record() for reading.
void print_record(const Json& record);

/// The title, the headline facts, and reruns and notes if there are any.
void print_summary(const Json& record);

void print_rerun(const Json& rerun);
void print_as_of(const Json& as_of);
void print_warnings(const Json& warnings);

}  // namespace kledger
