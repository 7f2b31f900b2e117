#pragma once

#include <benchrun/abi.h>

#include <cstdlib>
#include <memory>
#include <vector>

#include "model/run.hpp"
#include "worker/manifest.hpp"

namespace benchrun::runner {

struct StateInstance {
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  std::uint32_t owner = 0;  // the first thread that uses it; it runs the fixtures
  std::unique_ptr<void, Free> block;
  void* memory = nullptr;  // within `block`
  bool set_up = false;

  // Zeroed on the calling thread, so that its pages lie near that thread's CPU.
  void allocate(const benchrun_state& type);
};

// One state type, and which instance of it each thread sees.
struct StateRow {
  const StateType* type;
  bool shared;                            // between threads
  std::vector<StateInstance*> by_thread;  // null where a thread's member does not use the type
  std::vector<std::unique_ptr<StateInstance>> instances;
};

// In the order of setup.
std::vector<StateRow> lay_out_states(const Benchmark& benchmark,
                                     const std::vector<benchrun_thread_info>& assignments,
                                     const ScopeOverrides& overrides);

}  // namespace benchrun::runner
