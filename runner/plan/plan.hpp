#pragma once

#include "model/comparison.hpp"
#include "options/requests.hpp"

namespace benchrun::runner {

using Catalogs = std::vector<std::shared_ptr<const Catalog>>;

struct Listed {
  std::shared_ptr<const Catalog> catalog;
  const BenchmarkInfo* benchmark;
};

// The benchmarks that can be measured, by name. A name that several files declare gets its file in front:
// "bench:Sort.small", or "x/bench:Sort.small" where the files are named alike.
std::vector<Listed> all_benchmarks(const Catalogs& catalogs);

// Those that any pattern selects (all, without patterns) and no exclusion does.
std::vector<Listed> select_benchmarks(const std::vector<Listed>& all,
                                      const std::vector<std::string>& patterns,
                                      const std::vector<std::string>& exclusion_lists);

// The same choice among bare names.
std::vector<bool> select_names(const std::vector<std::string_view>& names,
                               const std::vector<std::string>& patterns,
                               const std::vector<std::string>& exclusion_lists);

// The patterns that select none of the names.
std::vector<std::string> unmatched_patterns(const std::vector<std::string_view>& names,
                                            std::vector<std::string> patterns);

// Splits comma-separated lists of patterns. A full name stays whole, and so does a comma within brackets.
std::vector<std::string> split_pattern_lists(const std::vector<std::string>& lists,
                                             const std::vector<std::string_view>& names);

std::vector<std::string_view> names_of(const std::vector<Listed>& benchmarks);

// Throws the InputError for an empty selection.
[[noreturn]] void refuse_empty_selection(const std::vector<std::string>& patterns, bool any_declared);

// Where one side of a comparison qualifies a name, the same benchmark of the same file on the other side
// takes that name too. Stored commands that are the same once their values are put in get one name as well.
void qualify_alike(std::vector<Listed>& base, std::vector<Listed>& candidate);
void qualify_alike(RunDocument& base, RunDocument& candidate);

// Every function here throws InputError for a plan that cannot be run.

inline constexpr TimeSpan default_timeout{600'000'000'000, TimeUnit::min};

// A benchmark's parameters by name, with -p applied and no value twice. Each must fit its type.
std::vector<ParamInfo> effective_params(const BenchmarkInfo& benchmark, const ParamOverrides& overrides);

// Stops growing once it is past the bound on runs.
std::size_t combination_count(const std::vector<ParamInfo>& params);

// The first parameter varies slowest. Their number must be within the bound.
std::vector<NamedValues> combinations(const std::vector<ParamInfo>& params);

// What the patterns, -e and -p select. Refuses an empty choice, and a -p, --scope or -tg that it has no use
// for.
std::vector<Listed> choose_benchmarks(const std::vector<Listed>& all, const Selection& selection,
                                      const TrialChoices& choices);

// Refuses a parameter or Google Benchmark argument that none of the benchmarks has.
void require_param(std::string_view option, const std::string& name, const std::vector<Listed>& selected);

// What a run's forks are for: a run of its own, or one side of a comparison.
enum class ForkUse { alone, paired };

// A benchmark's trials for each of its modes and thread counts, without parameters. The command line wins
// over the benchmark, and the benchmark over the defaults. `cpus` is what "max" threads means.
std::vector<TrialSpec> trials_of(const BenchmarkInfo& benchmark, const TrialChoices& choices, int cpus,
                                 ForkUse use);

// How long one fork's iterations should take; single shots count for nothing.
double nominal_warmup_ns(const TrialSpec& trial);
double nominal_fork_ns(const TrialSpec& trial);

struct RunRules {
  ParamOverrides params;
  TrialChoices choices;
  int cpus = 1;  // what "max" threads means
  ForkUse use = ForkUse::alone;
};

// One run for each selected benchmark, mode, thread count and combination of parameters, in the order that
// shards count them in. `all` is where -wmb finds its benchmarks.
std::vector<Run> make_runs(const std::vector<Listed>& selected, const std::vector<Listed>& all,
                           const RunRules& rules);

// The paths of a run's mixed warmup: its suite's benchmarks, with its parameter values where they share them.
std::vector<TrialSpec> mixed_paths_of(const Run& run);

std::vector<RunId> ids_of(const std::vector<Run>& runs);

// Which run each run is held against; the figures come later, from fill_ratios(). The pattern must select
// something, and leave some run with a baseline.
std::vector<std::optional<Ratio>> choose_baselines(const std::vector<RunId>& ids, const std::string& pattern);

// By the pattern of --baseline, or else by what each suite declares.
void plan_ratios(std::vector<Run>& runs, const std::optional<std::string>& pattern);

// What shards must agree on.
SelectionFacts describe_selection(const std::vector<RunId>& ids);

// For each run, whether it belongs to the shard. Shards get alike numbers of runs of each kind.
std::vector<bool> in_shard(const std::optional<Shard>& shard, const std::vector<RunId>& ids);

}  // namespace benchrun::runner
