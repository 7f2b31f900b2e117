#include "commands/revisions.hpp"

#include "binary/elf_file.hpp"
#include "commands/conclusion.hpp"
#include "measure/build_comparison.hpp"
#include "measure/command_comparison.hpp"
#include "model/pattern.hpp"
#include "os/spawn.hpp"

namespace benchrun::runner {
namespace {

std::string name_of(const std::optional<Commit>& commit) {
  return commit ? commit->hash.substr(0, 8) : "working tree";
}

// Scripts are left out: one named `test` or `install` would hide the system's from a setup.
bool is_built_program(const fs::directory_entry& entry) {
  std::error_code ignored;
  return entry.is_regular_file(ignored) && access(entry.path().c_str(), X_OK) == 0 &&
         entry.path().filename().string().find(".so") == std::string::npos &&
         binary::is_elf_file(entry.path());
}

// The nearest to the top comes first.
std::set<std::pair<int, std::string>> folders_with_programs(const fs::path& top) {
  std::set<std::pair<int, std::string>> folders;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(top, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || name == "CMakeFiles" || name == "meson-private") {
      entry.disable_recursion_pending();
    } else if (is_built_program(*entry)) {
      folders.emplace(entry.depth(), entry->path().parent_path());
    }
  }
  return folders;
}

// All that can be refused before the first build. Throws InputError.
void check_revision_commands(Host& host, const CompareRequest& request, const std::vector<Limit>& limits,
                             const std::string& checkout) {
  const CommandComparison planned(host, request, limits);
  for (const std::string& text : request.commands.texts) {
    const std::size_t start = std::min(text.find_first_not_of(" '\""), text.size());
    if (text.compare(start, checkout.size() + 1, checkout + "/") != 0) continue;
    throw InputError(fmt::format(
        "--command: `{}` would run your own copy on both sides; give the program by a relative path", text));
  }
}

// Puts the programs that the revision has built first on the PATH.
void add_build_variables(Environment& environment, const NamedValues& for_both, const Revision& revision) {
  std::string path;
  for (const std::string& top : {revision.build_dir, revision.folder}) {
    for (const auto& [depth, folder] : folders_with_programs(top)) path += folder + ":";
  }
  std::string usual_path = variable("PATH");
  for (const NamedValues& variables : {for_both, environment.variables}) {
    for (const auto& [name, value] : variables) usual_path = name == "PATH" ? value : usual_path;
  }
  std::erase_if(environment.variables, [](const auto& variable) { return variable.first == "PATH"; });
  const NamedValues own{
      {"PATH", path + usual_path}, {"PWD", revision.folder}, {"BENCHRUN_BUILD_DIR", revision.build_dir}};
  environment.variables.insert(environment.variables.begin(), own.begin(), own.end());
}

// Makes paths into the checkout lead into each side's copy. `top` is the checkout, from the project's folder.
void redirect_commands(CommandChoices& commands, const CheckoutPaths& paths, const fs::path& top,
                       std::array<const Revision*, 2> sides) {
  for (std::vector<std::string>* texts :
       {&commands.texts, &commands.prepare, &commands.conclude, &commands.shell}) {
    for (std::string& text : *texts) text = paths.moved(text, top);
  }
  for (std::string* text : {&commands.setup, &commands.cleanup}) *text = paths.moved(*text, top);
  if (commands.input.empty()) return;

  // An input that only one side has serves both.
  const fs::path input = fs::absolute(commands.input).lexically_normal();
  const fs::path own = paths.moved(input, "../src");
  const bool is_made = commands.setup.find(input.filename()) != std::string::npos;
  const auto has_it = [&own](const Revision* side) { return fs::exists(side->build_dir / own); };
  if (own != input && (is_made || std::ranges::all_of(sides, has_it))) commands.input = "{build}" / own;
}

std::array<CommandTree, 2> trees_of(const Revision& base, const Revision& candidate) {
  return {{{base.build_dir, base.why_none}, {candidate.build_dir, candidate.why_none}}};
}

}  // namespace

BuildJob job_for(const BuildChoices& choices, const std::string& subject, Log& log) {
  BuildJob job{choices.project, choices.build_dir, choices.cmake_arguments, choices.targets, choices.command};
  job.on_output = [&log](std::string_view bytes) {
    if (log.is_extra()) log.relay(bytes);
  };
  job.on_progress = [&log, subject, shown = std::string()](const BuildProgress& progress) mutable {
    const std::string activity = fmt::format("{}: {}", subject, progress.activity);
    if (std::exchange(shown, activity) != activity) {
      log.hide_progress();
      log.line("# " + activity, Log::Tone::faint);
    }
    if (progress.fraction > 0) log.show_progress(progress.fraction, progress.seconds_left, activity);
  };
  return job;
}

Revisions::Revisions(const RevisionChoices& choices)
    : choices_(choices),
      checkout_(choices.build.project),
      paths_(checkout_),
      outputs_(choices.compare.output, DocumentKind::comparison,
               {.limits_file = choices.compare.checks.limits_file}),
      limits_(limits_for(choices.compare.checks)) {
  const CompareRequest& request = choices.compare;
  Host trial(request.trials, request.forks, request.selection.shard);
  if (request.commands.has_commands()) check_revision_commands(trial, request, limits_, checkout_.top());
  for (const std::string& pattern : request.selection.patterns) {
    // A full name need not be a valid expression, but only the build can tell that it is one.
    if (pattern.find_first_of("<(/") == std::string::npos) match_names(pattern, {});
  }
}

Log& Revisions::log() { return log_ ? *log_ : log_.emplace(choices_.compare.output); }

Side Revisions::build(const std::optional<Commit>& commit) {
  const auto built = [&] {
    try {
      BuildJob job = job_for(choices_.build, name_of(commit), log());
      job.is_for_commands = choices_.compare.commands.has_commands();
      return build_revision(checkout_, paths_, commit, std::move(job));
    } catch (const BuildFailed& error) {
      throw BuildFailed(fmt::format("{}: {}", commit ? to_text(*commit) : "the working tree", error.what()));
    }
  };
  Side side{commit, built()};
  periods_.push_back(side.revision.period);
  log().hide_progress();
  if (choices_.suites.empty() || choices_.compare.commands.has_commands()) return side;

  Revision& revision = side.revision;
  revision.suites.clear();
  for (const std::string& given : choices_.suites) {
    const std::string suite = paths_.moved(given, revision.sources());
    for (const fs::path folder : {revision.folder, revision.build_dir}) {
      if (!fs::exists(folder / suite)) continue;
      revision.suites.push_back(folder / suite);
      break;
    }
  }
  // The base may lack one that the change adds.
  revision.why_none = revision.suites.size() < choices_.suites.size()
                          ? fmt::format("the build did not make {}", fmt::join(choices_.suites, " and "))
                          : "";
  return side;
}

Side Revisions::build_with_benchmarks(const Commit& commit) {
  Side side = build(commit);
  if (!side.revision.why_none.empty()) throw BuildFailed(to_text(commit) + ": " + side.revision.why_none);
  return side;
}

CompareRequest Revisions::request_for(const Side& base, const Side& candidate) const {
  CompareRequest request = choices_.compare;
  request.comparison.checkout = checkout_.top();
  const auto describe = [&](const Side& side, std::string& name, SideChoices& own, const std::string& tag) {
    name = name_of(side.commit);
    const Revision& revision = side.revision;
    own.inputs = revision.suites;
    own.sources = {recorded_revision_folder,
                   revision.entry.folder(),
                   {revision.folder, revision.sources(), revision.build_dir}};
    for (const BuildPeriod& period : periods_) {
      if (period.from >= side.revision.period.until) own.later_builds.periods.push_back(period);
    }
    if (fs::is_directory(side.revision.folder)) own.environment.folder = side.revision.folder;
    const NamedValues& for_both = request.trials.settings.environment.variables;
    NamedValues first = side.revision.variables;
    for (const auto& [variable, value] : for_both) {
      std::erase_if(first, [&variable = variable](const auto& each) { return each.first == variable; });
      const std::string moved = paths_.moved(value, side.revision.sources());
      if (moved != value) first.emplace_back(variable, moved);
    }
    own.environment.variables.insert(own.environment.variables.begin(), first.begin(), first.end());
    if (request.commands.has_commands()) add_build_variables(own.environment, for_both, side.revision);
    NamedValues& tags = request.forks.tags;
    if (side.commit && std::ranges::count(tags, tag, &NamedValues::value_type::first) == 0)
      tags.emplace_back(tag, side.commit->hash);
  };
  describe(base, request.base, request.comparison.base, "base");
  describe(candidate, request.candidate, request.comparison.candidate, "new");

  // What both sides share gets relative paths, since each runs in its own copy of the project's folder.
  const fs::path top = checkout_.top().lexically_relative(fs::canonical(choices_.build.project));
  for (auto& [name, values] : request.selection.params) {
    for (std::string& value : values)
      value = request.commands.has_commands() ? paths_.moved(value, top) : paths_.sources_moved(value, top);
  }
  redirect_commands(request.commands, paths_, top, {&base.revision, &candidate.revision});
  return request;
}

void Revisions::compare(const Side& base, const Side& candidate, ComparisonDocument& so_far, bool saves,
                        const std::function<void(ComparisonChoices&)>& adjust) {
  CompareRequest request = request_for(base, candidate);
  if (adjust) adjust(request.comparison);
  Host host(request.trials, request.forks, request.selection.shard);
  if (request.commands.has_commands()) {
    CommandComparison commands(host, request, limits_, trees_of(base.revision, candidate.revision));
    return measure_into(so_far, commands, saves ? &outputs_ : nullptr, log());
  }
  BuildComparison comparison(host, request, limits_);
  const Explaining explaining(request.comparison);
  measure_into(so_far, comparison, saves ? &outputs_ : nullptr, log());
  if (saves) explaining.add_to(so_far, host, comparison, &outputs_, log());
}

std::vector<Comparison> Revisions::compare_rows(const Side& base, const Side& candidate,
                                                const std::vector<Comparison>& rows, int effort,
                                                bool explains) {
  CompareRequest request = request_for(base, candidate);
  request.selection.patterns.clear();
  request.selection.shard.reset();
  request.checks = {};
  // Each comparison must draw layouts of its own.
  if (request.forks.seed) *request.forks.seed += ++comparisons_;
  std::set<std::string> keys;
  for (const Comparison& row : rows) {
    request.selection.runs.push_back(row.id);
    keys.insert(row_key_of(row));
  }
  ComparisonChoices& choices = request.comparison;
  choices.effort = std::max(effort, 1);
  choices.only_watches = effort == 0;

  Host host(request.trials, request.forks, std::nullopt);
  const auto asked_of = [&keys](std::vector<Comparison> found) {
    std::erase_if(found, [&keys](const Comparison& row) { return !keys.contains(row_key_of(row)); });
    return found;
  };
  if (request.commands.has_commands()) {
    CommandComparison commands(host, request, {}, trees_of(base.revision, candidate.revision));
    commands.measure(log().events(), [] {});
    return asked_of(commands.document().comparisons);
  }
  std::optional<BuildComparison> comparison;
  try {
    comparison.emplace(host, request, std::vector<Limit>());
  } catch (const InputError& error) {
    log().line(error.what(), Log::Tone::bad);
    return {};
  }
  const Explaining explaining(choices);
  comparison->measure(log().events(), [] {});
  ComparisonDocument document = comparison->document();
  if (explains) explaining.add_to(document, host, *comparison, nullptr, log());
  return asked_of(std::move(document.comparisons));
}

int Revisions::finish(const ComparisonDocument& document, int stopped) {
  const std::string summary = variable("GITHUB_STEP_SUMMARY");
  if (!summary.empty() && (stopped == 0 || has_rows(document))) {
    std::ofstream file(summary, std::ios::app);
    format_named("markdown")->write_comparison(file << '\n', document, {});
    if (!file.flush()) log().alert("cannot write the job's summary to " + summary);
  }
  return conclude(document, outputs_, log(), stopped);
}

}  // namespace benchrun::runner
