#pragma once

#include "base/text.hpp"
#include "model/identity.hpp"

namespace benchrun::runner {

// What was measured, where and when. In these facts, empty text and zero counts mean "not known".

struct LibraryFacts {
  std::string path;
  std::string build_id;  // hexadecimal

  bool operator==(const LibraryFacts&) const = default;
};

struct PluginFacts {
  std::string path;
  std::string build_id;
  std::string compiler;
  std::optional<bool> optimized;
  std::string sanitizers;
  std::uint32_t barrier_version = 0;
};

struct CacheFacts {
  std::string type;  // "Data", "Instruction" or "Unified"
  int level = 0;
  std::int64_t bytes = 0;
  int cpus = 0;  // that share it
};

struct HostFacts {
  std::string name;
  std::string cpu;
  std::string architecture;
  std::string kernel;
  std::string governor;
  int cpus = 0;                     // that the process may use
  std::optional<double> cpu_quota;  // in CPUs, where a control group sets one
  std::vector<CacheFacts> caches;
};

struct Shard {
  int index = 1;  // from 1
  int count = 1;

  bool operator==(const Shard&) const = default;
};

// What was chosen to be measured, in all shards together.
struct SelectionFacts {
  std::size_t runs = 0;
  std::string digest;  // of their identities

  bool operator==(const SelectionFacts&) const = default;
};

// One invocation of the runner.
struct InvocationFacts {
  std::string version;
  std::string time;        // of the start: ISO 8601, UTC
  std::uint64_t seed = 0;  // below 2^53, so that every JSON reader keeps it whole
  NamedValues tags;
  std::optional<Shard> shard;
  HostFacts host;
  SelectionFacts selection;
};

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

inline constexpr std::array<double, 10> percentile_ranks{0,    50,    90,     95,      99,
                                                         99.9, 99.99, 99.999, 99.9999, 100};

// Instructions for one operation.
inline constexpr const char* icount_label = "icount.norm";
inline constexpr const char* icount_unit = "#/op";

// Values in ascending order, each with how often it occurred.
using Bins = std::vector<std::pair<double, std::uint64_t>>;

// Which way a metric moves when the code gets better.
enum class Better { lower, higher };

// One measured quantity of a run: its raw data, and the statistics made from them.
struct Metric {
  std::string unit;
  std::vector<std::vector<double>> raw;       // [fork][iteration]
  std::vector<std::vector<Bins>> histograms;  // [fork][iteration], in place of `raw` for sampled times

  double score = not_a_number;
  double error = not_a_number;  // half-width at 99.9%, over all iterations or samples
  std::array<double, 2> confidence{not_a_number, not_a_number};
  double fork_error = not_a_number;  // half-width at 99%, over fork means
  std::array<double, percentile_ranks.size()> percentiles{
      not_a_number, not_a_number, not_a_number, not_a_number, not_a_number,
      not_a_number, not_a_number, not_a_number, not_a_number, not_a_number};
  std::uint64_t count = 0;  // iterations or samples; 1 for a figure derived from the whole run

  Better better = Better::lower;
  bool is_total = false;         // summed over all operations, so that a faster build has more of it
  std::vector<int> fork_setups;  // the setup that each fork is a copy of, or 0; empty if all had their own
};

struct Warning {
  std::string id;
  std::string message;  // "<what was seen>\n<why it matters and what to try>"; kinds share the second part

  bool operator==(const Warning&) const = default;
};

struct Failure {
  std::string message;
  std::string phase;                      // "load", "setup", "warmup", "measurement", ...
  int fork = 0;                           // from 1; warmup forks count down from -1; 0 in the host process
  int signal = 0;                         // that killed its process, unless the host sent it
  int exit_status = 0;                    // with which its process left of its own accord
  std::optional<std::string> skip_error;  // what a Google Benchmark benchmark gave to SkipWithError()
};

struct IterationFacts {
  int count = 0;
  std::string time;  // "50 ms" or "single-shot"
  std::int64_t batch_size = 1;

  bool operator==(const IterationFacts&) const = default;
};

// Pairs go on until they show a ratio to be within this fraction of 1, or beyond it.
inline constexpr double ratio_resolution = 0.01;

// A run's time for one operation over that of its baseline, in every mode: 2 is twice as slow.
struct Ratio {
  std::optional<RunId> baseline;  // a baseline names itself; none where no run fits
  double value = not_a_number;
  std::array<double, 2> confidence{not_a_number, not_a_number};  // at 99%
  std::string note;        // why a figure is missing, or what the interval leaves out
  std::size_t pairs = 0;   // that the figures are from; 0 if they follow from the forks of the two runs
  std::string not_paired;  // why pairs were meant to give them, and did not
};

// What the user asked to be checked. Documents record it, so that their exit status follows from them alone.
struct FailOn {
  bool slower = true;
  bool unresolved = false;
  bool removed = false;
  bool skipped = false;  // by the new side alone
  bool memory = false;

  bool operator==(const FailOn&) const = default;
};

// Lets the rows that a pattern selects be slower, up to a bound.
struct Acceptance {
  std::string pattern;
  double bound = 0;  // a fraction
  std::string reason;
};

struct Criteria {
  bool strict = false;
  bool fail_on_error = false;
  FailOn fail_on;  // only a comparison uses it

  bool operator==(const Criteria&) const = default;
};

// A line of a limits file, on a row that it selects.
struct AppliedLimit {
  std::string place;   // "limits.txt:12"
  std::string metric;  // empty for the score
  bool is_upper = true;
  double bound = 0;
  std::string unit;
  std::string mismatch;  // why it cannot bound this row; empty if it does
};

// One row of the table, and one entry of a result file.
struct Result {
  RunId id;
  int forks = 0;  // as configured
  IterationFacts warmup;
  IterationFacts measurement;
  std::int64_t ops_per_invocation = 1;
  bool cold = false;

  Metric primary;
  std::map<std::string, Metric> secondary;  // by label

  std::vector<std::vector<double>> warmup_scores;  // [fork][iteration], in the primary unit
  double cpu_ns_per_op = not_a_number;
  std::string label;     // the benchmark's own note
  NamedValues profiles;  // a profiler's name and its text report
  std::vector<Warning> warnings;
  std::optional<Failure> failure;
  std::optional<std::string> skip_reason;

  std::size_t position = 0;             // among the rows of all shards
  std::vector<double> fork_operations;  // timed in each fork; empty where a file does not say
  Criteria criteria;
  std::vector<AppliedLimit> limits;
  std::optional<Ratio> ratio;
  std::optional<double> precision;  // the fork error, as a fraction, that forks were added to reach

  // Both are null in results read from JMH.
  std::shared_ptr<const InvocationFacts> invocation;
  std::shared_ptr<const PluginFacts> plugin;
};

// The order in which people see runs. Plans keep the order of bytes, on which shards and seeds depend.
// Runs of one benchmark are equivalent, so a stable sort keeps the order that their values were given in.
inline bool is_listed_before(const RunId& a, const RunId& b) {
  return a.mode != b.mode ? a.mode < b.mode : naturally_before(a.name, b.name);
}

inline void sort_rows(std::vector<Result>& results) {
  std::stable_sort(results.begin(), results.end(), [](const Result& a, const Result& b) {
    return is_listed_before(a.id, b.id) || (!is_listed_before(b.id, a.id) && a.position < b.position);
  });
}

// How results tell of a whole command.
namespace command_metric {
inline constexpr const char* user = "user";
inline constexpr const char* system = "system";
inline constexpr const char* peak_memory = "peak.rss";
inline constexpr const char* shell = "shell";
}  // namespace command_metric

inline constexpr const char* whole_command = "whole command";

// The command stands where a plugin's path would.
inline PluginFacts facts_of_command(std::string text) {
  return {.path = std::move(text), .compiler = whole_command};
}

inline bool is_command(const PluginFacts& facts) { return facts.compiler == whole_command; }
inline bool is_of_command(const Result& result) { return result.plugin && is_command(*result.plugin); }

// One line of a limits file: a bound on a metric of the runs that it selects.
struct Limit {
  std::string place;  // "limits.txt:12", for messages
  std::string pattern;
  NamedValues params;
  std::optional<Mode> mode;
  std::optional<int> threads;
  std::string metric;  // a secondary metric's label; empty for the score
  bool is_upper = true;
  double bound = 0;
  std::string unit;
  bool is_full_name = false;  // the pattern is known to be one, so it selects no longer name
};

}  // namespace benchrun::runner
