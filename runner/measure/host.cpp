#include "measure/host.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ctime>
#include <random>

#include "base/text_values.hpp"
#include "launch/listing.hpp"
#include "model/pattern.hpp"
#include "os/affinity.hpp"
#include "os/machine.hpp"
#include "plan/plan.hpp"
#include "plan/trials.hpp"

namespace benchrun::runner {
namespace {

// How the Google Benchmark header marks a failure that may only mean "not on this machine".
constexpr std::string_view skip_with_error = "SkipWithError: ";

std::shared_ptr<const InvocationFacts> describe_invocation(const Options& options) {
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  char time[32];
  std::strftime(time, sizeof time, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
  return std::make_shared<const InvocationFacts>(InvocationFacts{
      .version = BENCHRUN_VERSION,
      .time = time,
      .seed = options.seed ? *options.seed : std::random_device()(),
      .tags = options.tags,
      .shard = options.shard,
      .host = read_host_facts(),
  });
}

std::vector<int> usable_cpus(const std::vector<int>& pinned) {
  std::vector<int> allowed = allowed_cpus();
  for (const int cpu : pinned) {
    if (std::find(allowed.begin(), allowed.end(), cpu) == allowed.end()) {
      throw InputError(
          fmt::format("--pin: this process may not use CPU {}; it may use {}", cpu, fmt::join(allowed, ",")));
    }
  }
  return pinned.empty() ? allowed : pinned;
}

}  // namespace

Host::Host(const Options& given)
    : options(given),
      invocation(describe_invocation(options)),
      cpus(usable_cpus(options.pin)),
      profilers(open_profilers(options.profilers, helper_folder())),
      conditions_{.cpus = static_cast<int>(cpus.size()), .cpu_quota = invocation->host.cpu_quota} {
  for (const std::string& pattern : options.allow_skip) match_names(pattern, {});
}

ProcessLauncher& Host::launcher() {
  if (!launcher_) {
    launcher_ = std::make_unique<ProcessLauncher>();
    launcher_->wrap_forks(options.wrap, options.settings.timeout.has_value());
  }
  return *launcher_;
}

std::vector<Listed> Host::list(const std::vector<std::string>& inputs, const Environment& side) {
  Environment environment = options.settings.environment;
  environment.add(side);
  return all_benchmarks(list_plugins(launcher(), inputs, options.plugin_args, environment,
                                     options.settings.timeout.value_or(default_timeout)));
}

ForkRequest Host::request_for(const Run& run, std::uint64_t seed) const {
  ForkRequest request{.plugin_path = run.catalog->plugin.path,
                      .args = options.plugin_args,
                      .load_timeout_ns = run.trial.settings.timeout.ns,
                      .trial = run.trial,
                      .warm_first = *run.warm_first,
                      .mixed_paths = mixed_paths_of(run),
                      .scopes = options.scopes,
                      .cpus = options.pin,
                      .seed = seed,

                      .report_at_once = options.verbosity == Verbosity::extra};
  for (const auto& profiler : profilers) request.profilers.push_back(profiler->choice());
  return request;
}

Environment Host::environment_for(const Run& run) const {
  Environment environment;
  for (const auto& profiler : profilers) environment.add({.preload = profiler->preload()});
  environment.add(run.trial.settings.environment);
  return environment;
}

bool Host::review(const Run& run, ForkMeasurement& measurement) {
  conditions_.rival_seen = conditions_.rival_seen || (launcher_ && launcher_->has_rival());
  if (builds_.distrust_if_replaced(run, measurement)) return false;
  if (!measurement.failure || !measurement.failure->message.starts_with(skip_with_error)) return true;
  if (!options.allow_skip.empty() && select_names({run.trial.id.name}, options.allow_skip, {}).front()) {
    measurement.skip_reason = measurement.failure->message.substr(skip_with_error.size());
    measurement.failure.reset();
  }
  return true;
}

std::vector<std::string> with_pasted_names(std::vector<std::string> patterns,
                                           const std::vector<Listed>& all) {
  for (std::string& pattern : patterns) {
    if (pattern.find('\\') == std::string::npos) continue;
    for (const Listed& listed : all) {
      if (printable(listed.benchmark->name) == pattern) pattern = listed.benchmark->name;
    }
  }
  return patterns;
}

std::vector<Listed> choose_benchmarks(const std::vector<Listed>& all, const Options& options) {
  std::vector<Listed> selected = select_benchmarks(all, with_pasted_names(options.patterns, all),
                                                   with_pasted_names(options.excludes, all));
  if (selected.empty()) refuse_empty_selection(options.patterns, !all.empty());
  check_overrides(selected, options);
  return selected;
}

}  // namespace benchrun::runner
