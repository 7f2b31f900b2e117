#pragma once

#include "base/time.hpp"
#include "model/identity.hpp"

namespace benchrun::runner {

struct IterationSettings {
  int count = 0;
  TimeSpan time;
  std::int64_t batch_size = 1;
};

struct Environment {
  NamedValues variables;
  std::vector<std::string> preload;
  std::string folder;  // to run in; empty for this process's

  // What `more` says comes later, and so wins.
  void add(const Environment& more) {
    variables.insert(variables.end(), more.variables.begin(), more.variables.end());
    preload.insert(preload.end(), more.preload.begin(), more.preload.end());
    if (!more.folder.empty()) folder = more.folder;
  }
};

// Where one side was built from.
struct SourceFolders {
  std::string recorded;  // what debug information has in the place of the folder `actual`
  std::string actual;
  std::vector<std::string> roots;  // a path is shown relative to the first of these that holds it
};

// Everything about a run that is not its identity.
struct Settings {
  int forks = 0;
  int warmup_forks = 0;
  int setups = 0;  // that the forks are copies of; 0 for a setup in each
  IterationSettings warmup;
  IterationSettings measurement;
  std::int64_t ops_per_invocation = 1;
  bool sync_iterations = true;
  TimeUnit unit = TimeUnit::ns;
  TimeSpan timeout;
  Environment environment;
  double threshold = 0;  // a fraction
  bool unsliced = false;
  bool cold = false;  // the data caches are emptied before each call
};

struct ProfilerChoice {
  std::string name;
  NamedValues options;
};

inline constexpr int all_cpus = -1;
inline constexpr int half_the_cpus = -2;

// What a plugin or the command line has chosen; the rest takes its default.
struct SettingChoices {
  std::optional<std::vector<Mode>> modes;
  std::optional<std::vector<int>> threads;  // counts, all_cpus or half_the_cpus
  std::optional<std::vector<int>> thread_groups;
  std::optional<int> forks, warmup_forks, setups, iterations, warmup_iterations;
  std::optional<TimeSpan> time, warmup_time, timeout;
  std::optional<std::int64_t> batch_size, warmup_batch_size, ops_per_invocation;
  std::optional<bool> sync_iterations, unsliced, cold;
  std::optional<TimeUnit> unit;
  std::optional<double> threshold;
  std::optional<std::string> baseline;  // a pattern; a benchmark that is its suite's baseline leaves it empty
  Environment environment;
};

}  // namespace benchrun::runner
