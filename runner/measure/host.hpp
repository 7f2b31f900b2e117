#pragma once

#include <memory>
#include <string>
#include <vector>

#include "analysis/warnings.hpp"
#include "launch/build_watch.hpp"
#include "launch/process_launcher.hpp"
#include "options/options.hpp"
#include "plan/selection.hpp"
#include "profilers/profiler.hpp"
#include "protocol/messages.hpp"

namespace benchrun::runner {

// What running, listing and comparing all start from: the machine, the profilers and the means to fork.
class Host {
 public:
  // Throws InputError.
  explicit Host(const Options& given);

  const Options& options;
  const std::shared_ptr<const InvocationFacts> invocation;
  const std::vector<int> cpus;  // that forks may use
  const Profilers profilers;

  ProcessLauncher& launcher();
  // Ends the cleaner, and lets signals have their usual effect again.
  void stop_forking() { launcher_.reset(); }

  // `side` is added to the environment of the command line.
  std::vector<Listed> list(const std::vector<std::string>& inputs, const Environment& side = {});

  ForkRequest request_for(const Run& run, std::uint64_t seed) const;
  Environment environment_for(const Run& run) const;

  // Applies what only the host knows to a fork's outcome. Returns false if its code was replaced.
  bool review(const Run& run, ForkMeasurement& measurement);
  const HostConditions& conditions() const { return conditions_; }

 private:
  std::unique_ptr<ProcessLauncher> launcher_;
  BuildWatch builds_;
  HostConditions conditions_;
};

// Lets a name be pasted as -l prints it, with its control characters escaped.
std::vector<std::string> with_pasted_names(std::vector<std::string> patterns, const std::vector<Listed>& all);

// What the patterns and -e select. Throws InputError if that is nothing, or has no use for an override.
std::vector<Listed> choose_benchmarks(const std::vector<Listed>& all, const Options& options);

}  // namespace benchrun::runner
