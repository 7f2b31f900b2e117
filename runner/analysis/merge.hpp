#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/comparison.hpp"
#include "model/result.hpp"

namespace benchrun::runner {

// The contents of files, each with its name.
template <typename Content>
using NamedFiles = std::vector<std::pair<std::string, Content>>;

// Marks results that were saved before the end, since forks take turns and every row may be there already.
Warning unfinished_warning();

struct Merged {
  std::vector<Result> results;
  std::vector<std::string> problems;  // missing, repeated and unfinished shards
};

struct MergedComparison {
  ComparisonDocument report;
  std::vector<std::string> problems;
};

// Rows come in the order that one run or comparison gives. Nothing is pooled: a run that is in two files
// keeps both rows, each with a warning that names its file.
Merged merge_results(NamedFiles<std::vector<Result>> files);
MergedComparison merge_comparisons(NamedFiles<ComparisonDocument> files);

}  // namespace benchrun::runner
