#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/table/parts.hpp"

namespace benchrun::runner {

// "7.4× slower", "baseline" or "no clear difference"; empty where there is no ratio.
std::string ratio_in_words(const Result& result);

// The columns of --baseline. All are empty, and so left out, in a table without ratios.
class RatioColumns {
 public:
  explicit RatioColumns(std::span<const Result> results);

  static std::vector<Column> columns();
  std::vector<Cell> cells_of(const Result& result) const;

 private:
  bool names_baselines_ = false;
};

void add_ratio_notes(std::vector<Note>& notes, std::span<const Result> results);

// The rows that share a baseline's run together, fastest first; after them those that have none.
std::vector<Result> ranked(std::span<const Result> results);

}  // namespace benchrun::runner
