#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/comparison.hpp"

namespace benchrun::runner {

// Puts rows that were measured again in the place of their first results. What limits found stays.
void replace_rows(std::vector<Comparison>& rows, const std::vector<Comparison>& again);

// The places of `most` of `count` commits, evenly spaced, with both ends.
std::vector<std::size_t> even_selection(std::size_t count, std::size_t most);

// Adds each row, a comparison with the reference, to its series.
void add_values(History& history, std::size_t reference, std::size_t point,
                const std::vector<Comparison>& rows);

// Of the rows that were added last, those whose change since the point before is not clearly within the
// threshold.
std::vector<Comparison> possible_steps(const History& history, const std::vector<Comparison>& rows);

// Marks the last value of each row by its comparison with the point before.
void add_steps(History& history, const std::vector<Comparison>& rows);

// "2026-01-31T12:00:00Z commit=1a2b"; empty if that is not known.
std::string time_and_tags(const Result& result);

// Nothing unless some run is there more than once, from different times or with different tags.
std::optional<History> history_of(std::span<const Result> results);

}  // namespace benchrun::runner
