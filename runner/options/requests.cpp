#include "options/requests.hpp"

#include "model/pattern.hpp"
#include "options/option_table.hpp"

namespace benchrun::runner {
namespace {

// `benchrun help` and `benchrun help COMMAND`
HelpRequest help_by_word(const std::vector<std::string>& words) {
  if (words.size() == 1) return {.topic = HelpRequest::Topic::commands};
  const CommandUsage* named = usage_named(words[1]);
  if (named == nullptr) throw InputError(fmt::format("'{}' is no command; benchrun -h lists them", words[1]));
  return {.command = named->command, .in_full = true};
}

OptionValues values_of(const std::vector<GivenOption>& options, Command command) {
  OptionValues values;
  std::set<const OptionSpec*> seen;
  for (const auto& [spec, value] : options) {
    if (!spec->applies_to(command)) {
      if (command == Command::run) throw InputError(both_spellings(*spec) + " does not apply to a plain run");
      const std::string_view word = usage_of(command).name;
      std::error_code ignored;
      const bool may_mean_folder = fs::is_directory(word, ignored);
      throw InputError(fmt::format("{} does not apply to benchrun {}{}", both_spellings(*spec), word,
                                   may_mean_folder ? fmt::format("; for the folder, write {}/", word) : ""));
    }
    if (!seen.insert(spec).second && !spec->repeatable && !spec->argument.empty())
      throw InputError(both_spellings(*spec) + " is given more than once");
    try {
      spec->apply(values, value);
    } catch (const InputError& error) {
      throw InputError(both_spellings(*spec) + ": " + error.what());
    }
  }
  return values;
}

std::optional<HelpRequest::Topic> help_topic(const OptionValues& values) {
  using Topic = HelpRequest::Topic;
  if (values.help) return Topic::usage;
  if (values.version) return Topic::version;
  if (values.list_profilers) return Topic::profilers;
  if (values.list_formats) return Topic::formats;
  for (const std::string& profiler : values.forks.profilers) {
    if (profiler.ends_with(":help")) return Topic::one_profiler;
  }
  return std::nullopt;
}

// In `--command tool --version` the option is the tool's, and our answer's exit status would pass a gate.
void refuse_option_of_command(const std::vector<std::string>& commands) {
  if (commands.empty() || commands.back().find(' ') != std::string::npos) return;
  throw InputError(
      "a command with arguments goes in quotes, as in 'tool --version'; for benchrun's own help or version, "
      "leave the command out");
}

// "BM_Copy/" is how one names a family of Google Benchmark.
bool is_named_like_input(const std::string& word) {
  std::error_code ignored;
  return word.ends_with(".so") || (word.ends_with('/') && fs::is_directory(word, ignored));
}

Request run_request(const std::vector<std::string>& words, OptionValues values,
                    const InputTest& is_further_input) {
  std::vector<std::string> inputs;
  for (const std::string& word : words) {
    const bool is_input =
        inputs.empty() || is_named_like_input(word) || (is_further_input && is_further_input(word, inputs));
    (is_input ? inputs : values.selection.patterns).push_back(word);
  }
  const PrecisionChoices& precision = values.trials.precision;
  if (!precision.target && (precision.budget || precision.total_budget)) {
    throw InputError(fmt::format("{} does not apply to a plain run without --precision",
                                 precision.budget ? "--budget" : "--total-budget"));
  }
  if (precision.target && values.trials.smoke)
    throw InputError("--smoke measures nothing, so it has no --precision");
  if (values.list || values.list_params)
    return ListRequest{inputs, values.selection, values.trials, values.forks, values.list_params};
  return RunRequest{inputs, values.selection, values.trials, values.forks, values.checks, values.output};
}

// With options that tell the sides apart, NEW is optional, and the second word may be a pattern.
bool is_second_input(const std::string& word, const std::string& first) {
  std::error_code ignored;
  return is_named_like_input(word) || fs::is_regular_file(word, ignored) ||
         (word.ends_with(".json") && first.ends_with(".json")) ||
         (fs::is_directory(word, ignored) && fs::is_directory(first, ignored));
}

std::string first_measuring_option(const std::vector<GivenOption>& options) {
  const std::set<std::string_view> for_files_too{
      "exclude",   "param",  "threshold", "fail-on",       "metric",      "base",   "new",      "base-param",
      "new-param", "strict", "limits",    "result-format", "result-file", "output", "verbosity"};
  for (const GivenOption& option : options) {
    if (!for_files_too.contains(option.spec->name)) return both_spellings(*option.spec);
  }
  return {};
}

CompareRequest comparison_of(const std::string& base, const std::string& candidate, OptionValues values,
                             const std::string& measuring_option = "") {
  values.comparison.compares_memory |= values.checks.criteria().fail_on.memory;
  // Allocations cannot be counted from outside.
  if (values.commands.has_commands() && values.checks.criteria().fail_on.memory)
    values.comparison.metrics.emplace_back(command_metric::peak_memory);
  // A metric switches on the profiler that gives it.
  std::vector<std::string>& profilers = values.forks.profilers;
  for (const std::string& metric : values.comparison.metrics) {
    const std::string name = metric.substr(0, metric.find('.'));
    const auto gives_it = [&name](const std::string& given) {
      return given.starts_with(name) || (name == "alloc" && given.starts_with("gc"));
    };
    if (name != metric && std::set<std::string>{"alloc", "icount", "pauses", "rusage"}.contains(name) &&
        std::ranges::none_of(profilers, gives_it))
      profilers.push_back(name);
  }
  return {base,          candidate,     values.selection, values.trials,  values.forks, values.comparison,
          values.checks, values.output, measuring_option, values.commands};
}

CompareRequest compare_request(const CommandLine& line, OptionValues values) {
  const std::vector<std::string>& words = line.words;
  const SideChoices& base = values.comparison.base;
  const SideChoices& candidate = values.comparison.candidate;
  if (base.pattern.has_value() != candidate.pattern.has_value())
    throw InputError("--base and --new go together");
  if (base.param.has_value() != candidate.param.has_value() ||
      (base.param && base.param->first != candidate.param->first)) {
    throw InputError("--base-param and --new-param go together, and name the same parameter");
  }
  const auto says_something = [](const SideChoices& side) {
    return side.pattern || side.param || !side.environment.variables.empty() ||
           !side.environment.preload.empty();
  };
  const bool one_may_do = says_something(base) || says_something(candidate);
  const bool has_two = words.size() > 1 && (!one_may_do || is_second_input(words[1], words[0]));
  if (!has_two && !one_may_do)
    throw InputError(
        "compare needs BASE and NEW, or one plugin with --base and --new; see benchrun compare -h");
  values.selection.patterns.assign(words.begin() + (has_two ? 2 : 1), words.end());
  return comparison_of(words[0], words[has_two ? 1 : 0], values, first_measuring_option(line.options));
}

bool serves_compared_commands(const OptionSpec& spec) {
  static const std::set<std::string_view> comparing{
      "budget",  "total-budget", "min-pairs",   "threshold",    "fail-on",     "metric",      "base-env",
      "new-env", "base-preload", "new-preload", "base-command", "new-command", "command",     "no-explain",
      "layouts", "affected",     "all",         "accept",       "explain",     "explain-rows"};
  const bool is_about_revisions = !spec.applies_to(Command::compare);
  return spec.name != "time" && spec.name != "suite" &&
         (spec.applies_to(Command::exec) || is_about_revisions || comparing.contains(spec.name));
}

// Refuses the options of benchmarks where commands are measured, and the other way round.
void check_command_options(const std::vector<GivenOption>& given, const OptionValues& values) {
  const bool has_commands = values.commands.has_commands();
  for (const GivenOption& option : given) {
    const OptionSpec& spec = *option.spec;
    const bool is_only_for_commands = spec.applies_to(Command::exec) && !spec.applies_to(Command::run);
    if (!has_commands && is_only_for_commands && (spec.name != "figure" || values.build.project.empty()))
      throw InputError(both_spellings(spec) + " is for whole commands, and none is given");
    if (has_commands && !serves_compared_commands(spec)) {
      throw InputError(both_spellings(spec) + " is not available for whole commands" +
                       (spec.name == "time" ? " that are compared; use --budget" : ""));
    }
  }
  if (has_commands && !values.forks.plugin_args.empty())
    throw InputError("-- ARGS are for benchmarks; write a command's arguments within its quotes");
}

ExecRequest exec_request(const std::vector<std::string>& words, OptionValues values) {
  values.commands.texts = words;
  const std::string unquoted =
      fmt::to_string(fmt::join(each_of(values.forks.plugin_args, shell_quoted), " "));
  if (!unquoted.empty() && !words.empty())
    throw InputError("give either commands in quotes, or the words of one command after --");
  if (!unquoted.empty()) values.commands.texts.push_back(unquoted);
  if (values.commands.texts.empty()) {
    throw InputError(values.commands.shell.empty()
                         ? "no command given; benchrun exec -h shows how to use it"
                         : "no command given; --shell takes the shell's name, such as sh");
  }
  return {values.commands, values.selection, values.trials, values.forks, values.checks, values.output};
}

CompareRequest command_comparison_request(const std::vector<std::string>& words, const OptionValues& values) {
  if (!values.commands.base || !values.commands.candidate)
    throw InputError("--base-command and --new-command go together");
  if (!words.empty())
    throw InputError(fmt::format("'{}' belongs to no option; put each command in quotes", words.front()));
  return comparison_of("base", "new", values);
}

BuildRequest build_request(const std::vector<std::string>& words, const OptionValues& values) {
  if (words.size() > 1) throw InputError("build takes one folder; choose among its benchmarks with --target");
  if (!values.forks.plugin_args.empty()) throw InputError("build takes no -- ARGS; use --cmake-arg");
  return {values.build, values.output};
}

RevisionChoices revision_choices(std::vector<std::string> patterns, OptionValues values) {
  values.selection.patterns = std::move(patterns);
  return {values.build, values.suites, comparison_of("", "", values)};
}

// The commands that build, with the options of the project's file.
Request building_request(CommandLine line, Command command, const OptionValues& given) {
  if (given.clear_cache) return ClearCacheRequest{given.build.build_dir};
  std::string project = given.build.project;
  if (command == Command::build && !line.words.empty()) project = line.words.front();
  if (project.empty()) project = current_project(given.build.command.empty());

  std::string call = fmt::format("benchrun {}", usage_of(command).name);
  for (const std::string& word : line.words) call += " " + shell_quoted(word);
  for (const auto& [spec, value] : line.options) {
    if (spec->name != "cmake-arg")
      call += fmt::format(" --{}{}", spec->name, spec->argument.empty() ? "" : " " + shell_quoted(value));
  }

  const std::vector<GivenOption> usual = options_of_project(project, command, line.options);
  line.options.insert(line.options.begin(), usual.begin(), usual.end());
  OptionValues values = values_of(line.options, command);
  values.comparison.only_affected |=
      std::ranges::count(line.options, option_named("all"), &GivenOption::spec) == 0;
  values.forks.plugin_args = given.forks.plugin_args;
  values.build.project = project;
  values.build.call = call;
  if (command == Command::build) return build_request(line.words, values);
  // The project's file may hold options for benchmarks and for commands alike.
  check_command_options({line.options.begin() + std::ssize(usual), line.options.end()}, values);
  if (command == Command::gate) {
    values.comparison.compares_memory = true;
    values.comparison.jobs = values.comparison.jobs.value_or(0);
    values.comparison.explain = values.comparison.explain.value_or(true);
    return GateRequest{revision_choices(line.words, values), values.against, values.revision};
  }

  if (line.words.empty())
    throw InputError(fmt::format("{} needs a range, such as v1.0..HEAD", usage_of(command).name));
  RevisionChoices choices = revision_choices({line.words.begin() + 1, line.words.end()}, values);
  if (command == Command::bisect) return BisectRequest{choices, line.words.front()};
  // A history is for looking at.
  if (!choices.compare.checks.fail_on) choices.compare.checks.fail_on = FailOn{.slower = false};
  return HistoryRequest{choices, line.words.front(), values.commits};
}

}  // namespace

BuildChoices build_choices_in(const std::string& project) {
  return values_of(options_of_project(project, Command::gate, {}), Command::gate).build;
}

Acceptance parse_acceptance(std::string_view text) {
  static const Regex form(R"(\A\s*(['"`]?)(\S.*?)\1\s+\+(\d{1,9}(?:\.\d+)?)%\s+(\S.*?)\s*\z)");
  constexpr std::size_t longest = 8192;
  const Regex::Match parts = form.first_in(text.size() > longest ? "" : text);
  if (parts.empty())
    throw InputError("expected PATTERN +N% REASON within 8 KiB, such as: parse +15% checks bounds");
  return {std::string(parts[2]), as_number<double>(parts[3]).value_or(0) / 100, std::string(parts[4])};
}

Request parse_request(const std::vector<std::string>& words, const InputTest& is_further_input) {
  const auto separator = std::find(words.begin(), words.end(), "--");
  CommandLine line = split_command_line({words.begin(), separator});
  if (!line.words.empty() && line.words.front() == "help") return help_by_word(line.words);
  const bool has_words = !line.words.empty();
  const CommandUsage* named = has_words ? usage_named(line.words.front()) : nullptr;
  if (named != nullptr) line.words.erase(line.words.begin());
  const Command command = named != nullptr ? named->command : Command::run;
  OptionValues values = values_of(line.options, command);
  if (separator != words.end()) values.forks.plugin_args.assign(separator + 1, words.end());

  if (values.help && !has_words) return HelpRequest{.topic = HelpRequest::Topic::commands};
  if (const auto topic = help_topic(values)) {
    refuse_option_of_command(command == Command::exec ? line.words : values.commands.texts);
    if (values.commands.candidate) refuse_option_of_command({*values.commands.candidate});
    const bool in_full = std::find(words.begin(), separator, "--help") != separator;
    return HelpRequest{*topic, command, values.forks.profilers, in_full};
  }
  if (builds(command)) return building_request(line, command, values);
  if (command == Command::exec) return exec_request(line.words, std::move(values));
  if (command == Command::compare) check_command_options(line.options, values);
  if (values.commands.has_commands()) return command_comparison_request(line.words, values);
  if (line.words.empty()) {
    const bool reads_results = command == Command::report || command == Command::limits;
    throw InputError(fmt::format("no {} given; benchrun {} -h shows how to use it",
                                 reads_results ? "result file" : "plugin", usage_of(command).name));
  }
  if (command == Command::report)
    return ReportRequest{line.words, values.checks, values.output, values.trials.settings.baseline};
  if (command == Command::limits) return LimitsRequest{line.words, values.headroom, values.output.log_file};
  if (command == Command::compare) return compare_request(line, std::move(values));
  return run_request(line.words, std::move(values), is_further_input);
}

}  // namespace benchrun::runner
