#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// What the sampled pairs of one match gave. Side 0 is the base.
namespace benchrun::runner::explain {

enum class Origin {
  own,
  header,  // of the system, such as std::sort, but compiled into the user's file
  system,  // in a library of the system
  kernel
};

// A function, and how far it had got.
struct Call {
  std::string name;  // without parameters or template arguments, which an edit may change
  Origin origin = Origin::own;
  bool inlined = false;
  std::string file;
  int line = 0;
  std::string line_key;  // equal on both sides for one line, even if lines were added above it
};

struct SampledStack {
  std::vector<std::uint32_t> calls;  // indexes into Profile::calls, the outermost first; never empty
  std::size_t side = 0;
  std::size_t pair = 0;
  double samples = 0;
};

// Times are for one operation, as a fraction of the base's in the same pair. So the machine's drift cancels.
struct SampledPair {
  std::size_t layout = 0;
  std::array<double, 2> sample_time{};  // that one sample stands for
  double new_time = 1;
  bool waited = false;  // a side slept or blocked
};

struct Profile {
  std::vector<Call> calls;
  std::vector<SampledStack> stacks;
  std::vector<SampledPair> pairs;

  // What a stack adds to the mean over the pairs.
  double time_of(const SampledStack& stack) const {
    return stack.samples * pairs[stack.pair].sample_time[stack.side] / static_cast<double>(pairs.size());
  }
};

}  // namespace benchrun::runner::explain
