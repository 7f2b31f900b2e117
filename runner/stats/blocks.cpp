#include "stats/blocks.hpp"

#include <algorithm>
#include <cmath>

#include "stats/sample.hpp"

namespace benchrun::runner::stats {
namespace {

double plain_mean(const std::vector<double>& values) { return Sample(values).mean(); }

double half_width(const Interval& interval) { return (interval.high - interval.low) / 2; }

double squared_error(const std::vector<double>& values) {
  return Sample(values).variance() / static_cast<double>(values.size());
}

}  // namespace

template <class Mean>
std::vector<double> BlockedSample::blocks_by(Mean mean) const {
  std::map<std::size_t, std::vector<double>> blocks;
  for (const auto& [group, values] : groups_) blocks[group / block_size_].push_back(mean(values));
  std::vector<double> means;
  for (const auto& [block, values] : blocks) {
    if (values.size() == block_size_) means.push_back(plain_mean(values));
  }
  return means;
}

std::vector<double> BlockedSample::group_means() const {
  std::vector<double> means;
  means.reserve(groups_.size());
  for (const auto& [group, values] : groups_) means.push_back(trimmed_mean(values));
  return means;
}

std::vector<double> BlockedSample::block_means() const { return blocks_by(trimmed_mean); }

// Blocks are few, so their own interval is wide even where the groups hardly differ. The groups' interval is
// then the sharper, but trimming groups can bias it. Stretched to reach the mean of the blocks, it holds too.
Interval BlockedSample::trimmed_interval(double alpha) const {
  const std::vector<double> groups = group_means();
  const std::vector<double> blocks = block_means();
  if (block_size_ == 1) return trimmed_mean_interval(groups, alpha);
  if (blocks.empty()) return mean_interval(groups, alpha);

  const Interval by_blocks = trimmed_mean_interval(blocks, alpha / 2);
  const Interval by_groups = trimmed_mean_interval(groups, alpha / 2);
  // What the groups of a block share makes them worth less than their number.
  const std::vector<double> tamed = winsorized(groups);
  const auto [least, most] = std::minmax_element(tamed.begin(), tamed.end());
  const std::vector<double> tamed_blocks = blocks_by([low = *least, high = *most](const auto& values) {
    return std::clamp(trimmed_mean(values), low, high);
  });
  const double sharing = std::sqrt(std::fmax(1, squared_error(tamed_blocks) / squared_error(tamed)));

  const double stretched =
      sharing * half_width(by_groups) + std::abs(by_groups.estimate - by_blocks.estimate);
  return around(by_blocks.estimate, std::fmin(stretched, half_width(by_blocks)));
}

Interval BlockedSample::plain_interval(double alpha) const {
  const std::vector<double> blocks = blocks_by(plain_mean);
  return mean_interval(blocks.empty() ? group_means() : blocks, alpha);
}

std::vector<double> BlockedSample::far_off_values(double distance) const {
  std::map<std::size_t, std::vector<double>> blocks;
  std::vector<double> all;
  for (const auto& [group, values] : groups_) {
    for (const double value : values) blocks[group / block_size_].push_back(value);
    all.insert(all.end(), values.begin(), values.end());
  }
  const double usual_value = Sample(all).median();
  const std::vector<double> whole = blocks_by(plain_mean);
  const double usual_mean = whole.empty() ? usual_value : Sample(whole).median();

  std::vector<double> far_off;
  for (const auto& [block, values] : blocks) {
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    const double shift = (plain_mean(values) - usual_mean) * static_cast<double>(values.size());
    const double value = shift > 0 ? *most : *least;
    // A part of a block has not evened out, so only a value far beyond what a group can do counts there.
    const double least_distance = values.size() % block_size_ == 0 ? distance : 2 * distance;
    if (std::abs(shift) > distance && std::abs(value - usual_value) > least_distance)
      far_off.push_back(value);
  }
  return far_off;
}

}  // namespace benchrun::runner::stats
