#pragma once

#include <vector>

#include "formats/read/json_input.hpp"
#include "model/result.hpp"

namespace benchrun::runner {

// The file of hyperfine's --export-json. Each of its runs is a process, and so a fork.
std::vector<Result> read_hyperfine(const Field& root);

}  // namespace benchrun::runner
