#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "options/requests.hpp"

namespace benchrun::runner {

struct Pairing {
  std::vector<std::pair<std::size_t, std::size_t>> matches;  // base and new, in the order of the new side
  std::vector<std::size_t> added;                            // on the new side
  std::vector<RunId> removed;
};

// Throws InputError for a pattern that selects none of the names of both sides.
void require_patterns(const std::vector<std::string_view>& names, const std::vector<std::string>& patterns);

// Applies the selection and the options of each side, and pairs what is left: by identity, or as --base,
// --new and their -param forms ask. Throws InputError if that is ambiguous, or a part of it selects nothing.
Pairing pair_runs(const std::vector<RunId>& base, const std::vector<RunId>& candidate,
                  const Selection& selection, const ComparisonChoices& sides);

}  // namespace benchrun::runner
