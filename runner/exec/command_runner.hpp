#pragma once

#include "exec/figures.hpp"
#include "exec/starter_link.hpp"
#include "model/events.hpp"
#include "os/cleaner.hpp"
#include "os/machine.hpp"
#include "os/processes.hpp"
#include "plan/command_plan.hpp"
#include "profilers/icount/instruction_count.hpp"
#include "profilers/perfnorm/events.hpp"
#include "profilers/profiler.hpp"

namespace benchrun::runner {

struct CommandSample {
  double wall_ns = 0;
  starter::Usage usage;
  std::vector<ProbeValue> probes;
  Printed printed;

  double cpu_ns() const { return static_cast<double>(usage.user_ns + usage.system_ns); }
};

// All that has been seen of one command.
struct CommandRecord {
  const PlannedCommand* command = nullptr;
  std::string program;  // once it has been found
  // Changes the launch of each run. If it throws InputError, or the command fails only with that change, the
  // run does not count, and the cause is kept.
  std::function<void(Launch&)> adapt;
  std::string fault_of_adapting;
  std::vector<double> warmup_ns;
  bool looks_for_figures = false;
  Printed printed;  // in the last run of the warmup
  std::vector<CommandSample> samples;
  double spent_ns = 0;  // since the warmup, with prepare and conclude
  std::optional<Failure> failure;
  bool is_missing = false;
  bool has_timed_out = false;
  std::set<int> statuses;
  std::size_t runs_with_strays = 0;
  bool writes_many_errors = false;
  bool lacked_cpus = false;
  std::set<std::string> counter_notes;
  std::optional<InstructionCount> instructions;
  CpuTimes at_begin;  // with the time of all commands taken for no other work

  // How many CPUs it kept busy, on average.
  double cpus_used() const;
};

// What the results of all commands share.
struct CommandContext {
  std::shared_ptr<const InvocationFacts> invocation;
  TimeUnit unit = TimeUnit::ns;
  bool has_shell = false;
  bool has_rusage = false;
  bool has_warmup_by_choice = false;
  std::size_t listed_functions = 0;    // in the report of -prof icount
  std::set<std::size_t> patterns_met;  // of --figure
  std::vector<double> empty_ns;        // of a process that does nothing, or of the shell with no command
};

inline constexpr std::size_t most_runs_of_a_command = 100'000;
// For the first run of a program that gate has chosen itself.
inline constexpr TimeSpan longest_trial{60'000'000'000, TimeUnit::s};

// Commands that take turns, between one setup and its cleanup.
using CommandGroup = std::span<CommandRecord* const>;

// What commands are run with.
struct CommandTools {
  const CommandChoices& choices;
  const SettingChoices& settings;
  const Profilers& profilers;
  const std::vector<int>& cpus;
  std::shared_ptr<const InvocationFacts> invocation;
};

// Refuses the profilers that do not work on commands, and files that cannot serve each run. Throws
// InputError.
void check_commands(const CommandTools& tools);

// Runs commands and their scripts, and notes on each one's record what happened. One that has failed is not
// run again. Every function throws Interrupted, or InputError if nothing can be started.
class CommandRunner {
 public:
  CommandRunner(const CommandTools& tools, Events& events);
  ~CommandRunner();

  std::size_t cpu_count() const { return tools_.cpus.size(); }
  const std::string& scratch() const { return cleaner_.scratch(); }
  const CommandContext& context() const { return context_; }
  // The parent of every timed command.
  pid_t starter() const { return timed_.process(); }

  // Runs each distinct setup once, and then the warmup.
  void begin(CommandGroup group);
  // What one run prints, or nothing if it fails. It is not reported.
  std::optional<Printed> try_out(const PlannedCommand& command);
  // One more sample. Those of one number have environments of one size.
  void measure(CommandRecord& record);
  // Counts instructions, if that was asked for, and then cleans up.
  void end(CommandGroup group);

 private:
  Launch launch_of(const CommandRecord& record, std::size_t padding) const;
  starter::Reply run(StarterLink& starter, const Launch& launch);
  bool run_script(CommandRecord& record, const Script& script, const char* phase);
  void run_shared_scripts(CommandGroup group, Script PlannedCommand::*script, const char* phase);
  bool find_program_for(CommandRecord& record, const char* phase);
  std::optional<CommandSample> run_once(CommandRecord& record, bool is_warmup);
  bool fails_only_adapted(const CommandRecord& record, const Launch& plain, const Launch& adapted,
                          const starter::Reply& reply);
  std::string fault_in(const starter::Reply& reply, const Launch& launch) const;
  std::string whole_output(CommandRecord& record, Launch launch, const starter::Reply& failed);
  void fail(CommandRecord& record, const char* phase, std::string cause, std::string_view output = {});
  CpuTimes cpu_times() const;
  void measure_empty_command();
  void count_instructions(CommandRecord& record);

  CommandTools tools_;
  const CommandChoices& choices_;
  Events& events_;
  CommandContext context_;
  std::int64_t timeout_ns_;
  std::vector<Regex> figure_patterns_;
  std::vector<PerfEvent> perf_events_;
  std::string missing_events_;
  bool counts_instructions_ = false;

  InterruptWatch interrupts_;
  Cleaner cleaner_;
  StarterLink timed_;
  std::optional<StarterLink> untimed_;  // what its scripts leave running lives until the cleanup
  double own_cpu_ns_ = 0;               // of commands and scripts
};

}  // namespace benchrun::runner
