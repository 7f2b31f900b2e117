#include "options/option_table.hpp"

namespace benchrun::runner {
namespace {

// clang-format off
constexpr Described all_ran{"0", "All was measured, and no check failed"};
constexpr Described failed{"1", "A benchmark failed, or warned under --strict; the others were saved"};
constexpr Described bad_input{"2", "Bad usage or input, a check that could not be made, or results that could not be written"};
constexpr Described bad_build{"2", "Bad usage or input, a build that failed, a check that could not be made, or results that could not be written"};
constexpr Described slower{"3", "Something is slower, or beyond a limit"};
constexpr Described beyond_limit{"3", "A result is beyond a limit"};
constexpr Described stopped{"128+n", "Stopped by signal n; what had finished was saved"};

constexpr Described result_file{"result-file", "Also write results, as .json, .html, .md, .csv, ..."};
constexpr Described threshold{"threshold", "The smallest change that matters (2)"};
constexpr Described cmake_arg{"cmake-arg", "Pass this to CMake, such as -DWITH_BENCHMARKS=ON"};
constexpr Described build_command{"build", "Build with this shell command"};
constexpr Described one_command{"command", "Measure this command in the place of benchmarks"};
constexpr Described jobs{"jobs", "Measure N benchmarks at once, each on its own core"};

std::vector<CommandUsage> make_usages() {
  return {
    {Command::gate, "gate", "[PATTERN...] [options] [-- ARGS]", Operands::none,
     "Is the working tree slower than where it branched off?",
     "Builds a git checkout and the commit where it branched off, compares their benchmarks, and exits with 3 if "
     "any is slower. A PATTERN is a benchmark's name or a regular expression. Keep usual options in benchrun.ini.",
     {{"benchrun gate", "Check this branch, with its uncommitted changes"},
      {"benchrun gate parse --against v1.2 -rff gate.html", "Check the parser against a release, and write a page"}},
     {{"against", "The base (the merge base with the default branch)"}, cmake_arg, build_command, one_command, threshold,
      {"total-budget", "Time for measuring all benchmarks, such as 5min"}, result_file},
     {all_ran, failed, bad_build, slower, stopped}},

    {Command::bisect, "bisect", "GOOD..BAD [PATTERN...] [options] [-- ARGS]", Operands::revisions,
     "Which commit made it slower?",
     "Compares two revisions, then searches the commits between them for those that made a benchmark slower. It "
     "builds outside the working tree, and passes over commits that do not build.",
     {{"benchrun bisect v1.2..HEAD", "Find what has slowed down since a release"},
      {"benchrun bisect HEAD~20..HEAD parse", "Search for one benchmark only, which is quicker"}},
     {cmake_arg, build_command, one_command, threshold, {"explain", "Say in which function each culprit lost the time"}, jobs,
      result_file},
     {{"0", "Nothing is slower"}, failed, bad_build, slower, stopped}},

    {Command::history, "history", "FIRST..LAST [PATTERN...] [options] [-- ARGS]", Operands::revisions,
     "How has the speed moved over a range of commits?",
     "Builds commits of a range, measures each against the first, here and now, and shows how every benchmark has "
     "moved: in steps, or by creeping.",
     {{"benchrun history v1.0..HEAD -rff history.html", "Draw the trend since a release"},
      {"benchrun history HEAD~100..HEAD parse --commits 10", "Take a quick look at one benchmark"}},
     {{"commits", "How many commits to measure, evenly spaced (20)"}, cmake_arg, build_command, one_command,
      {"budget", "Time for each benchmark at each commit (2s)"}, jobs, result_file},
     {{"0", "All was measured; a slowdown fails only under --fail-on"}, failed, bad_build,
      {"3", "The last commit fails --fail-on, or is beyond a limit"}, stopped}},

    {Command::compare, "compare", "BASE [NEW] [PATTERN...] [options] [-- ARGS]", Operands::files,
     "Is one build, benchmark or command slower than another?",
     "Measures two builds in turns, and exits with 3 if NEW is slower. BASE and NEW are programs, plugins, folders "
     "of those, or result files.",
     {{"benchrun compare old/bench new/bench", "Compare two builds"},
      {"benchrun compare bench --base BM_Map --new BM_FlatMap", "Compare two benchmarks of one build"},
      {"benchrun compare --base-command 'gzip -c data' --new-command 'xz -c data'", "Compare two whole commands"}},
     {threshold, {"total-budget", "Time for all benchmarks together, such as 5min"}, jobs,
      {"explain", "Say in which function the difference is"},
      {"fail-on", "Any of slower, unresolved, removed; or none (slower)"}, result_file},
     {all_ran, failed, bad_input, slower, stopped}},

    {Command::run, "run", "FILE... [PATTERN...] [options] [-- ARGS]", Operands::files,
     "Measure benchmarks; the word run may be left out",
     "Measures each benchmark in several fresh processes, called forks. A FILE is a program built with benchrun, a "
     "plugin, or a folder of those. A PATTERN is a benchmark's name or a regular expression. ARGS go to the FILE.",
     {{"benchrun ./bench sort -p size=10,1000", "Measure sorting at two sizes"},
      {"benchrun plugin.so -prof alloc -rff results.json", "Count allocations too, and save the results"}},
     {{"list", "List the benchmarks, and measure nothing"}, {"param", "Use these values of a parameter"},
      {"forks", "Fresh processes for each benchmark (5)"}, {"precision", "Add forks until the error is this small"},
      {"baseline", "Give each score as a ratio to this benchmark's"}, {"profiler", "Attach a profiler; -lprof lists them"},
      result_file},
     {all_ran, failed, bad_input, beyond_limit, stopped}},

    {Command::exec, "exec", "COMMAND... [options]", Operands::files,
     "Time whole commands, and rank them",
     "Runs the commands in turns, and ranks them by time. Put each in quotes. They start without a shell, so a pipe "
     "or a redirection needs --shell.",
     {{"benchrun exec 'gzip -c data' 'xz -c data'", "Rank two commands"},
      {"benchrun exec 'gzip -{level} -c data' -p level=1,6,9", "Try several values of a parameter"}},
     {{"param", "Values to put in the place of {NAME}"}, {"shell", "Run the commands with this shell, such as sh"},
      {"prepare", "Run this before each run, untimed"}, {"iterations", "Runs of each command (10, or more to fill -r)"},
      {"time", "Run each command for at least this long (2s)"}, {"ignore-failure", "Accept any exit status"}, result_file},
     {all_ran, {"1", "A command failed, or warned under --strict; the others were saved"}, bad_input, beyond_limit, stopped}},

    {Command::build, "build", "[FOLDER] [options]", Operands::folders,
     "Build a project's benchmarks, and print their paths",
     "Builds a project's benchmarks with benchrun in the place of Google Benchmark, and prints their paths, one a "
     "line. The project needs no edit. FOLDER is the project, by default the one around the current folder.",
     {{"benchrun $(benchrun build)", "Build and measure all benchmarks"},
      {"benchrun build ../zip --cmake-arg -DWITH_BENCHMARKS=ON", "Build a project whose benchmarks have to be switched on"}},
     {cmake_arg, {"target", "Build only this CMake target"}, build_command, {"build-dir", "Where to build (under ~/.cache/benchrun)"},
      {"clear-cache", "Remove all kept builds, and build nothing"}},
     {{"0", "The benchmarks were built"}, {"2", "Bad usage, or the build failed or made no benchmarks"},
      {"128+n", "Stopped by signal n"}}},

    {Command::report, "report", "RESULTS.json... [options]", Operands::files,
     "Merge saved results, and show them in any format",
     "Shows saved results again, from benchrun, JMH or Google Benchmark. Several files are merged, such as shards or "
     "runs of different days. It measures nothing, and exits with the status that the measurement had.",
     {{"benchrun report results.json -rff report.html", "Make a page with charts"},
      {"benchrun report shard*.json -rf markdown -rff -", "Merge shards into one table for a pull request"}},
     {{"result-file", "Write here, in the format of the extension"}, {"result-format", "Choose the format; -lrf lists them"},
      {"baseline", "Give each score as a ratio to this benchmark's"}, {"limits", "Exit with 3 if a result is beyond a limit in FILE"}},
     {{"0", "No check failed"}, {"1", "A benchmark had failed, or warned under --strict"},
      {"2", "Bad usage or input, unfinished results, or results that could not be written"}, slower}},

    {Command::limits, "limits", "RESULTS.json... [options]", Operands::files,
     "Make a first file of limits from saved results",
     "Prints a limit for each score in the results, with some room to spare. Edit the file, and give it to another "
     "command as --limits, which then exits with 3 if a result is beyond its limit.",
     {{"benchrun limits results.json -o limits.txt", "Make the file"},
      {"benchrun ./bench --limits limits.txt", "Hold a later run to it"}},
     {{"headroom", "How far from each score its limit lies (25)"}, {"output", "Write the limits here, not to standard output"}},
     {{"0", "The limits were written"}, {"2", "Bad usage or input, or a file that could not be written"}}},
  };
}
// clang-format on

// Where an option means something else, or has another default, than the table says.
struct Wording {
  std::string_view option;
  unsigned commands;
  std::string_view help;
};

constexpr unsigned in_run = bit_of(Command::run);
constexpr unsigned in_exec = bit_of(Command::exec);
constexpr unsigned in_history = bit_of(Command::history);
constexpr unsigned in_bisect = bit_of(Command::bisect);
constexpr unsigned in_comparisons = bit_of(Command::compare) | bit_of(Command::gate) | in_bisect | in_history;

// clang-format off
constexpr Wording wordings[] = {
  {"param", in_exec, "Values to put in the place of {NAME} in a command"},
  {"iterations", in_comparisons, "Measurement iterations in each fork (1)"},
  {"iterations", in_exec, "Runs of each command (10, or more to fill -r)"},
  {"time", in_comparisons, "Length of a measurement iteration (chosen to suit the benchmark)"},
  {"time", in_exec, "Run each command for at least this long (2s)"},
  {"warmup-iterations", in_comparisons, "Warmup iterations in each fork (the benchmark's own, or else 1)"},
  {"warmup-iterations", in_exec, "Warmup runs of each command, at least (1)"},
  {"warmup-time", in_comparisons, "Length of a warmup iteration (the benchmark's own, or else 2ms)"},
  {"warmup-time", in_exec, "Warmup time for each command, at least"},
  {"budget", in_run, "With --precision: time for each run, at most (10s)"},
  {"total-budget", in_run, "With --precision: time for all runs together"},
  {"total-budget", in_bisect | in_history, "Time for all benchmarks together in each comparison"},
  {"jobs", bit_of(Command::gate), "Pairs to run at once, each on a core of its own, or auto (auto)"},
  {"explain", bit_of(Command::gate), "Say in which function the difference is (on)"},
  {"fail-on", in_history, "What exits with 3 at the last commit: any of slower, unresolved, removed, skipped and memory, or none (none)"},
  {"fail-on", bit_of(Command::report), "What exits with 3: any of slower, unresolved, removed, skipped and memory, or none (as it was measured)"},
  {"baseline", in_exec, "Give ratios to this command (the fastest)"},
  {"time-unit", in_exec, "The unit of scores (one that suits each; ns in files and pipes)"},
  {"pin", in_exec, "Run on these CPUs, such as 0,2-3"},
  {"timeout", in_exec, "End a command that runs for this long (10min)"},
  {"env", in_exec, "Set a variable for the commands"},
  {"preload", in_exec, "Load a library first in each command, such as an allocator"},
  {"order", in_exec, "Whether the commands take turns (interleaved)"},
  {"seed", in_exec, "Repeat an earlier order of the runs"},
  {"output", bit_of(Command::limits), "Write the limits here, not to standard output"},
  {"output", bit_of(Command::build), "Write the log here, not to the terminal"},
  {"verbosity", bit_of(Command::build), "SILENT prints no log; EXTRA prints the build's output (NORMAL)"},
  {"verbosity", bit_of(Command::report), "SILENT prints no log (NORMAL)"},
};
// clang-format on

}  // namespace

const std::vector<CommandUsage>& command_usages() {
  static const std::vector<CommandUsage> usages = make_usages();
  return usages;
}

const CommandUsage& usage_of(Command command) {
  return *std::ranges::find(command_usages(), command, &CommandUsage::command);
}

const CommandUsage* usage_named(std::string_view name) {
  const auto found = std::ranges::find(command_usages(), name, &CommandUsage::name);
  return found == command_usages().end() ? nullptr : &*found;
}

bool builds(Command command) { return option_named("build")->applies_to(command); }

std::string_view product_purpose() {
  return "benchrun is a performance gate for C and C++ projects. It builds your change and its base, "
         "measures them side by side, and fails if the change is slower, naming the function. A CMake "
         "project that uses Google Benchmark needs no edit:";
}

std::vector<Described> exit_statuses() { return {all_ran, failed, bad_build, slower, stopped}; }

std::string_view help_of(const OptionSpec& spec, Command command) {
  for (const Wording& wording : wordings) {
    if (wording.option == spec.name && (wording.commands & bit_of(command)) != 0) return wording.help;
  }
  return spec.help;
}

std::vector<ListedOption> options_of(Command command) {
  std::vector<ListedOption> options;
  for (const OptionGroup& group : option_groups()) {
    for (const OptionSpec& spec : group.options) {
      if (spec.applies_to(command)) options.push_back({&spec, help_of(spec, command)});
    }
  }
  return options;
}

std::vector<ListedOption> main_options_of(const CommandUsage& usage) {
  std::vector<ListedOption> options;
  for (const auto& [name, help] : usage.main_options) {
    const OptionSpec* spec = option_named(name);
    if (spec == nullptr) throw std::logic_error("the help names an unknown option: " + std::string(name));
    options.push_back({spec, help});
  }
  return options;
}

}  // namespace benchrun::runner
