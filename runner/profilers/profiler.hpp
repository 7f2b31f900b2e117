#pragma once

#include "profilers/icount/instruction_count.hpp"
#include "profilers/perfnorm/events.hpp"

// The half of a profiler that runs in the host.
namespace benchrun::runner {

// Gathers what the forks of one run collected.
class RunProfile {
 public:
  virtual ~RunProfile() = default;
  virtual void add_fork(std::string_view probe_bytes) = 0;
  // Called once, after the run's last fork or an interruption: adds reports, derived metrics and warnings.
  virtual void finish(Result& result) = 0;
};

// A number if it has a range, a boolean if its preset is one, and otherwise text.
struct ProfilerOption {
  std::string_view name;
  std::string_view preset;
  std::string_view help;
  long least = 0;
  long most = 0;
};

struct ProfilerKind {
  std::string_view name;
  std::string_view alias;
  std::string_view summary;
  std::string output;
  std::vector<ProfilerOption> options;
};

// Few enough to fit most processors without multiplexing.
inline constexpr const char* usual_events =
    "cycles,instructions,branches,branch-misses,L1-dcache-load-misses,cache-misses,task-clock,page-faults";

// A prime, so that it keeps step with nothing periodic in the benchmark.
inline constexpr ProfilerOption frequency_option{"frequency", "1999", "Samples per second of CPU time", 1000,
                                                 20'000};

// From the outermost to the innermost around a timed span. Those that only set a flag come last, so that they
// never see the system calls of the others.
inline const std::vector<ProfilerKind>& profiler_kinds() {
  static const std::vector<ProfilerKind> all{
      {.name = "pauses",
       .summary = "Stalls of the machine, seen by a thread that wakes late",
       .output = "  pauses        ms  all stalls together\n"
                 "  pauses.count  #   how many there were\n"
                 "  pauses.max    ms  the longest",
       .options = {{"period", "500", "Microseconds that the ticker sleeps", 10, 100'000},
                   {"threshold", "1000", "Microseconds of lateness that make a stall", 1, 60'000'000}}},
      {.name = "rusage",
       .summary = "CPU time, page faults and context switches per operation, and peak memory",
       .output = "  rusage.cpu.norm                   ns/op  CPU time, with that of threads and children\n"
                 "  rusage.user.norm                  ns/op  its part in user code\n"
                 "  rusage.system.norm                ns/op  its part in the kernel\n"
                 "  rusage.faults.minor.norm          #/op   page faults served from memory\n"
                 "  rusage.faults.major.norm          #/op   page faults served from disk\n"
                 "  rusage.switches.voluntary.norm    #/op   sleeps and waits\n"
                 "  rusage.switches.involuntary.norm  #/op   preemptions\n"
                 "  rusage.peak.rss                   MiB    the fork's largest size, fixtures included"},
      {.name = "perfnorm",
       .summary = "Processor and kernel counters per operation",
       .output =
           "One metric for each event, named after it; with cycles and instructions, also IPC and CPI.\n"
           "By default, those of these that the machine has:\n  " +
           std::string(usual_events),
       .options = {{"events", "",
                    "Events by their names in perf, or raw ones such as r01c2, with commas between"}}},
      {.name = "alloc",
       .alias = "gc",
       .summary = "Heap allocations and bytes per operation",
       .output = "  alloc.count.norm  #/op   allocations\n"
                 "  alloc.rate.norm   B/op   bytes asked for\n"
                 "  alloc.rate        MiB/s  the same, per timed second\n"
                 "  alloc.peak.live   B      the most that timed calls held at once",
       .options = {{"peak", "true", "Track alloc.peak.live; threads contend for its counter"}}},
      {.name = "stack",
       .summary = "Hot functions and stacks, and a flame graph",
       .output = "A report under the table. Build the plugin with -g to see inlined functions too.",
       .options = {{"dir", "", "A folder for each run's flame graph and folded stacks; without it, no files"},
                   {"top", "10", "Functions and stacks to list", 1, 10'000},
                   {"lines", "5", "Frames to show of each stack", 1, 1000},
                   frequency_option}},
      {.name = "asm",
       .summary = "The hottest machine code, with each instruction's share",
       .output = "A report under the table. Build the plugin with -g to see source lines too.\n"
                 "A slow instruction's samples usually land on the one after it.",
       .options = {{"top", "3", "Regions of code to show", 1, 1000},
                   {"margin", "6", "Instructions to show before and after each region", 0, 1000},
                   {"intel", "false", "Intel syntax, on x86-64"},
                   frequency_option}},
      {.name = "icount",
       .summary = "Instructions per operation, in total and by function, counted by Valgrind",
       .output =
           "  icount.norm  #/op  instructions in user code, on all threads\n"
           "A report under the table lists the functions. Counting has forks of its own, so scores are not\n"
           "affected.",
       .options = {{"top", "10", "Functions to list", 1, 10'000}}}};
  return all;
}

template <class Named>
std::string name_list(const std::vector<Named>& all) {
  std::vector<std::string_view> names;
  names.reserve(all.size());
  for (const Named& one : all) names.push_back(one.name);
  return fmt::format("{}", fmt::join(names, ", "));
}

inline std::pair<std::string, std::string> cut_at(std::string_view text, char separator) {
  const std::size_t at = std::min(text.find(separator), text.size());
  return {lower_case(trimmed(text.substr(0, at))), std::string(text.substr(std::min(at + 1, text.size())))};
}

inline const ProfilerKind& kind_named(const std::string& name) {
  for (const ProfilerKind& kind : profiler_kinds()) {
    if (name == kind.name || (!name.empty() && name == kind.alias)) return kind;
  }
  if (name == "perfasm") throw InputError("-prof perfasm is called asm here");
  if (name == "perf") throw InputError("-prof perf: use perfnorm, or run perf itself with --wrap");
  throw InputError(
      fmt::format("-prof: there is no profiler '{}'; there are {}", name, name_list(profiler_kinds())));
}

inline std::string option_value(const ProfilerOption& option, const std::string& text) {
  std::string word = lower_case(trimmed(text));
  if (option.preset == "true" || option.preset == "false") {
    if (word == "true" || word == "false") return word;
    throw InputError(fmt::format("{} is true or false, not '{}'", option.name, text));
  }
  if (option.most == 0) {
    if (text.empty()) throw InputError(fmt::format("{} needs a value", option.name));
    return text;
  }
  const std::optional<long> number = as_number<long>(word);
  if (number && *number >= option.least && *number <= option.most) return word;
  throw InputError(fmt::format("{} is a whole number from {} to {}, not '{}'", option.name, option.least,
                               option.most, text));
}

inline ProfilerChoice choice_of(const ProfilerKind& kind, std::string_view options) {
  std::map<std::string, std::string> given;
  for (const std::string& part : split(options, ';')) {
    if (trimmed(part).empty()) continue;
    const auto setting = cut_at(part, '=');
    const auto option = std::ranges::find(kind.options, setting.first, &ProfilerOption::name);
    if (option == kind.options.end()) {
      throw InputError(fmt::format("there is no option '{}'; it has {}", setting.first,
                                   kind.options.empty() ? "none" : name_list(kind.options)));
    }
    if (!given.emplace(setting.first, option_value(*option, setting.second)).second) {
      throw InputError(setting.first + " is given twice");
    }
  }
  for (const ProfilerOption& option : kind.options) given.emplace(option.name, option.preset);
  return {std::string(kind.name), {given.begin(), given.end()}};
}

inline std::string title_of(const ProfilerKind& kind) {
  return kind.alias.empty() ? std::string(kind.name) : fmt::format("{}, {}", kind.name, kind.alias);
}

// A report made of the distinct lines that the forks sent: why a metric is missing or estimated.
class Notes final : public RunProfile {
 public:
  Notes(std::string profiler, std::string_view known) : profiler_(std::move(profiler)) { add_fork(known); }

  void add_fork(std::string_view lines) override {
    for (const std::string& line : split(lines, '\n')) {
      if (!line.empty()) lines_.insert(line);
    }
  }

  void finish(Result& result) override {
    if (!lines_.empty())
      result.profiles.emplace_back(profiler_, fmt::format("{}\n", fmt::join(lines_, "\n")));
  }

 private:
  std::string profiler_;
  std::set<std::string> lines_;
};

inline PerfEvent event_named(std::string_view name) {
  if (auto event = find_event(name)) return *event;
  throw InputError(fmt::format("there is no event '{}'; there are {}, and raw ones such as r01c2", name,
                               name_list(named_events())));
}

// For stack and asm. The check throws as a Profiler's constructor does.
void check_sampling(const ProfilerChoice& choice);
std::unique_ptr<RunProfile> begin_sampled_run(const ProfilerChoice& choice);

class Profiler {
 public:
  // Throws InputError with the reason and the remedy if it cannot work here.
  Profiler(ProfilerChoice choice, const std::string& helper_folder) : choice_(std::move(choice)) {
    if (choice_.name == "alloc") {
      const std::string& library = preload_.emplace_back(helper_folder + "/libbenchrun-alloc.so");
      if (access(library.c_str(), R_OK) != 0)
        throw InputError(library + " is missing; install benchrun again");
    }
    if (choice_.name == "perfnorm") choose_events();
    if (counts_instructions()) find_valgrind();
    if (!gives_metrics()) check_sampling(choice_);
  }

  // With its options checked and completed, for make_probe.
  const ProfilerChoice& choice() const { return choice_; }
  // Libraries that a profiled fork must load first.
  std::vector<std::string> preload() const { return preload_; }

  // What it cannot do on this machine, for -lprof.
  std::string limitation() const {
    if (gives_metrics()) return missing_events_;
    const std::string failure = OpenEvent(find_event("task-clock").value()).failure();
    return failure.empty() ? "" : "samples only on the kernel's tick: " + failure;
  }

  bool gives_metrics() const { return choice_.name != "stack" && choice_.name != "asm"; }
  // It has forks of its own, and no probe in those that give the score.
  bool counts_instructions() const { return choice_.name == "icount"; }

  // Null if the probe's values are all there is.
  std::unique_ptr<RunProfile> begin_run(const RunId&) const {
    if (!gives_metrics()) return begin_sampled_run(choice_);
    if (counts_instructions() || choice_.name == "pauses") return nullptr;
    return std::make_unique<Notes>(choice_.name, missing_events_);
  }

 private:
  void choose_events() {
    std::vector<std::string> events;
    const std::string& asked = option_of(choice_, "events");
    std::map<std::string, std::vector<std::string>> missing_by_reason;
    for (const std::string& name : split(asked.empty() ? usual_events : asked, ',')) {
      const PerfEvent event = event_named(trimmed(name));
      if (const std::string failure = OpenEvent(event).failure(); !failure.empty()) {
        missing_by_reason[failure].push_back(event.name);
      } else if (std::ranges::count(events, event.name) == 0) {
        events.push_back(event.name);
      }
    }
    for (const auto& [reason, names] : missing_by_reason) {
      if (asked.empty() && events.empty()) throw InputError(reason);
      missing_events_ += fmt::format("{}{} unavailable: {}", missing_events_.empty() ? "" : ". ",
                                     fmt::join(names, ", "), reason);
    }
    if (!asked.empty() && !missing_events_.empty()) throw InputError(missing_events_);
    choice_.options = {{"events", fmt::to_string(fmt::join(events, ","))}};
  }

  ProfilerChoice choice_;
  std::vector<std::string> preload_;
  std::string missing_events_;
};

using Profilers = std::vector<std::unique_ptr<Profiler>>;

// `specs` are the values of -prof. Throws InputError for one that is unknown, repeated, wrongly configured or
// unavailable here. `helper_folder` holds the worker and its libraries.
inline Profilers open_profilers(const std::vector<std::string>& specs, const std::string& helper_folder) {
  std::map<const ProfilerKind*, std::string> wanted;
  for (const std::string& spec : specs) {
    const auto [name, options] = cut_at(spec, ':');
    const ProfilerKind& kind = kind_named(name);
    if (!wanted.emplace(&kind, options).second)
      throw InputError(fmt::format("-prof {} is given twice", kind.name));
  }
  Profilers profilers;
  for (const auto& [kind, options] : wanted) {
    try {
      profilers.push_back(std::make_unique<Profiler>(choice_of(*kind, options), helper_folder));
    } catch (const InputError& error) {
      throw InputError(fmt::format("-prof {}: {}", kind->name, error.what()));
    }
  }
  return profilers;
}

// The text for -lprof.
inline std::string list_profilers(const std::string& helper_folder) {
  std::string working;
  std::string others;
  for (const ProfilerKind& kind : profiler_kinds()) {
    const std::string line = fmt::format("  {:<11}{}\n", title_of(kind), kind.summary);
    try {
      const std::string limit = Profiler(choice_of(kind, ""), helper_folder).limitation();
      working += limit.empty() ? line : fmt::format("{}{:13}{}\n", line, "", limit);
    } catch (const InputError& error) {
      others += fmt::format("{}{:13}{}\n", line, "", error.what());
    }
  }
  return "Profilers that work here:\n" + working + (others.empty() ? "" : "\nUnavailable here:\n" + others) +
         "\n-prof NAME:help describes one.\n";
}

// The text for "name:help", if one of the specs asks for it.
inline std::optional<std::string> profiler_help(const std::vector<std::string>& specs) {
  std::string text;
  for (const std::string& spec : specs) {
    const auto [name, options] = cut_at(spec, ':');
    if (options != "help") continue;
    const ProfilerKind& kind = kind_named(name);
    text += fmt::format("{}{}: {}\n\n{}\n\n", text.empty() ? "" : "\n", title_of(kind), kind.summary,
                        kind.output);
    text += kind.options.empty()
                ? "It has no options.\n"
                : fmt::format("Options, as in -prof '{}:NAME=VALUE;NAME=VALUE':\n", kind.name);
    for (const ProfilerOption& option : kind.options) {
      text += fmt::format("  {:<11}{}", option.name, option.help);
      text += option.preset.empty() ? "\n" : fmt::format(" (default {})\n", option.preset);
    }
  }
  return text.empty() ? std::nullopt : std::optional(text);
}

}  // namespace benchrun::runner
