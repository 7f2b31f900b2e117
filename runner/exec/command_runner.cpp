#include "exec/command_runner.hpp"

#include <boost/container_hash/hash.hpp>

#include "os/clock.hpp"
#include "plan/plan.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

using starter::Sink;

// The stack's place matters only within a page.
constexpr std::size_t padding_range = 4096;
// Keeping more than this would show in the time.
constexpr std::int64_t many_error_bytes = 64 << 10;
constexpr std::int64_t longest_repeat_ns = 5'000'000'000;
constexpr int empty_runs = 7;
constexpr int counting_runs = 3;

Launch doing_nothing() {
  return {.program = starter_path(), .words = {"nothing"}, .request = {.timeout_ns = default_timeout.ns}};
}

// The words of a script, with a variable or ~ at their start replaced.
void add_possible_paths(std::string text, std::vector<std::string>& words) {
  std::erase_if(text, [](char letter) { return std::string_view("\"{}").find(letter) != std::string::npos; });
  std::ranges::replace_if(
      text, [](char letter) { return std::string_view("\t\n'=;<>|&()`").find(letter) != std::string::npos; },
      ' ');
  for (std::string word : split(text, ' ')) {
    const std::size_t end = std::min(word.find('/'), word.size());
    if (word.starts_with('~')) word.replace(0, end, variable("HOME"));
    if (word.starts_with('$')) word.replace(0, end, variable(word.substr(1, end - 1).c_str()));
    if (!word.empty()) words.push_back(std::move(word));
  }
}

std::set<fs::path> outside_paths_of(const PlannedCommand& command) {
  constexpr std::uintmax_t longest_script = 1 << 16;
  std::vector<std::string> words = command.words;
  words.push_back(command.input);
  for (const std::string& word : command.words) add_possible_paths(word, words);
  add_possible_paths(command.setup.text, words);
  for (const auto& [name, value] : command.setup.variables) words.push_back(value);
  for (const std::string& word : std::vector(words)) {
    std::error_code error;
    const fs::path script = fs::path(command.folder) / word;
    if (fs::file_size(script, error) <= longest_script) add_possible_paths(text_of_file(script), words);
  }
  const std::string own = fs::path(command.tree.build_dir).parent_path();
  std::set<fs::path> paths;
  for (const std::string& word : words) {
    const std::string path = (fs::path(command.folder) / word).lexically_normal();
    // All processes write in a folder such as /tmp.
    const bool is_common =
        std::ranges::count(path, '/') < 2 || path == variable("TMPDIR") || own.starts_with(path);
    if (!is_common && !path.starts_with(own) && !path.starts_with("/proc/") && !path.starts_with("/sys/"))
      paths.insert(path);
  }
  return paths;
}

// Of its first bytes, or of where a link leads.
std::size_t hash_of_start(const fs::path& path, std::size_t size) {
  std::error_code error;
  if (fs::is_symlink(path, error)) return fs::hash_value(fs::read_symlink(path, error));
  std::size_t hash = 0;
  std::string piece(std::size_t{1} << 16, '\0');
  for (std::ifstream file(path, std::ios::binary); file && size > 0; size -= file.gcount()) {
    file.read(piece.data(), static_cast<std::streamsize>(std::min(size, piece.size())));
    boost::hash_combine(
        hash, std::hash<std::string_view>()({piece.data(), static_cast<std::size_t>(file.gcount())}));
  }
  return hash;
}

// Watches what the setups of two revisions write outside their own folders, as far as their commands, scripts
// and variables name it. To be made before the first setup runs.
class SharedFiles {
 public:
  // After each side's setup. Returns a file to which it gave other contents than the side before it, if any.
  std::string overwritten_by(const PlannedCommand& command) {
    if (command.setup.text.empty()) return {};
    // A log may grow.
    for (const auto& [path, contents] : written_) {
      if (hash_of_start(path, contents.size) != contents.hash) return path;
    }
    const auto note = [this](const fs::path& path) {
      struct stat facts {};
      if (lstat(path.c_str(), &facts) != 0 || !(S_ISREG(facts.st_mode) || S_ISLNK(facts.st_mode))) return;
      const auto size = static_cast<std::size_t>(facts.st_size);
      if (std::chrono::seconds(facts.st_ctim.tv_sec) + std::chrono::nanoseconds(facts.st_ctim.tv_nsec) >=
          start_.time_since_epoch())
        written_.emplace(path, Contents{size, hash_of_start(path, size)});
    };
    for (const fs::path& path : outside_paths_of(command)) {
      note(path);
      std::error_code error;
      int entries_left = 100'000;
      for (fs::recursive_directory_iterator entry(path, error), end;
           !error && entry != end && entries_left-- > 0; entry.increment(error))
        note(*entry);
    }
    return {};
  }

 private:
  struct Contents {
    std::size_t size = 0;
    std::size_t hash = 0;
  };

  // Files get their times from a clock that lags.
  std::chrono::system_clock::time_point start_ =
      std::chrono::system_clock::now() - std::chrono::milliseconds(20);
  std::map<fs::path, Contents> written_;
};

}  // namespace

double CommandRecord::cpus_used() const {
  double cpu_ns = 0;
  double wall_ns = 0;
  for (const CommandSample& sample : samples) {
    cpu_ns += sample.cpu_ns();
    wall_ns += sample.wall_ns;
  }
  return wall_ns > 0 ? cpu_ns / wall_ns : 0;
}

void check_commands(const CommandTools& tools) {
  const CommandChoices& choices = tools.choices;
  for (const auto& profiler : tools.profilers) {
    const std::string& name = profiler->choice().name;
    if (name == "icount" || name == "perfnorm" || name == "rusage") continue;
    throw InputError(
        fmt::format("-prof {} works from inside a benchmark's process, so not on a whole command; "
                    "icount, perfnorm and rusage do",
                    name));
  }
  if (static_cast<std::size_t>(tools.settings.iterations.value_or(0)) > most_runs_of_a_command)
    throw InputError("-i (--iterations): a command is run at most 100,000 times");
  for (const std::string& pattern : choices.figures) figure_pattern(pattern);
  if (!choices.figures.empty() && choices.output != CommandOutput::null)
    throw InputError("--figure reads the output, so it does not go with --command-output");
  if (!choices.shell.empty()) find_program(choices.shell.front());
  std::error_code ignored;
  if (fs::is_fifo(choices.output_file, ignored) || fs::is_directory(choices.output_file, ignored))
    throw InputError("--command-output: " + choices.output_file + " is no file");
  if (fs::equivalent(choices.input, choices.output_file, ignored))
    throw InputError("--command-output would empty the file of --input");
  if (choices.input == "-" || choices.input == "/dev/stdin" || fs::is_fifo(choices.input, ignored) ||
      fs::is_directory(choices.input, ignored))
    throw InputError("--input: each run reads it anew, so it must be a file");
  const bool may_be_made =
      !choices.setup.empty() || !choices.prepare.empty() || choices.input.find('{') != std::string::npos;
  if (!choices.input.empty() && !may_be_made && !fs::exists(choices.input, ignored))
    throw InputError("--input: there is no file " + choices.input);
}

CommandRunner::CommandRunner(const CommandTools& tools, Events& events)
    : tools_(tools),
      choices_(tools.choices),
      events_(events),
      context_{.invocation = tools.invocation,
               .unit = tools.settings.unit.value_or(TimeUnit::ns),
               .has_shell = !choices_.shell.empty(),
               .has_warmup_by_choice = tools.settings.warmup_iterations || tools.settings.warmup_time},
      timeout_ns_(tools.settings.timeout.value_or(default_timeout).ns),
      timed_(tools.cpus) {
  for (const std::string& pattern : choices_.figures) figure_patterns_.push_back(figure_pattern(pattern));
  for (const auto& profiler : tools.profilers) {
    const ProfilerChoice& choice = profiler->choice();
    context_.has_rusage = context_.has_rusage || choice.name == "rusage";
    counts_instructions_ = counts_instructions_ || choice.name == "icount";
    if (choice.name == "icount") context_.listed_functions = std::stoul(option_of(choice, "top"));
    if (choice.name != "perfnorm") continue;
    for (const std::string& name : split(option_of(choice, "events"), ',')) {
      if (auto event = find_event(name)) perf_events_.push_back(std::move(*event));
    }
    missing_events_ = profiler->limitation();
  }
}

CommandRunner::~CommandRunner() {
  if (untimed_) {
    untimed_->close();
    reap(untimed_->process());
  }
  timed_.close();
  cleaner_.end(timed_.process());
}

starter::Reply CommandRunner::run(StarterLink& starter, const Launch& launch) {
  const starter::Reply reply = starter.run(launch);
  own_cpu_ns_ += static_cast<double>(reply.usage.user_ns + reply.usage.system_ns);
  return reply;
}

void CommandRunner::measure_empty_command() {
  Launch launch = doing_nothing();
  launch.environment = environment_with({});
  if (context_.has_shell) {
    launch.program = find_program(choices_.shell.front());
    launch.words = choices_.shell;
    launch.words.insert(launch.words.end(), {"-c", ""});
  }
  for (int i = 0; i <= empty_runs; ++i) {
    const starter::Reply reply = run(timed_, launch);
    if (const std::string fault = fault_of(reply, launch, false); !fault.empty())
      throw InputError(fmt::format("{} fails with no command: {}. {}", launch.program, fault,
                                   end_of_output(output_of(reply))));
    if (i > 0) context_.empty_ns.push_back(static_cast<double>(reply.wall_ns));
  }
}

Launch CommandRunner::launch_of(const CommandRecord& record, std::size_t padding) const {
  const PlannedCommand& command = *record.command;
  NamedValues variables = command.variables;
  variables.push_back(cleaner_.mark());
  variables.emplace_back("BENCHRUN_PADDING", std::string(padding, 'x'));
  Launch launch{
      .program = record.program,
      .words = command.words,
      .environment = environment_with(variables),
      .folder = command.folder,
      .request = {.timeout_ns = timeout_ns_, .errors = record.writes_many_errors ? Sink::file : Sink::kept}};
  // A program may look for its files beside its name.
  if (!command.tree.build_dir.empty() && command.words.front().find('/') != std::string::npos)
    launch.words.front() = record.program;
  if (!command.input.empty()) launch.input = command.input;
  if (choices_.output == CommandOutput::file) launch.output = command.output_file;
  if (choices_.output == CommandOutput::pipe) launch.request.output = Sink::pipe;
  if (choices_.output == CommandOutput::show) launch.request.output = launch.request.errors = Sink::shown;
  if ((record.looks_for_figures || !figure_patterns_.empty()) && choices_.output == CommandOutput::null) {
    launch.request.output = launch.request.errors = Sink::kept;
    launch.request.sends_kept = true;
  }
  if (choices_.are_guessed() && record.warmup_ns.empty() && !tools_.settings.timeout)
    launch.request.timeout_ns = longest_trial.ns;
  return launch;
}

void CommandRunner::fail(CommandRecord& record, const char* phase, std::string cause,
                         std::string_view output) {
  events_.command_failed(record.command->id, {cause, phase}, output);
  if (const std::string end = end_of_output(output); !end.empty()) cause += "; its output ends: " + end;
  const bool is_counted = phase == std::string_view("measurement");
  if (!record.failure)
    record.failure = {cause, phase, is_counted ? static_cast<int>(record.samples.size() + 1) : 0};
}

bool CommandRunner::run_script(CommandRecord& record, const Script& script, const char* phase) {
  if (script.text.empty()) return true;
  NamedValues variables = script.variables;
  variables.push_back(cleaner_.mark());
  const Sink sink = choices_.output == CommandOutput::show ? Sink::shown : Sink::kept;
  const Launch launch{
      .program = "/bin/sh",
      .words = {"sh", "-c", script.text},
      .environment = environment_with(variables),
      .folder = script.folder,
      .request = {.timeout_ns = timeout_ns_, .output = sink, .errors = sink, .ends_strays = false}};
  const starter::Reply reply = run(untimed_ ? *untimed_ : untimed_.emplace(tools_.cpus), launch);
  const std::string fault = fault_of(reply, launch, false);
  if (!fault.empty()) fail(record, phase, fault, output_of(reply));
  return fault.empty();
}

// The sides of two revisions have a script each; any other group has one.
void CommandRunner::run_shared_scripts(CommandGroup group, Script PlannedCommand::*script,
                                       const char* phase) {
  std::optional<Failure> failure;
  SharedFiles shared;
  for (std::size_t i = 0; i < group.size(); ++i) {
    CommandRecord own{.command = group[i]->command};
    if (!own.command->tree.fault.empty()) continue;
    if (i == 0 || own.command->*script != group[i - 1]->command->*script) {
      run_script(own, own.command->*script, phase);
      const bool sets_up_tree = script == &PlannedCommand::setup && !own.command->tree.build_dir.empty();
      if (const std::string file = sets_up_tree ? shared.overwritten_by(*own.command) : ""; !file.empty()) {
        throw InputError(
            fmt::format("--setup: both revisions write {}, so one would be measured with the other's. "
                        "Use a relative path, or one under {{build}}",
                        file));
      }
      failure = own.failure;
    }
    if (!group[i]->failure) group[i]->failure = failure;
  }
}

bool CommandRunner::find_program_for(CommandRecord& record, const char* phase) {
  if (record.program.empty()) record.program = program_of(*record.command);
  if (!record.program.empty()) return true;
  const PlannedCommand& command = *record.command;
  const std::string& word = command.words.front();
  std::error_code ignored;
  const bool lies_here = fs::is_regular_file(fs::path(command.folder) / word, ignored);
  record.is_missing = true;
  fail(record, phase,
       fmt::format("cannot find a program named '{}'{}", word,
                   lies_here ? "; for the file in this folder, write ./" + word
                   : command.source > 0 && command.words.size() == 1 && choices_.texts.size() > 1
                       ? "; a command with arguments goes in quotes"
                       : ""));
  return false;
}

std::string CommandRunner::fault_in(const starter::Reply& reply, const Launch& launch) const {
  return fault_of(reply, launch,
                  choices_.ignores_failure && !(context_.has_shell && shell_lacks_program(reply)));
}

// Keeping standard output would change the time, and some programs do less when it is dropped. So only a
// command that has failed is run once more, to see what it prints.
std::string CommandRunner::whole_output(CommandRecord& record, Launch launch, const starter::Reply& failed) {
  std::string errors(output_of(failed));
  const bool has_run = failed.ending == starter::Ending::ended || failed.ending == starter::Ending::timed_out;
  if (!has_run || choices_.output == CommandOutput::show) return errors;
  if (!run_script(record, record.command->prepare, "prepare")) return errors;
  launch.request = {.timeout_ns = std::min(timeout_ns_, longest_repeat_ns), .output = Sink::kept};
  const starter::Reply again = run(timed_, launch);
  run_script(record, record.command->conclude, "conclude");
  const bool is_alike = again.ending == failed.ending && again.status == failed.status;
  return is_alike && again.tail_bytes >= failed.tail_bytes ? std::string(output_of(again)) : errors;
}

// It must end otherwise as it is, and in the same way once more, or a rare failure of its own would be
// excused.
bool CommandRunner::fails_only_adapted(const CommandRecord& record, const Launch& plain,
                                       const Launch& adapted, const starter::Reply& reply) {
  const bool is_new_status = !record.statuses.empty() && !record.statuses.contains(WEXITSTATUS(reply.status));
  const bool is_slow_anyway = reply.ending == starter::Ending::timed_out && record.warmup_ns.empty();
  if (!record.adapt || is_slow_anyway || (fault_in(reply, adapted).empty() && !is_new_status)) return false;
  CommandRecord aside{.command = record.command};
  const auto ends_alike = [&](const Launch& launch) {
    run_script(aside, aside.command->conclude, "conclude");
    run_script(aside, aside.command->prepare, "prepare");
    const starter::Reply again = run(timed_, launch);
    return again.ending == reply.ending && again.status == reply.status;
  };
  return !ends_alike(plain) && ends_alike(adapted);
}

std::optional<CommandSample> CommandRunner::run_once(CommandRecord& record, bool is_warmup) {
  const char* phase = is_warmup ? "warmup" : "measurement";
  const PlannedCommand& command = *record.command;
  if (record.failure || !run_script(record, command.prepare, "prepare") || !find_program_for(record, phase))
    return std::nullopt;
  const auto number = static_cast<std::int64_t>(is_warmup ? record.warmup_ns.size() : record.samples.size());
  const Launch plain =
      launch_of(record, stats::derive_seed(context_.invocation->seed, phase, number) % padding_range);
  Launch launch = plain;
  const auto set_aside = [&](std::string cause) {
    record.fault_of_adapting = std::move(cause);
    record.adapt = nullptr;
    run_script(record, command.conclude, "conclude");
    return std::nullopt;
  };
  try {
    const std::int64_t start_ns = read_clock_ns();
    if (record.adapt) record.adapt(launch);
    own_cpu_ns_ += static_cast<double>(read_clock_ns() - start_ns);
  } catch (const InputError& error) {
    return set_aside(error.what());
  }
  // The command inherits these from the starter, and they count from its exec.
  std::deque<OpenEvent> counters;
  for (const PerfEvent& event : perf_events_) {
    const OpenEvent& counter = counters.emplace_back(
        event, EventScope{.task = timed_.process(), .inherited = true, .from_exec = true});
    if (!counter.failure().empty())
      throw InputError("-prof perfnorm: " + event.name + ": " + counter.failure());
  }
  if (choices_.output == CommandOutput::show) events_.yield_terminal();
  const starter::Reply reply = run(timed_, launch);
  const std::string output = timed_.kept();

  std::vector<SpanCounter::Total> totals(counters.size());
  for (std::size_t i = 0; i < counters.size(); ++i) counters[i].read(totals[i].count);
  EventMetrics counts = event_metrics(perf_events_, {totals});
  record.counter_notes.insert(counts.notes.begin(), counts.notes.end());
  if (!missing_events_.empty()) record.counter_notes.insert(missing_events_);

  if (fails_only_adapted(record, plain, launch, reply))
    return set_aside(fmt::format("{} works as linked, but not {}: {}", command.text,
                                 is_warmup ? "while its files are watched" : "in a stand-in",
                                 fault_of(reply, plain, false)));
  if (const std::string fault = fault_in(reply, plain); !fault.empty()) {
    CommandRecord aside{.command = &command};
    run_script(aside, command.conclude, "conclude");
    record.is_missing =
        reply.ending == starter::Ending::no_program || (context_.has_shell && shell_lacks_program(reply));
    record.has_timed_out = reply.ending == starter::Ending::timed_out;
    fail(record, phase, fault, whole_output(aside, plain, reply));
    return std::nullopt;
  }
  record.statuses.insert(WEXITSTATUS(reply.status));
  record.runs_with_strays += reply.strays > 0 ? 1 : 0;
  record.writes_many_errors = record.writes_many_errors || reply.kept_bytes > many_error_bytes;
  Printed printed = read_figures(output, figure_patterns_);
  // Output that is too long to be read must not pass for silence.
  if (launch.request.sends_kept && output.empty()) printed.rest = reply.kept_bytes == 0 ? 0 : reply.wall_ns;
  for (const Figure& figure : record.looks_for_figures ? std::span<const Figure>() : printed.figures)
    counts.values.push_back({figure.label, figure.unit, ProbeKind::mean, figure.value});
  context_.patterns_met.merge(printed.patterns_met);
  if (is_warmup) record.printed = printed;
  if (!run_script(record, command.conclude, "conclude")) return std::nullopt;
  events_.command_ran(command.id, phase, static_cast<std::size_t>(number + 1),
                      static_cast<double>(reply.wall_ns));
  return CommandSample{static_cast<double>(reply.wall_ns), reply.usage, std::move(counts.values),
                       std::move(printed)};
}

void CommandRunner::begin(CommandGroup group) {
  if (context_.empty_ns.empty()) measure_empty_command();
  for (CommandRecord* record : group) {
    if (!record->command->tree.fault.empty()) fail(*record, "setup", record->command->tree.fault);
  }
  run_shared_scripts(group, &PlannedCommand::setup, "setup");
  const SettingChoices& settings = tools_.settings;
  const auto runs = static_cast<std::size_t>(settings.warmup_iterations.value_or(1));
  const auto time_ns = static_cast<double>(settings.warmup_time.value_or(TimeSpan{}).ns);
  for (CommandRecord* record : group) {
    const double end_ns = static_cast<double>(read_clock_ns()) + time_ns;
    while (!record->failure &&
           (record->warmup_ns.size() <
                std::max<std::size_t>(runs, record->adapt || record->looks_for_figures ? 1 : 0) ||
            static_cast<double>(read_clock_ns()) < end_ns)) {
      if (const auto sample = run_once(*record, true)) record->warmup_ns.push_back(sample->wall_ns);
    }
  }
  // To keep output changes the time, and some programs do less when it is dropped.
  const bool are_silent =
      std::ranges::all_of(group, [](const auto* one) { return one->printed.figures.empty(); });
  const CpuTimes now = cpu_times();
  for (CommandRecord* record : group) {
    record->at_begin = now;
    if (are_silent && !choices_.are_guessed() && figure_patterns_.empty()) record->looks_for_figures = false;
  }
}

std::optional<Printed> CommandRunner::try_out(const PlannedCommand& command) {
  const Launch launch =
      launch_of({.command = &command, .program = program_of(command), .looks_for_figures = true}, 0);
  const bool ends_well = fault_in(run(timed_, launch), launch).empty();
  return ends_well ? std::optional(read_figures(timed_.kept(), figure_patterns_)) : std::nullopt;
}

void CommandRunner::measure(CommandRecord& record) {
  const double start_ns = static_cast<double>(read_clock_ns());
  if (auto sample = run_once(record, false)) record.samples.push_back(std::move(*sample));
  record.spent_ns += static_cast<double>(read_clock_ns()) - start_ns;
}

void CommandRunner::count_instructions(CommandRecord& record) {
  std::vector<double> counts;
  for (int i = 0; i < counting_runs && run_script(record, record.command->prepare, "prepare"); ++i) {
    const std::string folder = cleaner_.make_folder();
    Launch launch = launch_of(record, 0);
    std::vector<std::string> words = callgrind_command(folder, CallgrindScope::whole_command);
    launch.program = words.front();
    launch.words.front() = record.program;
    launch.words.insert(launch.words.begin(), words.begin(), words.end());
    const starter::Reply reply = run(timed_, launch);
    InstructionCount& count = record.instructions.emplace(read_whole_count(folder));
    const std::string fault = fault_in(reply, launch);
    if (!fault.empty() && valgrind_failure_in(folder).empty())
      count = {.failure = fmt::format("under Valgrind, {}. {}", fault, end_of_output(output_of(reply)))};
    Cleaner::remove_folder(folder);
    if (!run_script(record, record.command->conclude, "conclude") || !count.failure.empty()) return;
    counts.push_back(count.per_operation);
    count.forks = counts;
    count.is_exact = counts.size() > 1 && std::ranges::count(counts, counts.front()) == std::ssize(counts);
    count.per_operation = stats::Sample(counts).mean();
  }
}

CpuTimes CommandRunner::cpu_times() const {
  const CpuTimes all = read_cpu_times(tools_.cpus);
  return {all.all_ns, all.other_work_ns - own_cpu_ns_};
}

void CommandRunner::end(CommandGroup group) {
  const CpuTimes now = cpu_times();
  const auto cpus = static_cast<double>(cpu_count());
  for (CommandRecord* record : group) {
    const double passed_ns = (now.all_ns - record->at_begin.all_ns) / cpus;
    const double taken = (now.other_work_ns - record->at_begin.other_work_ns) / passed_ns;
    const double used = record->cpus_used();
    // The kernel counts in hundredths of a second, so a shorter time shows nothing.
    record->lacked_cpus = passed_ns > 0.2e9 && used > 1.05 && taken > 0.5 && used + taken > cpus - 0.5;
    if (counts_instructions_ && !record->failure) count_instructions(*record);
  }
  run_shared_scripts(group, &PlannedCommand::cleanup, "cleanup");
  if (untimed_) run(*untimed_, doing_nothing());
}

}  // namespace benchrun::runner
