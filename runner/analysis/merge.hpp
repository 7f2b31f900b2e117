#pragma once

#include "model/comparison.hpp"

namespace benchrun::runner {

// The contents of files, each with its name.
template <typename Content>
using NamedFiles = std::vector<std::pair<std::string, Content>>;

// Rows come in the order that one run or comparison gives. Nothing is pooled: a run that is in two files
// keeps both rows, each with a warning that names its file. Shards that do not make one whole get a warning
// too.
RunDocument merge_results(NamedFiles<RunDocument> files);
ComparisonDocument merge_comparisons(NamedFiles<ComparisonDocument> files);

}  // namespace benchrun::runner
