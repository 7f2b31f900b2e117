#include "options/option_table.hpp"

namespace benchrun::runner {
namespace {

using Text = std::string_view;

constexpr unsigned run = bit_of(Command::run);
constexpr unsigned gate = bit_of(Command::gate);
constexpr unsigned history = bit_of(Command::history);
constexpr unsigned revisions = gate | bit_of(Command::bisect) | history;
constexpr unsigned compare_itself = bit_of(Command::compare);
constexpr unsigned compare = compare_itself | revisions;
constexpr unsigned explaining = compare & ~history;
constexpr unsigned report = bit_of(Command::report);
constexpr unsigned limits = bit_of(Command::limits);
constexpr unsigned build = bit_of(Command::build);
constexpr unsigned building = build | revisions;
constexpr unsigned measuring = run | compare;
constexpr unsigned exec = bit_of(Command::exec);
constexpr unsigned commanding = exec | compare;
constexpr unsigned writing = run | compare | report | exec;
constexpr unsigned everywhere = writing | limits | build;

constexpr std::int64_t largest_count = 1'000'000'000;
constexpr std::int64_t largest_batch = std::int64_t{1} << 40;

// Finds the part of the values that a member belongs to.
template <class Part, class Value>
Value& field(OptionValues& values, Value Part::*member) {
  auto parts = std::tie(values, values.selection, values.trials, values.trials.settings, values.forks,
                        values.comparison, values.checks, values.output, values.build, values.commands);
  return std::get<Part&>(parts).*member;
}

template <auto Member>
void set_flag(OptionValues& values, Text) {
  field(values, Member) = true;
}

template <auto Member>
void collect(OptionValues& values, Text value) {
  field(values, Member).emplace_back(value);
}

template <auto Member, auto Parse>
void store(OptionValues& values, Text value) {
  field(values, Member) = Parse(value);
}

template <std::int64_t Least, std::int64_t Most = largest_count>
std::int64_t number(Text value) {
  return parse_integer(value, Least, Most);
}

void explain_rows(OptionValues& values, Text value) {
  store<&ComparisonChoices::explain_rows, number<1, 100'000>>(values, value);
  values.comparison.explain = values.comparison.explain.value_or(true);
}

TimeSpan positive_time(Text value) {
  const TimeSpan span = parse_time(value);
  if (span.ns == 0) throw InputError("expected a time above zero");
  return span;
}

double positive_percent(Text value) {
  const double fraction = parse_percent(value);
  if (fraction == 0) throw InputError("expected a percentage above zero");
  return fraction;
}

void add_modes(OptionValues& options, Text value) {
  std::optional<std::vector<Mode>>& modes = options.trials.settings.modes;
  modes = parse_modes(value, modes.value_or(std::vector<Mode>()));
}

void add_param(OptionValues& options, Text value) {
  const auto [name, values] = parse_assignment(value);
  options.selection.params.emplace_back(name, parse_param_values(values));
}

void add_scope(OptionValues& options, Text value) {
  const auto [state, scope] = parse_assignment(value);
  options.trials.scopes.emplace_back(state,
                                     static_cast<Scope>(parse_word(scope, {"thread", "group", "benchmark"})));
}

void add_tag(OptionValues& options, Text value) {
  auto tag = parse_assignment(value);
  std::erase_if(options.forks.tags, [&tag](const auto& earlier) { return earlier.first == tag.first; });
  options.forks.tags.push_back(std::move(tag));
}

void set_fail_on(OptionValues& options, Text value) {
  FailOn& fail_on = options.checks.fail_on.emplace(FailOn{.slower = false});
  bool nothing = false;
  const std::array flags{&fail_on.slower,  &fail_on.unresolved, &fail_on.removed,
                         &fail_on.skipped, &fail_on.memory,     &nothing};
  for (const std::string& word : split(value, ',')) {
    *flags.at(parse_word(word, {"slower", "unresolved", "removed", "skipped", "memory", "none"})) = true;
  }
}

void set_command_output(OptionValues& options, Text value) {
  CommandChoices& commands = options.commands;
  if (value.find_first_of("./") != std::string_view::npos) {
    commands.output = CommandOutput::file;
    commands.output_file = value;
  } else if (value == "null" || value == "pipe" || value == "show") {
    commands.output = static_cast<CommandOutput>(parse_word(value, {"null", "pipe", "show"}));
  } else {
    throw InputError("expected null, pipe, show or a file such as ./" + std::string(value));
  }
}

constexpr OptionSpec many(OptionSpec spec) {
  spec.repeatable = true;
  return spec;
}

constexpr OptionSpec setting(OptionSpec spec) {
  spec.is_setting = true;
  return spec;
}

using S = SettingChoices;
using O = OptionValues;

// clang-format off
constexpr OptionSpec choosing[] = {
  {"list", "l", "", "List the selected benchmarks, one name per line", run, set_flag<&O::list>},
  {"list-params", "lp", "", "List them with their parameters", run, set_flag<&O::list_params>},
  many({"exclude", "e", "PATTERNS", "Leave out benchmarks that match; comma-separated", measuring, collect<&Selection::excludes>}),
  many({"param", "p", "NAME=V1,V2", "Use these values of a parameter, or of a Google Benchmark argument", measuring | exec, add_param}),
  {"shard", "", "I/N", "Do only part I of N; report merges the parts", run | compare_itself | gate | exec, store<&Selection::shard, parse_shard>},
};

constexpr OptionSpec timing[] = {
  {"budget", "", "TIME", "Time for each benchmark (2s; up to 6s while it is open, and 60s while it could hide much)", measuring,
   [](O& o, Text v) { o.comparison.budget = o.trials.precision.budget = positive_time(v); }},
  {"total-budget", "", "TIME", "Time for all benchmarks together, spent where verdicts are open", measuring,
   [](O& o, Text v) { o.comparison.total_budget = o.trials.precision.total_budget = positive_time(v); }},
  many(setting({"mode", "bm", "MODES", "thrpt, avgt, sample, ss or all; comma-separated (avgt)", measuring,
                add_modes})),
  setting({"forks", "f", "N", "Fresh processes for each run; 0 runs in this one, for debuggers (5)", run,
           store<&S::forks, number<0>>}),
  {"precision", "", "PERCENT", "Add forks until each fork error is this small, within --budget", run,
   [](O& o, Text v) { o.trials.precision.target = positive_percent(v); }},
  setting({"warmup-forks", "wf", "N", "Forks to run first and discard (0)", run,
           store<&S::warmup_forks, number<0>>}),
  setting({"setups", "", "N", "For costly setup: make the forks copies of N set-up processes; each gives every fork its own",
           measuring, [](O& o, Text v) { o.trials.settings.setups = v == "each" ? 0 : int(number<1, 100'000>(v)); }}),
  setting({"iterations", "i", "N", "Measurement iterations in each fork (5; in ss, 1)", measuring | exec,
           store<&S::iterations, number<1>>}),
  setting({"time", "r", "TIME", "Length of a measurement iteration (50ms)", measuring | exec,
           store<&S::time, parse_time>}),
  setting({"batch-size", "bs", "N", "Calls that make one operation (1)", measuring,
           store<&S::batch_size, number<1, largest_batch>>}),
  setting({"warmup-iterations", "wi", "N", "Warmup iterations in each fork (5; in ss, 0)", measuring | exec,
           store<&S::warmup_iterations, number<0>>}),
  setting({"warmup-time", "w", "TIME", "Length of a warmup iteration (20ms)", measuring | exec,
           store<&S::warmup_time, parse_time>}),
  setting({"warmup-batch-size", "wbs", "N", "The batch size during warmup (1)", measuring,
           store<&S::warmup_batch_size, number<1, largest_batch>>}),
  setting({"ops-per-invocation", "opi", "N", "Operations that one call does (1)", measuring,
           store<&S::ops_per_invocation, number<1, largest_batch>>}),
  setting({"cold", "", "", "Empty the data caches before each call, untimed", measuring,
           [](O& o, Text v) { o.trials.settings.cold = v.empty() || parse_boolean(v); }}),
  {"warmup-mode", "wm", "INDI|BULK|BULK_INDI|MIXED",
   "What a fork warms up: its own benchmark, all selected, both, or its suite in shuffled passes (INDI)", measuring,
   [](O& o, Text v) { o.trials.warmup_mode = WarmupMode(parse_word(v, {"INDI", "BULK", "BULK_INDI", "MIXED"})); }},
  many({"warmup-benchmarks", "wmb", "PATTERNS", "More benchmarks for each fork to warm up first", measuring,
        collect<&TrialChoices::warmup_patterns>}),
  {"smoke", "", "", "Run every benchmark once, just to see that it works", run, set_flag<&TrialChoices::smoke>},
};

constexpr OptionSpec threading[] = {
  setting({"threads", "t", "N", "Threads: a number, max or halfmax; a list gives a run for each (1)", measuring,
           store<&S::threads, parse_thread_counts>}),
  setting({"thread-groups", "tg", "N1,N2", "Threads for each member of a group, in order of declaration",
           measuring, store<&S::thread_groups, parse_thread_groups>}),
  setting({"sync-iterations", "si", "true|false", "Keep threads calling, untimed, while others start and finish (true)",
           measuring, store<&S::sync_iterations, parse_boolean>}),
  many({"scope", "", "STATE=SCOPE", "Change a state's scope to thread, group or benchmark", measuring, add_scope}),
  {"pin", "", "CPUS", "Run on these CPUs, such as 0,2-3; several threads get one each, in turn", measuring | exec,
   store<&ForkChoices::pin, parse_cpus>},
};

constexpr OptionSpec forking[] = {
  setting({"timeout", "to", "TIME", "End a fork whose loading, fixture or iteration overruns by this much (10min)",
           measuring | exec, store<&S::timeout, positive_time>}),
  many(setting({"env", "", "NAME=VALUE", "Set a variable in each fork", measuring | exec,
                [](O& o, Text v) { o.trials.settings.environment.variables.push_back(parse_assignment(v)); }})),
  many(setting({"preload", "", "LIB", "Load a library first in each fork, such as an allocator", measuring | exec,
                [](O& o, Text v) { o.trials.settings.environment.preload.push_back(parse_path(v)); }})),
  {"wrap", "", "COMMAND", "Start each fork under a command, which gets the terminal; no timeout unless -to is given",
   run, store<&ForkChoices::wrap, parse_command>},
  {"order", "", "interleaved|sequential", "Whether the forks of different runs take turns (interleaved)", run | exec,
   [](O& o, Text v) { o.forks.order = ForkOrder(parse_word(v, {"interleaved", "sequential"})); }},
  {"seed", "", "N", "Repeat an earlier run's fork order, memory layouts and seeds", measuring | exec,
   store<&ForkChoices::seed, number<0, (std::int64_t{1} << 53) - 1>>},
  {"fork-seed", "", "N", "Give every fork this seed; the command that replays a failed fork uses it", run,
   store<&ForkChoices::fork_seed, number<0, std::numeric_limits<std::int64_t>::max()>>},
  many({"profiler", "prof", "NAME[:OPTIONS]", "Attach a profiler; NAME:help describes it", measuring | exec,
        collect<&ForkChoices::profilers>}),
  {"list-profilers", "lprof", "", "List the profilers, and whether they work here", run, set_flag<&O::list_profilers>},
};

constexpr OptionSpec gating[] = {
  {"fail-on", "", "LIST", "What exits with 3: any of slower, unresolved, removed, skipped and memory, or none (slower)",
   compare | report, set_fail_on},
  many({"accept", "", "'PATTERN +N% REASON'", "Let these rows be slower by up to so much, as a trailer Benchrun-Accept does",
        compare_itself | gate, [](O& o, Text v) { o.checks.acceptances.push_back(parse_acceptance(v)); }}),
  {"fail-on-error", "foe", "true|false", "Stop at the first failure (false)", measuring | exec,
   store<&CheckChoices::fail_on_error, parse_boolean>},
  {"strict", "", "", "Exit with 1 if there is any warning", writing, set_flag<&CheckChoices::strict>},
  many({"allow-skip", "", "PATTERN", "Count SkipWithError in these Google Benchmark benchmarks as a skip", measuring,
        collect<&ForkChoices::allow_skip>}),
  {"limits", "", "FILE", "Exit with 3 if a result is beyond a limit in this file", writing,
   store<&CheckChoices::limits_file, parse_path>},
  {"headroom", "", "PERCENT", "How far from each score its limit lies (25)", limits,
   store<&O::headroom, parse_percent>},
};

constexpr OptionSpec output[] = {
  setting({"time-unit", "tu", "ns|us|ms|s|m|h", "The unit of scores (one that suits each; in data files and pipes ns, or s for thrpt)", measuring | exec,
           [](O& o, Text v) {
             o.trials.settings.unit = parse_time_unit(v);
             o.output.keeps_time_unit = true;
           }}),
  setting({"baseline", "", "PATTERN", "Give each score as a ratio to this benchmark's, or to that with NAME=VALUE",
           run | report | exec, [](O& o, Text v) { o.trials.settings.baseline = v; }}),
  {"result-format", "rf", "FORMAT", "The result file's format; alone, it writes benchrun-result.<extension>", writing,
   [](O& o, Text v) { o.output.result_format = v; }},
  many({"result-file", "rff", "FILE", "Write results here, in the format of the extension; - is standard output",
        writing, [](O& o, Text v) { o.output.result_files.push_back(parse_path(v)); }}),
  {"list-formats", "lrf", "", "List the result formats", writing, set_flag<&O::list_formats>},
  {"output", "o", "FILE", "Write the log and the table here, not to the terminal",
   everywhere, store<&OutputChoices::log_file, parse_path>},
  {"verbosity", "v", "SILENT|NORMAL|EXTRA", "SILENT prints no log; EXTRA prints every iteration, and a build's output (NORMAL)",
   writing | build,
   [](O& o, Text v) { o.output.verbosity = Verbosity(parse_word(v, {"SILENT", "NORMAL", "EXTRA"})); }},
  many({"tag", "", "KEY=VALUE", "Record a label, such as a commit, in the results", measuring | exec, add_tag}),
};

constexpr OptionSpec comparing[] = {
  {"min-pairs", "", "N", "Pairs of processes for each benchmark, at least; if given, it wins over --total-budget (12)", compare,
   [](O& o, Text v) { o.comparison.min_pairs = number<3, 100'000>(v); }},
  {"jobs", "", "N", "Pairs to run at once, each on a core of its own, or auto (1)", compare,
   [](O& o, Text v) { o.comparison.jobs = v == "auto" ? 0 : number<1, 128>(v); }},
  {"layouts", "", "N", "How many placements of the code to measure, at most; 1 leaves it as linked (256)", compare,
   store<&ComparisonChoices::layouts, number<1, 10'000>>},
  {"affected", "", "", "Measure only the benchmarks that meet something changed (off for compare)", compare,
   set_flag<&ComparisonChoices::only_affected>},
  {"all", "", "", "Measure every benchmark, affected or not", compare, [](O& o, Text) { o.comparison.only_affected = false; }},
  {"explain", "", "", "Say why rows changed: functions, instructions and allocations (on for gate only)",
   explaining, [](O& o, Text) { o.comparison.explain = true; }},
  {"no-explain", "", "", "Give the verdicts only, with no explanation", compare, [](O& o, Text) { o.comparison.explain = false; }},
  {"explain-rows", "", "N", "Explain at most this many rows (5)", explaining, explain_rows},
  setting({"threshold", "", "PERCENT", "The smallest change that matters (2)", compare,
           store<&S::threshold, parse_percent>}),
  many({"metric", "", "LABEL", "Judge this secondary metric too, such as alloc.rate.norm", compare,
        [](O& o, Text v) { o.comparison.metrics.emplace_back(v); }}),
  setting({"unsliced", "", "", "Run the two sides one after the other, if they cannot be alive at once", compare,
           [](O& o, Text v) { o.trials.settings.unsliced = v.empty() || parse_boolean(v); }}),
  {"base", "", "PATTERN", "With --new: compare two benchmarks, paired by parameters", compare_itself,
   [](O& o, Text v) { o.comparison.base.pattern = v; }},
  {"new", "", "PATTERN", "The benchmark to hold against --base", compare_itself,
   [](O& o, Text v) { o.comparison.candidate.pattern = v; }},
  {"base-param", "", "NAME=VALUE", "With --new-param: compare two values of one parameter", compare_itself,
   [](O& o, Text v) { o.comparison.base.param = parse_assignment(v); }},
  {"new-param", "", "NAME=VALUE", "The value to hold against --base-param", compare_itself,
   [](O& o, Text v) { o.comparison.candidate.param = parse_assignment(v); }},
  many({"base-env", "", "NAME=VALUE", "Like --env, for the base side only", compare,
        [](O& o, Text v) { o.comparison.base.environment.variables.push_back(parse_assignment(v)); }}),
  many({"new-env", "", "NAME=VALUE", "Like --env, for the new side only", compare,
        [](O& o, Text v) { o.comparison.candidate.environment.variables.push_back(parse_assignment(v)); }}),
  many({"base-preload", "", "LIB", "Like --preload, for the base side only", compare,
        [](O& o, Text v) { o.comparison.base.environment.preload.push_back(parse_path(v)); }}),
  many({"new-preload", "", "LIB", "Like --preload, for the new side only", compare,
        [](O& o, Text v) { o.comparison.candidate.environment.preload.push_back(parse_path(v)); }}),
};

constexpr OptionSpec whole_commands[] = {
  {"base-command", "", "COMMAND", "With --new-command: compare two whole commands", compare_itself,
   [](O& o, Text v) { o.commands.base = v; }},
  {"new-command", "", "COMMAND", "The command to hold against --base-command", compare_itself,
   [](O& o, Text v) { o.commands.candidate = v; }},
  many({"command", "", "COMMAND", "Measure this command in each revision's tree, in the place of benchmarks", revisions,
        collect<&CommandChoices::texts>}),
  many({"name", "", "NAME", "A command's name in the results; give one for each, in order", commanding, collect<&CommandChoices::names>}),
  many({"param-range", "", "NAME=FROM..TO[:STEP]", "Like -p, with these numbers for {NAME} in a command", commanding,
        [](O& o, Text v) { o.selection.params.push_back(parse_param_range(v)); }}),
  {"shell", "", "SHELL", "Run commands with this shell, such as sh, and show its own cost (none)", commanding,
   store<&CommandChoices::shell, parse_shell>},
  {"setup", "", "COMMAND", "Run this with /bin/sh before the first run, untimed", commanding,
   [](O& o, Text v) { o.commands.setup = v; }},
  many({"prepare", "", "COMMAND", "Run this before each run, untimed; give one for all commands, or one for each", commanding,
        collect<&CommandChoices::prepare>}),
  many({"conclude", "", "COMMAND", "Run this after each run, untimed", commanding, collect<&CommandChoices::conclude>}),
  {"cleanup", "", "COMMAND", "Run this after the last run, untimed", commanding, [](O& o, Text v) { o.commands.cleanup = v; }},
  {"input", "", "FILE", "What each run reads as its standard input (/dev/null)", commanding,
   store<&CommandChoices::input, parse_path>},
  {"command-output", "", "WHERE", "Where a command's output goes: null, pipe, show, or a file such as ./out (null)",
   commanding, set_command_output},
  many({"figure", "", "PATTERN", "Read figures from the output, by the named groups name, value and unit", commanding,
        collect<&CommandChoices::figures>}),
  {"ignore-failure", "", "", "Accept any exit status of a command", commanding, set_flag<&CommandChoices::ignores_failure>},
};

constexpr OptionSpec project[] = {
  {"build-dir", "", "DIR", "Where to build (under ~/.cache/benchrun)", building,
   store<&BuildChoices::build_dir, parse_path>},
  many({"cmake-arg", "", "ARG", "One more argument for configuring, such as -DWITH_BENCHMARKS=ON", building,
        collect<&BuildChoices::cmake_arguments>}),
  many({"target", "", "NAME", "Build this CMake target, and not all benchmarks", building,
        collect<&BuildChoices::targets>}),
  {"build", "", "COMMAND", "Build with this shell command", building,
   [](O& o, Text v) { o.build.command = v; }},
  {"project", "", "DIR", "The project's folder in the checkout (the one around the current folder)", revisions,
   store<&BuildChoices::project, parse_path>},
  many({"suite", "", "PATH", "Measure this file or folder of each build, and not all benchmarks", revisions,
        [](O& o, Text v) {
          if (v.starts_with('/')) throw InputError("expected a path relative to the project or its build folder");
          o.suites.emplace_back(v);
        }}),
  {"against", "", "REV", "The base (the merge base with the default branch)", gate, [](O& o, Text v) { o.against = v; }},
  {"revision", "", "REV", "The new side (the working tree)", gate, [](O& o, Text v) { o.revision = v; }},
  {"commits", "", "N", "How many commits of the range to measure, evenly spaced (20)", history,
   store<&O::commits, number<2, 100'000>>},
  {"clear-cache", "", "", "Remove the kept builds of all projects, and do nothing else", building, set_flag<&O::clear_cache>},
};

constexpr OptionSpec about[] = {
  {"help", "h", "", "Show help; on a terminal, -h gives only the first screen", everywhere, set_flag<&O::help>},
  {"version", "", "", "Show the version", everywhere, set_flag<&O::version>},
};

constexpr OptionGroup groups[] = {
  {"Choosing benchmarks", choosing}, {"Building", project}, {"Comparing", comparing}, {"Measuring", timing},
  {"Whole commands", whole_commands}, {"Passing and failing", gating}, {"Output", output},
  {"Threads and CPUs", threading}, {"Processes and profilers", forking}, {"Help", about},
};
// clang-format on

}  // namespace

std::span<const OptionGroup> option_groups() { return groups; }

const OptionSpec* option_named(std::string_view name) {
  for (const OptionGroup& group : groups) {
    for (const OptionSpec& spec : group.options) {
      if (spec.name == name) return &spec;
    }
  }
  return nullptr;
}

SettingChoices parse_declared_settings(const NamedValues& declared) {
  OptionValues options;
  for (const auto& [name, value] : declared) {
    const OptionSpec* spec = option_named(name);
    if (spec == nullptr || !spec->is_setting)
      throw InputError("'" + name + "' is not a setting that this benchrun knows");
    // Modes add up on a command line, but a benchmark's replace its suite's.
    if (name == "mode") options.trials.settings.modes.reset();
    try {
      spec->apply(options, value);
    } catch (const InputError& error) {
      throw InputError("setting " + name + ": " + error.what());
    }
  }
  return options.trials.settings;
}

}  // namespace benchrun::runner
