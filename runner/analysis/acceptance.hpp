#pragma once

#include "model/comparison.hpp"

namespace benchrun::runner {

// For each name that any selects, the one with the largest bound. Throws
// InputError for a pattern that is malformed.
std::map<std::string, const Acceptance*> acceptances_by_name(const std::vector<Acceptance>& acceptances,
                                                             const std::set<std::string>& names);

// Marks the rows that are worse, and warns of an acceptance that matches no benchmark.
void apply_acceptances(const std::vector<Acceptance>& acceptances, ComparisonDocument& document);

// The trailers that would let the rows pass which are slower or use more memory.
std::vector<std::string> trailers_to_pass(const ComparisonDocument& document);

}  // namespace benchrun::runner
