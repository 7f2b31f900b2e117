#include "profilers/probe.hpp"

#include <stdexcept>

namespace benchrun::runner {

std::unique_ptr<Probe> make_probe(const ProfilerChoice& choice) {
  throw std::runtime_error("unknown profiler " + choice.name);
}

}  // namespace benchrun::runner
