#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "measure/pair_runner.hpp"

namespace benchrun::runner::explain {

using ForkPair = std::array<ForkMeasurement, 2>;

// Runs further pairs of a match as its verdict's were run, but with profilers of its own, and in silence.
class ProfiledPairs {
 public:
  // `profilers` are as for -prof. Throws InputError if one is not available.
  ProfiledPairs(Host& host, Layouts& layouts, Match match, std::vector<std::string> profilers);

  // Has each later fork measure for about this long.
  void measure_for(double fork_ns);
  // The first is a pilot. Nothing if it only showed how pairs have to be run. Throws InputError if a fork
  // fails.
  std::optional<ForkPair> next(std::optional<std::size_t> layout, PairLife life);

 private:
  Match match_;
  ForkChoices forks_;
  Host host_;
  Log silence_;
  PairTools tools_;
  PairRunner runner_;
};

// Over all threads and measurement windows of a fork.
struct ForkTotals {
  ForkTotals(const Run& run, const ForkMeasurement& fork);

  // Of a probe's values with that label; NaN without any.
  double sum_of(const std::string& label) const;

  double operations = 0;
  double ns = 0;  // without the time for which other work had the CPU
  bool waited = false;

 private:
  const ForkMeasurement& fork_;
};

}  // namespace benchrun::runner::explain
