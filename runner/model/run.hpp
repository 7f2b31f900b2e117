#pragma once

#include "base/time.hpp"
#include "model/result.hpp"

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

// What a plugin declares. The enumerators have the values of their counterparts in the ABI.

enum class Scope { thread, group, benchmark };
enum class ParamType { text, integer, real, boolean };

struct StateInfo {
  std::string name;
  Scope scope = Scope::thread;
  bool has_counters = false;
};

struct ParamInfo {
  std::string name;
  std::vector<std::string> values;
  ParamType type = ParamType::text;
};

struct MemberInfo {
  std::string name;
  int threads = 1;  // in each group
};

struct BenchmarkInfo {
  std::string name;
  std::string suite;
  std::vector<ParamInfo> params;
  NamedValues settings;
  std::vector<MemberInfo> members;  // empty unless it is a group
  std::vector<StateInfo> states;    // all that it reaches
  bool warmup_only = false;
  bool manual_time = false;
  bool polls_stop_flag = false;
};

struct LoadedFile {
  LibraryFacts library;  // by the loader's name for it, which may be a symbolic link
  std::string stamp;     // changes when the file does
};

// A file that takes longer to list is worth loading once, so that its forks are copies.
inline constexpr double slow_load_ns = 90e6;

struct Catalog {
  PluginFacts plugin;
  std::vector<LoadedFile> files;   // the plugin, and every library that was loaded with it
  std::string inactive_allocator;  // a library that the plugin links for malloc, but that does not serve it
  std::vector<BenchmarkInfo> benchmarks;
  NamedValues tags;

  // These are the host's to fill in.
  bool has_fixed_address = false;  // a program whose code lies at one address in every process
  double listing_ns = 0;
  NamedValues declared_names;  // sorted; of the benchmarks whose names the host has qualified

  // The name by which the file itself knows a benchmark.
  std::string declared_name(const std::string& name) const {
    const auto found =
        std::lower_bound(declared_names.begin(), declared_names.end(), std::pair(name, std::string()));
    return found != declared_names.end() && found->first == name ? found->second : name;
  }
};

// All that a worker needs to know to run one benchmark once.
struct TrialSpec {
  RunId id;
  Settings settings;
  std::vector<int> distribution;  // threads of each member in one group
};

enum class WarmupMode { indi, bulk, bulk_indi, mixed };

using ScopeOverrides = std::vector<std::pair<std::string, Scope>>;

struct Run {
  TrialSpec trial;
  std::shared_ptr<const Catalog> catalog;
  const BenchmarkInfo* benchmark = nullptr;                  // in `catalog`
  std::shared_ptr<const std::vector<TrialSpec>> warm_first;  // warmups that each fork does before its own
  bool mixed_warmup = false;
  std::size_t position = 0;    // among the runs of all shards
  std::optional<Ratio> ratio;  // what it is held against, still without figures
};

}  // namespace benchrun::runner
