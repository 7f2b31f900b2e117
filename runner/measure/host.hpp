#pragma once

#include <random>

#include "analysis/warnings.hpp"
#include "exec/command_runner.hpp"
#include "plan/plan.hpp"

namespace benchrun::runner {

// What running, listing and comparing all start from: the machine, the profilers and the means to fork.
class Host {
 public:
  // Throws InputError. Forks are processes, unless a `substitute` is given.
  Host(const TrialChoices& trial_choices, const ForkChoices& fork_choices, std::optional<Shard> shard,
       Launcher* substitute = nullptr)
      : trials(trial_choices),
        forks(fork_choices),
        cpus(usable_cpus(forks.pin)),
        profilers(open_profilers(forks.profilers, helper_folder())),
        invocation_(describe_invocation(forks, shard)),
        substitute_(substitute),
        conditions_{.cpus = cpu_count(), .cpu_quota = invocation_->host.cpu_quota} {
    for (const std::string& pattern : forks.allow_skip) match_names(pattern, {});
  }

  const TrialChoices& trials;
  const ForkChoices& forks;
  const std::vector<int> cpus;  // that forks may use
  const Profilers profilers;

  int cpu_count() const { return static_cast<int>(cpus.size()); }
  std::shared_ptr<const InvocationFacts> invocation() const { return invocation_; }
  void note_selection(const SelectionFacts& selection) { invocation_->selection = selection; }

  // The clock that budgets are spent by.
  double now_ns() const {
    return substitute_ != nullptr ? substitute_->now_ns() : static_cast<double>(read_clock_ns());
  }
  Launcher& launcher() { return substitute_ != nullptr ? *substitute_ : processes(); }

  ProcessLauncher& processes() {
    if (!processes_) {
      processes_ = std::make_unique<ProcessLauncher>();
      processes_->wrap_forks(forks.wrap, trials.settings.timeout.has_value());
    }
    return *processes_;
  }

  // Ends the process that clears up after forks, and lets signals have their usual effect again.
  void stop_forking() { processes_.reset(); }

  struct Side {
    std::vector<std::string> inputs;
    Environment environment;  // is added to that of the command line
  };

  std::vector<std::vector<Listed>> list_sides(const std::vector<Side>& sides) {
    std::vector<FileToList> files;
    std::vector<std::ptrdiff_t> bounds{0};
    for (const Side& side : sides) {
      Environment environment = trials.settings.environment;
      environment.add(side.environment);
      for (const std::string& path : find_plugins(side.inputs)) files.push_back({path, environment});
      bounds.push_back(std::ssize(files));
    }
    const auto catalogs = list_plugins(processes(), files, forks.plugin_args,
                                       trials.settings.timeout.value_or(default_timeout));
    for (const auto& catalog : catalogs) add_tags(invocation_->tags, *catalog);
    std::vector<std::vector<Listed>> listed(sides.size());
    for (std::size_t i = 0; i < sides.size(); ++i)
      listed[i] = all_benchmarks({catalogs.begin() + bounds[i], catalogs.begin() + bounds[i + 1]});
    return listed;
  }

  std::vector<Listed> list(const std::vector<std::string>& inputs) {
    return list_sides({{.inputs = inputs}}).front();
  }

  CommandTools tools_for(const CommandChoices& choices) const {
    return {choices, trials.settings, profilers, cpus, invocation_};
  }

  ForkRequest request_for(const Run& run, std::uint64_t seed) const {
    ForkRequest request{.plugin_path = run.catalog->plugin.path,
                        .args = forks.plugin_args,
                        .load_timeout_ns = run.trial.settings.timeout.ns,
                        .trial = run.trial,
                        .warm_first = *run.warm_first,
                        .mixed_paths = mixed_paths_of(run),
                        .scopes = trials.scopes,
                        .cpus = forks.pin,
                        .seed = seed};
    const auto unqualify = [&run](TrialSpec& trial) {
      trial.id.name = run.catalog->declared_name(trial.id.name);
    };
    unqualify(*request.trial);
    std::for_each(request.warm_first.begin(), request.warm_first.end(), unqualify);
    std::for_each(request.mixed_paths.begin(), request.mixed_paths.end(), unqualify);
    for (const auto& profiler : profilers) {
      if (!profiler->counts_instructions()) request.profilers.push_back(profiler->choice());
    }
    return request;
  }

  Environment environment_for(const Run& run) const {
    Environment environment;
    for (const auto& profiler : profilers) environment.add({.preload = profiler->preload()});
    environment.add(run.trial.settings.environment);
    return environment;
  }

  // Applies what only the host knows to a fork's outcome. Returns false if its code was replaced.
  bool review(const Run& run, ForkMeasurement& measurement) {
    conditions_.rival_seen = conditions_.rival_seen || (processes_ && processes_->has_rival());
    // Two builds of a plugin or a library must never share a score.
    std::optional<std::string> replaced;
    for (const LoadedFile& file : run.catalog->files) {
      if (!replaced && file_stamp(file.library) != file.stamp) replaced = file.library.path;
    }
    if (!replaced && measurement.summary)
      replaced = other_build_among(measurement.summary->libraries, run.catalog->files, unlisted_[&run]);
    if (replaced) {
      measurement = {.failure = Failure{*replaced + " was replaced or removed during the run", "load"}};
      return false;
    }
    if (!measurement.failure || !measurement.failure->skip_error) return true;
    if (!forks.allow_skip.empty() && select_names({run.trial.id.name}, forks.allow_skip, {}).front()) {
      measurement.skip_reason = measurement.failure->skip_error;
      measurement.failure.reset();
    }
    return true;
  }

  const HostConditions& conditions() const { return conditions_; }

 private:
  static std::shared_ptr<InvocationFacts> describe_invocation(const ForkChoices& forks,
                                                              std::optional<Shard> shard) {
    const std::time_t now = std::time(nullptr);
    std::tm utc{};
    char time[32];
    std::strftime(time, sizeof time, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    return std::make_shared<InvocationFacts>(InvocationFacts{
        .version = BENCHRUN_VERSION,
        .time = time,
        .seed = forks.seed ? *forks.seed : std::random_device()(),
        .tags = forks.tags,
        .shard = shard,
        .host = read_host_facts(),
    });
  }

  // A name that already has another value is qualified with its file.
  static void add_tags(NamedValues& tags, const Catalog& catalog) {
    for (auto tag : catalog.tags) {
      const auto conflicts = [&tag](const auto& known) { return known.first == tag.first && known != tag; };
      if (std::any_of(tags.begin(), tags.end(), conflicts))
        tag.first = catalog.plugin.path + ": " + tag.first;
      if (std::ranges::count(tags, tag.first, &NamedValues::value_type::first) == 0)
        tags.push_back(std::move(tag));
    }
  }

  static std::vector<int> usable_cpus(const std::vector<int>& pinned) {
    std::vector<int> allowed = allowed_cpus();
    for (const int cpu : pinned) {
      if (std::find(allowed.begin(), allowed.end(), cpu) == allowed.end()) {
        throw InputError(fmt::format("--pin: this process may not use CPU {}; it may use {}", cpu,
                                     fmt::join(allowed, ",")));
      }
    }
    return pinned.empty() ? allowed : pinned;
  }

  static std::optional<std::string> other_build_among(const std::vector<LibraryFacts>& loaded,
                                                      const std::vector<LoadedFile>& files,
                                                      std::vector<LibraryFacts>& earlier) {
    std::vector<LibraryFacts> unlisted;
    for (const LibraryFacts& library : loaded) {
      const auto is_other_build = [&library](const LibraryFacts& known) {
        return known.path == library.path && known.build_id != library.build_id;
      };
      const auto listed = std::ranges::find_if(
          files, [&library](const LoadedFile& file) { return file.library.path == library.path; });
      if (listed == files.end()) unlisted.push_back(library);
      if (listed == files.end() ? std::ranges::any_of(earlier, is_other_build)
                                : is_other_build(listed->library)) {
        return library.path;
      }
    }
    earlier = std::move(unlisted);
    return std::nullopt;
  }

  std::shared_ptr<InvocationFacts> invocation_;
  Launcher* substitute_;
  std::unique_ptr<ProcessLauncher> processes_;
  // What the newest fork of each run loaded beyond the catalog's files, as a fixture does with dlopen.
  std::map<const Run*, std::vector<LibraryFacts>> unlisted_;
  HostConditions conditions_;
};

}  // namespace benchrun::runner
