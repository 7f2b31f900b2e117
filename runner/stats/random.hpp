#pragma once

#include "base/standard.hpp"

namespace benchrun::runner::stats {

// SplitMix64. The standard library's distributions differ between its versions, and a seed must replay
// anywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 31);
  }

  std::uint64_t below(std::uint64_t bound) { return next() % bound; }
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  template <class Sequence>
  void shuffle(Sequence& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t state_;
};

// A seed of its own for the `number`th use of `name`.
inline std::uint64_t derive_seed(std::uint64_t seed, std::string_view name, std::int64_t number) {
  for (const char c : name) seed = Random(seed ^ static_cast<unsigned char>(c)).next();
  return Random(seed ^ static_cast<std::uint64_t>(number)).next() >> 1;
}

}  // namespace benchrun::runner::stats
