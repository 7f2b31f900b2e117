#pragma once

#include <variant>

#include "model/comparison.hpp"

namespace benchrun::runner {

// As in JMH's files, a run is only its rows. What concerns them all is said on each, or on the first.
using RunDocument = std::vector<Result>;

// All that a command found. Reports and the exit status are made from nothing else.
using ResultDocument = std::variant<RunDocument, ComparisonDocument>;

inline bool has_rows(const ResultDocument& document) {
  if (const auto* results = std::get_if<RunDocument>(&document)) return !results->empty();
  const auto& comparison = std::get<ComparisonDocument>(document);
  return !comparison.comparisons.empty() || !comparison.added_results.empty();
}

}  // namespace benchrun::runner
