#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "model/comparison.hpp"

namespace benchrun::runner {

// A paired comparison of these rows with `effort` times the budget. Commits are given by their place in the
// range. Gives the rows that both have, and none if a commit does not build. No effort only finds those that
// are `unaffected`.
using CompareRows = std::function<std::vector<Comparison>(std::size_t from, std::size_t to,
                                                          const std::vector<Comparison>& rows, int effort)>;

struct HistoryTools {
  // Of every row. The `carried` runs, by key, are not measured. Throws InputError, also if a commit does not
  // build.
  std::function<ComparisonDocument(std::size_t from, std::size_t to, const std::set<std::string>& carried,
                                   bool needs_scores)>
      compare_all;
  CompareRows compare;
  // Builds a commit, and says that of the others only these are still needed. Throws InputError.
  std::function<void(std::size_t commit, const std::set<std::size_t>& needed)> build;
  bool can_watch = false;
};

// Holds each row against the first commit that has it.
class HistoryRun {
 public:
  explicit HistoryRun(HistoryTools tools) : tools_(std::move(tools)) {}

  // Oldest first. Returns the whole error if the commit had to be passed over.
  std::string add(std::size_t place, const Commit& commit);

  // The comparison of the last commit, and the way there.
  ComparisonDocument document() const;

 private:
  struct Reference {
    std::size_t place;
    std::size_t point;
    std::vector<Comparison> rows;  // that were added with it; empty for the first
  };

  void measure(std::size_t place);
  std::vector<Comparison> rows_to_carry(std::size_t place) const;
  std::vector<Comparison> follow(const Reference& reference, std::size_t place, std::vector<Comparison> rows,
                                 const std::vector<Comparison>& carried);
  std::vector<Comparison> settled(std::size_t from, std::size_t to, std::vector<Comparison> rows) const;

  HistoryTools tools_;
  History history_;
  std::vector<Reference> references_;
  std::size_t previous_ = 0;  // the last place that was measured
  ComparisonDocument last_;
};

// Says on a row that is not held against the first commit which one it is held against.
void note_later_base(Comparison& row, const Commit& base);

// Puts rows that were measured again in the place of their first results. What limits found stays.
void replace_rows(std::vector<Comparison>& rows, const std::vector<Comparison>& again);

// The places of `most` of `count` commits, evenly spaced, with both ends.
std::vector<std::size_t> even_selection(std::size_t count, std::size_t most);

// Adds each row, a comparison with the reference, to its series.
void add_values(History& history, std::size_t reference, std::size_t point,
                const std::vector<Comparison>& rows);

// Of the rows that were added last, those whose change since the point before is not clearly within the
// threshold.
std::vector<Comparison> possible_steps(const History& history, const std::vector<Comparison>& rows);

// Marks the last value of each row by its comparison with the point before.
void add_steps(History& history, const std::vector<Comparison>& rows);

}  // namespace benchrun::runner
