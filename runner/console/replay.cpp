#include "console/console.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "plan/plan.hpp"

namespace benchrun::runner {
namespace {

std::string compact(TimeSpan span) { return boost::replace_all_copy(to_text(span), " ", ""); }

std::string escaped_param(const std::string& value) {
  return boost::replace_all_copy(boost::replace_all_copy(value, "\\", "\\\\"), ",", "\\,");
}

class ShellWords {
 public:
  void add(std::string_view word) { text += (text.empty() ? "" : " ") + shell_quoted(word); }

  template <class Value>
  void add(std::string_view option, const Value& value) {
    add(option);
    add(fmt::format("{}", value));
  }

  std::string text;
};

// Only what the command line chose: the rest is in the plugin, or a default.
void add_settings(ShellWords& words, const Run& run, const SettingChoices& given) {
  const Settings& settings = run.trial.settings;
  if (given.warmup_iterations) words.add("-wi", *given.warmup_iterations);
  if (given.warmup_time) words.add("-w", compact(settings.warmup.time));
  if (given.warmup_batch_size) words.add("-wbs", settings.warmup.batch_size);
  if (given.iterations) words.add("-i", settings.measurement.count);
  if (given.time) words.add("-r", compact(settings.measurement.time));
  if (given.batch_size) words.add("-bs", settings.measurement.batch_size);
  if (given.ops_per_invocation) words.add("-opi", settings.ops_per_invocation);
  if (given.thread_groups) words.add("-tg", fmt::to_string(fmt::join(run.trial.distribution, ",")));
  if (given.sync_iterations) words.add("-si", settings.sync_iterations);
  if (given.cold) words.add("--cold");
  if (given.unit) words.add("-tu", name_of(settings.unit));
  if (given.timeout) words.add("-to", compact(settings.timeout));
  for (const auto& [name, value] : given.environment.variables) words.add("--env", name + "=" + value);
  for (const std::string& library : given.environment.preload) words.add("--preload", library);
}

void add_warmups(ShellWords& words, const Run& run, const TrialChoices& trials) {
  if (run.mixed_warmup) words.add("-wm", "MIXED");
  std::vector<std::string> others;
  for (const TrialSpec& trial : *run.warm_first) {
    if (std::ranges::count(others, trial.id.name) == 0) others.push_back(trial.id.name);
  }
  if (trials.warmup_mode == WarmupMode::bulk) {
    words.add("-wm", "BULK");
    std::erase(others, run.trial.id.name);
  }
  for (const std::string& name : others) words.add("-wmb", run.catalog->declared_name(name));
}

}  // namespace

std::string replay_command(const Run& run, const TrialChoices& trials, const ForkChoices& forks,
                           std::uint64_t fork_seed) {
  const RunId& id = run.trial.id;
  ShellWords words;
  const std::string& folder = run.trial.settings.environment.folder;
  if (!folder.empty()) words.text = fmt::format("cd {} &&", shell_quoted(folder));
  const bool is_relative = !folder.empty() && std::strchr(program_invocation_name, '/') != nullptr;
  words.add(is_relative ? fs::absolute(program_invocation_name).c_str() : program_invocation_name);
  words.add(run.catalog->plugin.path);
  words.add(run.catalog->declared_name(id.name));
  for (const auto& [name, value] : id.params) words.add("-p", name + "=" + escaped_param(value));
  words.add("-bm", name_of(id.mode));
  words.add("-t", id.threads);
  words.add("-f", std::min(1, run.trial.settings.forks));
  if (run.trial.settings.warmup_forks > 0) words.add("-wf", 0);
  words.add("--fork-seed", fork_seed);
  if (trials.smoke) words.add("--smoke");
  add_settings(words, run, trials.settings);
  add_warmups(words, run, trials);

  for (const auto& [name, scope] : trials.scopes) {
    if (std::ranges::count(run.benchmark->states, name, &StateInfo::name) == 0) continue;
    words.add("--scope",
              name + "=" + std::array{"thread", "group", "benchmark"}.at(static_cast<std::size_t>(scope)));
  }
  if (!forks.pin.empty()) words.add("--pin", fmt::to_string(fmt::join(forks.pin, ",")));
  for (const std::string& profiler : forks.profilers) words.add("-prof", profiler);
  if (!forks.wrap.empty()) {
    ShellWords wrapper;
    for (const std::string& word : forks.wrap) wrapper.add(word);
    words.add("--wrap", wrapper.text);
  }
  if (!forks.plugin_args.empty()) words.add("--");
  for (const std::string& argument : forks.plugin_args) words.add(argument);
  return words.text;
}

}  // namespace benchrun::runner
