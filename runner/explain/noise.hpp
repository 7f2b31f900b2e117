#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "explain/profile.hpp"

namespace benchrun::runner::explain {

// The samples that some part of the code has had, by pair and side.
class SampleCounts {
 public:
  void add(const SampledStack& stack);
  void add(const SampleCounts& other);
  double at(std::size_t pair, std::size_t side) const {
    return pair < counts_.size() ? counts_[pair][side] : 0;
  }

 private:
  std::vector<std::array<double, 2>> counts_;
};

// In fractions of the base's time.
struct Difference {
  double base = 0;
  double candidate = 0;
  bool is_clear = false;  // of the noise

  double change() const { return candidate - base; }
};

// Tells the differences of one profile from its noise.
class Noise {
 public:
  explicit Noise(const Profile& profile);

  // `rivals` is the number of parts that are looked at, any of which could stand out by chance.
  Difference difference(const SampleCounts& counts, std::size_t rivals = 1) const;
  // Of the time that is not CPU time. Never clear unless most pairs waited.
  Difference waiting() const;
  const SampleCounts& all() const { return all_; }

 private:
  const std::vector<SampledPair>& pairs_;
  SampleCounts all_;
};

}  // namespace benchrun::runner::explain
