#pragma once

#include <string>

#include "formats/table/table.hpp"

namespace benchrun::runner {

// Puts the findings into the table that compares the two ends.
void add_bisection(Table& table, const Bisection& bisection, bool is_finished);

Table table_of(const History& history, Style style);

// The steps, the creep, and what was not measured or not paired.
std::vector<Note> notes_of(const History& history);

// "+5.00% [+4.90%, +5.10%]"
std::string to_text(const Change& change);

std::string subject_of(const RunId& id, const std::string& metric);

}  // namespace benchrun::runner
