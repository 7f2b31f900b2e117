#include "profilers/profiler.hpp"

#include "model/error.hpp"

namespace benchrun::runner {

Profilers open_profilers(const std::vector<std::string>& specs, const std::string&) {
  if (!specs.empty()) throw InputError("unknown profiler " + specs.front());
  return {};
}

std::string list_profilers(const std::string&) { return {}; }

std::optional<std::string> profiler_help(const std::vector<std::string>&) { return std::nullopt; }

}  // namespace benchrun::runner
