#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "model/comparison.hpp"
#include "search/history.hpp"

namespace benchrun::runner {

// Commits are given by their place in the range.
struct BisectionTools {
  // Says that only these two, and one between them, are needed next.
  std::function<void(std::size_t from, std::size_t to)> narrow;
  CompareRows compare;
  bool can_watch = false;
};

// Traces the regressions between the ends of a range to their commits.
class Bisector {
 public:
  Bisector(CommitRange range, BisectionTools tools);

  // `ends` compares the first commit with the last. Its rows get the verdicts that more time gives them.
  // It gains rows for the `added` runs, each held against the first commit that has it. Throws what the tools
  // throw.
  void run(std::vector<Comparison>& ends, const std::vector<RunId>& added = {});

  // After an exception, the ranges that were left are `unresolved`.
  Bisection findings() const;

 private:
  using Rows = std::vector<Comparison>;
  struct Range {
    std::size_t from;
    std::size_t to;
    Rows rows;  // as measured over this range
  };

  // A change of one row from one commit to a later one.
  struct Step {
    std::size_t from;
    std::size_t to;
    Comparison row;
  };

  Rows settled(std::size_t from, std::size_t to, Rows rows) const;
  std::optional<Rows> measure(std::size_t from, std::size_t to, const Rows& rows) const;
  std::optional<std::array<Range, 2>> split_at(const Range& range, std::size_t commit) const;
  std::vector<std::size_t> commits_to_try(const Range& range) const;
  std::optional<std::array<Range, 2>> split(const Range& range);
  void trace(const Range& whole);
  void search(const Range& range);
  void search_halves(const Range& range, std::array<Range, 2> halves);
  void confirm(const Range& range);
  void search_failure(const Range& range);
  void search_added(const Range& range, Rows& ends);
  RangeChange change_of(std::size_t from, std::size_t to, const Comparison& row) const;
  double explained(const Comparison& row, std::size_t last = SIZE_MAX) const;
  bool is_way_back(const Step& step) const { return leaves_branch_ && step.to == 1; }
  bool are_of_one_size(const Step& loss, const Step& gain) const;
  std::set<std::size_t> undone_steps(const std::vector<Step>& steps) const;
  void add_steps_to(Bisection& findings) const;
  void add_rest_to(Bisection& findings, const Step& whole) const;

  std::vector<Commit> commits_;
  BisectionTools tools_;
  bool leaves_branch_;
  std::size_t merge_;
  std::vector<Step> regressions_;  // over all commits that have the row
  std::vector<Step> steps_;        // confirmed, with no commit within them that could be measured
  std::vector<Range> waiting_;
  std::set<std::size_t> skipped_;
  std::multiset<std::string> spread_;  // a row's key for each range where its change fell apart
  std::vector<RangeChange> unresolved_;
};

}  // namespace benchrun::runner
