#pragma once

#include "model/result.hpp"

// Why a row of a comparison is slower or faster. Times are nanoseconds of CPU time for one operation.
namespace benchrun::runner {

// A function's time is its own, with that of the system's libraries and the kernel where it calls them.
struct FunctionChange {
  std::string name;
  double change = not_a_number;  // as a fraction of the base's time, so that all add up to about the row's
  double base_ns = not_a_number;
  double new_ns = not_a_number;
  std::string file;  // with the line whose time moved most
  int line = 0;
  std::string callee;    // of the system, where much of the difference is
  std::string caller;    // the function through which most of the difference came
  bool inlined = false;  // into that caller
  std::string note;      // how the sides differ in having it
};

// Something else that was counted or timed for one operation.
struct MeasureChange {
  std::string name;
  std::string unit;
  double base = not_a_number;
  double candidate = not_a_number;
  bool moved = false;  // beyond its noise
};

// A box of a flame graph. Its times include those of the deeper nodes that follow it.
struct CallNode {
  std::string name;
  std::size_t depth = 0;
  double base_ns = 0;
  double new_ns = 0;
};

struct Explanation {
  std::string sentence;
  std::vector<FunctionChange> functions;  // the largest share of the difference first
  std::vector<MeasureChange> measures;
  std::vector<CallNode> calls;
  std::vector<std::string> missing;  // what could not be seen, and why
  std::uint64_t samples = 0;         // of both sides
  std::string why_omitted;           // if set, the row was left out, and the rest is empty
};

}  // namespace benchrun::runner
