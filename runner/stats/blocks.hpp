#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "stats/interval.hpp"

namespace benchrun::runner::stats {

// Values measured in numbered groups, of which every `block_size` in a row make a balanced block. Values of
// one group are not independent. Groups of one block may differ a lot, and even out only over all of it.
class BlockedSample {
 public:
  explicit BlockedSample(std::size_t block_size) : block_size_(block_size) {}

  void add(std::size_t group, double value) { groups_[group].push_back(value); }

  std::vector<double> group_means() const;
  // Of whole blocks only.
  std::vector<double> block_means() const;

  // For the typical block. Nothing is trimmed inside one.
  Interval trimmed_interval(double alpha) const;
  // For the mean of all values, however far off some are.
  Interval plain_interval(double alpha) const;

  // The values that alone put their group or block more than `distance` from the median.
  std::vector<double> far_off_values(double distance) const;

 private:
  template <class Mean>
  std::vector<double> blocks_by(Mean mean) const;

  std::size_t block_size_;
  std::map<std::size_t, std::vector<double>> groups_;
};

}  // namespace benchrun::runner::stats
