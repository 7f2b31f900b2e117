#include "options/option_table.hpp"

namespace benchrun::runner {

std::span<const CommandSpec> command_specs() {
  static constexpr CommandSpec commands[] = {
      {Command::run, "", "PLUGIN... [PATTERN...] [options] [-- ARGS]",
       "Run the benchmarks of plugins, of programs, or of all that lie under a folder. A pattern is a full "
       "name "
       "or a regular expression. ARGS go to the plugin or the program."},
      {Command::compare, "compare", "BASE [NEW] [PATTERN...] [options] [-- ARGS]",
       "Tell whether NEW is slower than BASE: two plugins or programs, two folders or two result files. With "
       "one plugin, "
       "the --base and --new options say how the sides differ."},
      {Command::report, "report", "RESULTS.json... [options]",
       "Merge result files, benchrun's or JMH's, and render them in any format."},
      {Command::limits, "limits", "RESULTS.json... [options]",
       "Print a first file for --limits, made from results."},
      {Command::build, "build", "[FOLDER] [options]",
       "Build a project's benchmarks, with benchrun in the place of Google Benchmark, and print their "
       "paths."},
      {Command::gate, "gate", "[PATTERN...] [options] [-- ARGS]",
       "Tell whether the working tree of a git checkout is slower than where it branched off. Builds both, "
       "and "
       "compares them. The commands that build read their usual options from the project's benchrun.ini."},
      {Command::bisect, "bisect", "GOOD..BAD [PATTERN...] [options] [-- ARGS]",
       "Find the commits that made benchmarks slower between two revisions."},
      {Command::history, "history", "FIRST..LAST [PATTERN...] [options] [-- ARGS]",
       "Measure the commits of a range against its first, and show how each benchmark has moved."},
      {Command::exec, "exec", "COMMAND... [options]",
       "Time whole commands, each in quotes, in turns, and rank them. Here -i and -r are the least number of "
       "runs and the least time of each command (10 and 2s), and -wi its warmup runs (1)."},
  };
  return commands;
}

std::span<const Described> example_commands() {
  static constexpr Described examples[] = {
      {"benchrun gate", "Build a project and its base; exit with 3 if slower"},
      {"benchrun plugin.so -f 3 -wi 5 -i 5", "Measure everything in three fresh processes each"},
      {"benchrun plugin.so sort -p size=10,1000 -t 2", "Choose benchmarks, parameters and threads"},
      {"benchrun plugin.so -bm sample -tu us", "See latency percentiles"},
      {"benchrun plugin.so -prof alloc -rff results.json", "Count allocations, and save the results"},
      {"benchrun compare old/plugin.so new/plugin.so", "Exit with 3 if anything became slower"},
      {"benchrun report results.json -rff report.html", "Make a page with charts"},
  };
  return examples;
}

std::span<const Described> exit_statuses() {
  static constexpr Described statuses[] = {
      {"0", "All ran"},
      {"1", "A benchmark failed (or warned, with --strict); the others were measured and saved"},
      {"2", "Bad usage or input, a check that could not be made, or results that could not be written"},
      {"3", "A regression, or a limit exceeded"},
      {"128+n", "Stopped by signal n; finished forks were saved"},
  };
  return statuses;
}

}  // namespace benchrun::runner
