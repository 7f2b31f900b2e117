#pragma once

#include "model/run.hpp"
#include "os/text_file.hpp"

// What each command is asked to do, put together from parts that each concern one room.
namespace benchrun::runner {

enum class Command { run, compare, report, limits, build, gate, bisect, history, exec };
enum class Verbosity { silent, normal, extra };
enum class ForkOrder { interleaved, sequential };

using ParamOverrides = std::vector<std::pair<std::string, std::vector<std::string>>>;

struct Selection {
  std::vector<std::string> patterns;
  std::vector<std::string> excludes;
  ParamOverrides params;
  std::optional<Shard> shard;
  std::vector<RunId> runs;  // if there are any, a comparison keeps to them
};

// Forks are added to a run until its fork error is small enough.
struct PrecisionChoices {
  std::optional<double> target;  // a fraction
  std::optional<TimeSpan> budget;
  std::optional<TimeSpan> total_budget;
};

// What a fork does.
struct TrialChoices {
  SettingChoices settings;
  WarmupMode warmup_mode = WarmupMode::indi;
  std::vector<std::string> warmup_patterns;
  ScopeOverrides scopes;
  bool smoke = false;
  PrecisionChoices precision;
};

// How forks are started.
struct ForkChoices {
  std::vector<int> pin;
  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> fork_seed;
  ForkOrder order = ForkOrder::interleaved;
  std::vector<std::string> wrap;
  std::vector<std::string> plugin_args;
  std::vector<std::string> profilers;
  std::vector<std::string> allow_skip;
  NamedValues tags;
};

struct CheckChoices {
  bool strict = false;
  bool fail_on_error = false;
  std::optional<FailOn> fail_on;
  std::optional<std::string> limits_file;
  std::vector<Acceptance> acceptances;

  // These choices, over what a stored document recorded.
  Criteria criteria(const Criteria& recorded = {}) const {
    return {strict || recorded.strict, fail_on_error || recorded.fail_on_error,
            fail_on.value_or(recorded.fail_on)};
  }
};

struct OutputChoices {
  std::optional<std::string> result_format;
  std::vector<std::string> result_files;
  std::optional<std::string> log_file;
  Verbosity verbosity = Verbosity::normal;
  bool keeps_time_unit = false;  // -tu was given
};

struct SideChoices {
  std::optional<std::string> pattern;
  std::optional<std::pair<std::string, std::string>> param;
  Environment environment;
  std::optional<std::vector<std::string>> inputs;  // if set, the request's BASE or NEW is only a name
  LaterBuilds later_builds;
  SourceFolders sources;
};

struct ComparisonChoices {
  SideChoices base;
  SideChoices candidate;
  std::optional<TimeSpan> budget;
  std::optional<TimeSpan> total_budget;
  double effort = 1;  // multiplies every budget
  std::optional<std::size_t> min_pairs;
  std::optional<std::size_t> layouts;
  std::optional<std::size_t> jobs;  // 0 to choose
  std::vector<std::string> metrics;
  std::optional<bool> explain;
  std::size_t explain_rows = 5;
  bool only_affected = false;
  bool compares_memory = false;
  // For gate, bisect and history.
  std::size_t tables = 1;  // that share the error rate, and may each lack what the others have
  std::string checkout;
  bool only_watches = false;
  bool scores_unaffected = false;
  std::set<std::string> carried;  // the keys of runs that count as unaffected without being watched
};

struct BuildChoices {
  std::string project;
  std::string build_dir;
  std::vector<std::string> cmake_arguments;
  std::vector<std::string> targets;
  std::string command;
  std::string call;  // the command line without its arguments for CMake, for hints
};

enum class CommandOutput { null, pipe, show, file };

// Whole commands to measure, as they were typed.
struct CommandChoices {
  std::vector<std::string> texts;
  std::optional<std::string> base, candidate;  // of a comparison of two commands
  std::vector<std::string> names;
  std::vector<std::string> shell;  // its words; empty to start commands directly
  std::string setup, cleanup;
  std::vector<std::string> prepare, conclude;  // one for all commands, or one for each
  std::string input;
  CommandOutput output = CommandOutput::null;
  std::string output_file;
  bool ignores_failure = false;
  std::vector<std::string> figures;  // patterns
  // Set where gate has chosen the commands itself.
  std::string call;                // the start of a command line that measures one of them
  std::vector<std::string> words;  // the user's patterns, by which a program may choose among its benchmarks

  bool are_guessed() const { return !call.empty(); }
  bool has_commands() const { return !texts.empty() || base || candidate; }
};

struct RunRequest {
  std::vector<std::string> inputs;  // plugins and folders
  Selection selection;
  TrialChoices trials;
  ForkChoices forks;
  CheckChoices checks;
  OutputChoices output;
};

struct ListRequest {
  std::vector<std::string> inputs;
  Selection selection;
  TrialChoices trials;
  ForkChoices forks;
  bool with_params = false;
};

struct CompareRequest {
  std::string base;  // a plugin, a folder or a result file
  std::string candidate;
  Selection selection;
  TrialChoices trials;
  ForkChoices forks;
  ComparisonChoices comparison;
  CheckChoices checks;
  OutputChoices output;
  std::string measuring_option;  // one that was given, and has no use with result files
  CommandChoices commands;       // if it has any, the sides are only names
};

struct ExecRequest {
  CommandChoices commands;
  Selection selection;
  TrialChoices trials;
  ForkChoices forks;
  CheckChoices checks;
  OutputChoices output;
};

struct ReportRequest {
  std::vector<std::string> files;
  CheckChoices checks;
  OutputChoices output;
  std::optional<std::string> baseline;
};

struct LimitsRequest {
  std::vector<std::string> files;
  double headroom = 0;  // a fraction
  std::optional<std::string> output_file;
};

struct BuildRequest {
  BuildChoices build;
  OutputChoices output;
};

struct ClearCacheRequest {
  std::string build_dir;
};

// How to build revisions of a project, and to compare two of them.
struct RevisionChoices {
  BuildChoices build;
  std::vector<std::string> suites;
  CompareRequest compare;  // without its sides
};

struct GateRequest {
  RevisionChoices revisions;
  std::optional<std::string> against;
  std::optional<std::string> revision;
};

struct BisectRequest {
  RevisionChoices revisions;
  std::string range;
};

struct HistoryRequest {
  RevisionChoices revisions;
  std::string range;
  std::size_t commits = 0;  // at most
};

struct HelpRequest {
  enum class Topic { commands, usage, version, profilers, formats, one_profiler };

  Topic topic = Topic::usage;
  Command command = Command::run;
  std::vector<std::string> profilers;
  bool in_full = false;  // even on a terminal, where help otherwise stops after its first screen
};

using Request =
    std::variant<HelpRequest, RunRequest, ListRequest, CompareRequest, ReportRequest, LimitsRequest,
                 BuildRequest, ClearCacheRequest, GateRequest, BisectRequest, HistoryRequest, ExecRequest>;

// Whether a word that could be a pattern names something to measure, given the inputs before it.
using InputTest = std::function<bool(const std::string& word, const std::vector<std::string>& earlier)>;

// How the benchrun.ini in this folder has the project built. Throws InputError.
BuildChoices build_choices_in(const std::string& project);

// Of "PATTERN +15% REASON". Throws InputError.
Acceptance parse_acceptance(std::string_view text);

// `words` leaves out the program's name. Throws InputError.
Request parse_request(const std::vector<std::string>& words, const InputTest& is_further_input = {});

}  // namespace benchrun::runner
