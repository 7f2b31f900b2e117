#pragma once

#include "commands/revisions.hpp"

namespace benchrun::runner {

// Where a change edits the benchmarks, holds it against the base with those same benchmarks.
class LikeForLike {
 public:
  LikeForLike(Revisions& revisions, const std::vector<ChangedFile>& files, const Side& base,
              const Side& candidate);

  // Builds that base, if there is any need.
  void build();
  bool is_built() const { return mixed_.has_value(); }
  void compare(const std::function<void(CompareRequest&)>& adjust);

  // Gives each row of the comparison with the real base the verdict that follows from both.
  void merge_into(ComparisonDocument& document) const;

 private:
  void overlay(const fs::path& copy) const;

  Revisions& revisions_;
  const Side& base_;
  const Side& candidate_;
  std::vector<ChangedFile> taken_;  // from the new side
  bool edits_benchmarks_ = false;   // as opposed to only adding files
  bool takes_build_files_ = false;
  bool changes_other_files_ = false;
  std::optional<Side> mixed_;
  ComparisonDocument found_;
};

}  // namespace benchrun::runner
