#pragma once

#include "model/run.hpp"

// The half of a profiler that runs in the host.
namespace benchrun::runner {

// Gathers what the forks of one run collected.
class RunProfile {
 public:
  virtual ~RunProfile() = default;
  virtual void add_fork(std::string_view probe_bytes) = 0;
  // Called once, after the run's last fork or an interruption: adds reports, derived metrics and warnings.
  virtual void finish(Result& result) = 0;
};

class Profiler {
 public:
  // Throws InputError with the reason and the remedy if it cannot work here.
  Profiler(ProfilerChoice choice, const std::string& helper_folder);

  // With its options checked and completed, for make_probe.
  const ProfilerChoice& choice() const { return choice_; }
  // Libraries that a profiled fork must load first.
  std::vector<std::string> preload() const { return preload_; }
  // What it cannot do on this machine, for -lprof.
  std::string limitation() const;
  bool gives_metrics() const { return choice_.name != "stack" && choice_.name != "asm"; }
  // It has forks of its own, and no probe in those that give the score.
  bool counts_instructions() const { return choice_.name == "icount"; }
  // Null if the probe's values are all there is.
  std::unique_ptr<RunProfile> begin_run(const RunId&) const;

 private:
  void choose_events();

  ProfilerChoice choice_;
  std::vector<std::string> preload_;
  std::string missing_events_;
};

using Profilers = std::vector<std::unique_ptr<Profiler>>;

// `specs` are the values of -prof. Throws InputError for one that is unknown, repeated, wrongly configured or
// unavailable here. `helper_folder` holds the worker and its libraries.
Profilers open_profilers(const std::vector<std::string>& specs, const std::string& helper_folder);

// The text for -lprof.
std::string list_profilers(const std::string& helper_folder);

// The text for "name:help", if one of the specs asks for it.
std::optional<std::string> profiler_help(const std::vector<std::string>& specs);

// For stack and asm. The check throws as a Profiler's constructor does.
void check_sampling(const ProfilerChoice& choice);
std::unique_ptr<RunProfile> begin_sampled_run(const ProfilerChoice& choice);

}  // namespace benchrun::runner
