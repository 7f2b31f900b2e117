#pragma once

#include "model/comparison.hpp"
#include "model/measurement.hpp"
#include "model/run.hpp"

namespace benchrun::runner {

struct ForkChoices;
struct TrialChoices;

struct ScheduledFork {
  std::size_t run = 0;
  int fork = 0;  // from 1; warmup forks count down from -1
};

// Of one run.
struct ForksLeft {
  std::int64_t certain = 0;
  std::int64_t expected = 0;  // with those that --precision will probably add
};

// In seconds.
struct Progress {
  double elapsed = 0;
  double left = 0;
  bool is_lower_bound = false;
};

// All that it takes to run a fork again.
struct ForkOrigin {
  const Run& run;
  const TrialChoices& trials;
  const ForkChoices& forks;
  std::uint64_t seed;
};

struct CommandRounds {
  std::size_t commands;
  std::size_t groups;  // whose commands take turns
  bool is_sequential;
  std::size_t least_runs;
  double least_ns;
};

struct MatchEnd {
  enum class Overrun { none, for_pairs, as_it_was_open };

  const RunId& id;
  const Comparison* row;  // null if it has no score
  std::size_t number;
  std::size_t count;
  std::size_t setups;  // 0 unless its forks are copies of its own setups
  double seconds;
  bool was_measured_again;
  Overrun overrun;
};

enum class Stage { watching, unpaired_runs, counting, counting_for_nothing, ratios };

// How a benchmark has to be measured, as it has turned out.
enum class Adaptation { as_linked, unsliced, alone, own_setups, shared_setup, small_saving, narrowed };

// What the engines report as they work; they print nothing. This class ignores it all.
class Events {
 public:
  virtual ~Events() = default;

  // Whether each reading is wanted at once. Otherwise forks hold them back, so that the host sleeps.
  virtual bool wants_details() const { return false; }
  virtual void output(std::string_view /*bytes that a fork printed*/) {}
  virtual void yield_terminal() {}
  virtual void progress(const Progress&, const RunId&) {}
  virtual void stage_begins(Stage) {}
  virtual void adapted(const RunId&, Adaptation, const std::string& /*cause*/) {}
  virtual void setup_dominates(const RunId&, double /*seconds*/) {}
  // A count of instructions for each side; empty where there is none.
  virtual void counted(const RunId&, const std::vector<std::string>&) {}
  // `side` is null in a plain run.
  virtual void fork_failed(const ForkOrigin&, const ForkMeasurement&, const char* /*side*/) {}

  // The runs outlive their forks. Those that are only a part of a comparison have no `invocation`.
  virtual void runs_begin(const std::vector<Run>&, const TrialChoices&, const InvocationFacts*) {}
  virtual void fork_begins(const ScheduledFork&) {}
  virtual void fork_goes_on() {}
  virtual void iteration_ended(const WindowReading&) {}
  virtual void fork_ended(const ForkMeasurement&, const ForksLeft&) {}

  virtual void commands_begin(const InvocationFacts&, const CommandRounds&) {}
  virtual void command_ran(const RunId&, const char* /*phase*/, std::size_t /*number*/, double /*ns*/) {}
  virtual void command_failed(const RunId&, const Failure&, std::string_view /*output*/) {}

  virtual void comparison_begins(const InvocationFacts&, const std::string& /*base*/,
                                 const std::string& /*new*/) {}
  virtual void lacks_cores(std::size_t /*jobs asked for*/, std::size_t /*cores*/) {}
  // Why these have to be measured; empty if they do not.
  virtual void watched(const std::vector<RunId>&, const std::string& /*cause*/) {}
  virtual void matches_begin(std::size_t /*count*/, std::size_t /*jobs*/) {}
  virtual void pair_ended(const RunId&, std::size_t /*number*/, const PairReading&) {}
  virtual void match_ended(const MatchEnd&) {}
};

}  // namespace benchrun::runner
