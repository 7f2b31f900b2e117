#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "exec/command_runner.hpp"
#include "model/comparison.hpp"
#include "model/limit.hpp"

namespace benchrun::runner {

// Compares commands in pairs of runs, one row after another.
class CommandComparison {
 public:
  // Plans. Throws InputError.
  CommandComparison(Host& host, const CompareRequest& request, std::vector<Limit> limits,
                    const std::array<CommandTree, 2>& trees = {});

  // Calls `after_pair` whenever there is more to save. Throws Interrupted and InputError; what has finished
  // is kept.
  void measure(Log& log, const std::function<void()>& after_pair);

  ComparisonDocument document() const;

 private:
  struct Match {
    std::array<CommandRecord, 2> sides;
    std::optional<double> settled_alpha;  // of the early look that ended it
    double spent_ns = 0;

    std::size_t pairs() const { return std::min(sides[0].samples.size(), sides[1].samples.size()); }
    bool has_failed() const { return sides[0].failure || sides[1].failure; }
  };

  void run_pair(Match& match);
  bool is_settled(const Match& match, double alpha, double budget_ns) const;
  bool deserves_more_time(const Match& match) const;
  void run_pairs(Match& match, double budget_ns, Log& log, const std::function<void()>& after_pair);
  std::vector<Comparison> rows_of(const Match& match) const;
  void add_remarks(Comparison& row, const Match& match, const std::array<Result, 2>& results) const;

  Host& host_;
  const CompareRequest& request_;
  std::vector<Limit> limits_;
  std::vector<CommandPair> planned_;  // of all shards
  std::vector<Match> matches_;
  std::vector<std::string> labels_;  // of a match's rows; the score's is empty
  double threshold_;
  double alpha_ = 0;  // one row's share of the error rate
  std::size_t min_pairs_;
  std::optional<CommandRunner> runner_;
  CommandContext context_;
  bool finished_ = false;
};

}  // namespace benchrun::runner
