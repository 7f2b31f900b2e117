#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "options/options.hpp"

namespace benchrun::runner {

struct Pairing {
  std::vector<std::pair<std::size_t, std::size_t>> matches;  // base and new, in the order of the new side
  std::vector<RunId> added;
  std::vector<RunId> removed;
};

// Applies the patterns, -e and the options of each side, and pairs what is left: by identity, or as --base,
// --new and their -param forms ask. Throws InputError if that is ambiguous, or selects nothing.
Pairing pair_runs(const std::vector<RunId>& base, const std::vector<RunId>& candidate,
                  const Options& options);

}  // namespace benchrun::runner
