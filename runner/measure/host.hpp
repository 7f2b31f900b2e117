#pragma once

#include "analysis/warnings.hpp"
#include "exec/command_runner.hpp"
#include "launch/process_launcher.hpp"
#include "plan/plan.hpp"

namespace benchrun::runner {

// What running, listing and comparing all start from: the machine, the profilers and the means to fork.
class Host {
 public:
  // Throws InputError. Forks are processes, unless a `substitute` is given.
  Host(const TrialChoices& trial_choices, const ForkChoices& fork_choices, std::optional<Shard> shard,
       Launcher* substitute = nullptr);

  const TrialChoices& trials;
  const ForkChoices& forks;
  const std::vector<int> cpus;  // that forks may use
  const Profilers profilers;

  int cpu_count() const { return static_cast<int>(cpus.size()); }
  std::shared_ptr<const InvocationFacts> invocation() const { return invocation_; }
  void note_selection(const SelectionFacts& selection) { invocation_->selection = selection; }

  // The clock that budgets are spent by.
  double now_ns() const {
    return substitute_ != nullptr ? substitute_->now_ns() : static_cast<double>(read_clock_ns());
  }
  Launcher& launcher();
  ProcessLauncher& processes();
  // Ends the process that clears up after forks, and lets signals have their usual effect again.
  void stop_forking() { processes_.reset(); }

  struct Side {
    std::vector<std::string> inputs;
    Environment environment;  // is added to that of the command line
  };
  std::vector<std::vector<Listed>> list_sides(const std::vector<Side>& sides);
  std::vector<Listed> list(const std::vector<std::string>& inputs) {
    return list_sides({{.inputs = inputs}}).front();
  }

  CommandTools tools_for(const CommandChoices& choices) const {
    return {choices, trials.settings, profilers, cpus, invocation_};
  }
  ForkRequest request_for(const Run& run, std::uint64_t seed) const;
  Environment environment_for(const Run& run) const;

  // Applies what only the host knows to a fork's outcome. Returns false if its code was replaced.
  bool review(const Run& run, ForkMeasurement& measurement);
  const HostConditions& conditions() const { return conditions_; }

 private:
  std::shared_ptr<InvocationFacts> invocation_;
  Launcher* substitute_;
  std::unique_ptr<ProcessLauncher> processes_;
  // What the newest fork of each run loaded beyond the catalog's files, as a fixture does with dlopen.
  std::map<const Run*, std::vector<LibraryFacts>> unlisted_;
  HostConditions conditions_;
};

}  // namespace benchrun::runner
