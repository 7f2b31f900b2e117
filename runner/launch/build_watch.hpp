#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/measurement.hpp"
#include "model/run.hpp"

namespace benchrun::runner {

// Changes when the file is replaced or rewritten.
std::string file_stamp(const LibraryFacts& library);

// Notices a plugin or a library that changes during a run, so that two builds never share a score.
class BuildWatch {
 public:
  // If the fork may have run other code than earlier ones, puts a failure in its place and returns true.
  bool distrust_if_replaced(const Run& run, ForkMeasurement& fork);

 private:
  std::optional<std::string> other_build_among(const std::vector<LibraryFacts>& loaded, const Run& run);

  // What the newest fork of each run loaded beyond the catalog's files, as a fixture does with dlopen.
  std::map<const Run*, std::vector<LibraryFacts>> unlisted_;
};

}  // namespace benchrun::runner
