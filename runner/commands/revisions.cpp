#include "commands/revisions.hpp"

#include "build/finding.hpp"
#include "measure/command_comparison.hpp"

namespace benchrun::runner {
namespace {

std::string name_of(const std::optional<Commit>& commit) {
  return commit ? commit->hash.substr(0, 8) : "working tree";
}

// The nearest to the top comes first. Scripts are left out: one named `test` would hide the system's.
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

// A base that lacks a program which gate has chosen is not at fault.
std::array<CommandTree, 2> trees_of(const Revision& base, const Revision& candidate) {
  return {{{base.build_dir, candidate.products.programs.empty() ? base.why_none : ""},
           {candidate.build_dir, candidate.why_none}}};
}

// A word of a command, with the revision's own folders spelt so that they serve both sides.
std::string for_both_sides(const std::string& word, const Revision& revision) {
  if (word.starts_with(revision.build_dir + "/"))
    return "{build}/" + shell_quoted(word.substr(revision.build_dir.size() + 1));
  const bool is_source = word.starts_with(revision.sources().native() + "/");
  return shell_quoted(is_source ? "./" + fs::path(word).lexically_relative(revision.folder).string() : word);
}

void choose_timer_programs(CompareRequest& request, const Side& candidate) {
  const Products& products = candidate.revision.products;
  CommandChoices& commands = request.commands;
  for (const TimerProgram& program : products.programs) {
    std::string& text = commands.texts.emplace_back(program.variables.empty() ? "" : "env ");
    for (const std::string& word : program.variables) text += shell_quoted(word) + " ";
    text += for_both_sides(program.file, candidate.revision);
    for (const std::string& word : program.arguments) text += " " + for_both_sides(word, candidate.revision);
    for (const std::string& word : request.forks.plugin_args) text += " " + shell_quoted(word);
    commands.names.push_back(program.name);
  }
  Recipe whole{candidate.choices.cmake_arguments, candidate.choices.command + products.recipe.command};
  whole.cmake_arguments.insert(whole.cmake_arguments.end(), products.recipe.cmake_arguments.begin(),
                               products.recipe.cmake_arguments.end());
  commands.call = "benchrun gate" + options_text(whole);
  commands.words = request.selection.patterns;
  if (request.checks.criteria().fail_on.memory)
    request.comparison.metrics.emplace_back(command_metric::peak_memory);
}

// The base's programs that the new side lacks, or no longer measures in the same way.
std::vector<RunId> lost_programs(const Products& base, const Products& candidate) {
  std::vector<RunId> lost;
  for (const TimerProgram& program : base.programs) {
    if (std::ranges::count(candidate.programs, program.name, &TimerProgram::name) == 0)
      lost.push_back({.name = program.name, .mode = Mode::ss});
  }
  for (const fs::path suite : candidate.suites.empty() ? base.suites : std::vector<std::string>())
    lost.push_back({suite.filename()});
  return lost;
}

}  // namespace

void say_recipe(const Recipe& recipe, Log& log) {
  const std::vector<std::string> lines = ini_lines(recipe);
  if (!lines.empty()) log.line("# Chosen from the project's files; to pin that, put into benchrun.ini:");
  for (const std::string& line : lines) log.line("  " + line);
}

BuildJob job_for(const BuildChoices& choices, const std::string& subject, Log& log) {
  BuildJob job{choices.project, choices.build_dir, choices.cmake_arguments, choices.targets, choices.command};
  job.call = choices.call;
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

Side Revisions::build(const std::optional<Commit>& commit, const BuildChoices& choices,
                      const EditCopy& edit) {
  const auto built = [&] {
    try {
      BuildJob job = job_for(choices, name_of(commit), log());
      job.is_for_commands = choices_.compare.commands.has_commands();
      return build_revision(checkout_, paths_, commit, std::move(job), edit);
    } catch (const BuildFailed& error) {
      throw BuildFailed(fmt::format("{}: {}", commit ? to_text(*commit) : "the working tree", error.what()));
    }
  };
  Side side{commit, built(), choices};
  periods_.push_back(side.revision.period);
  log().hide_progress();
  Products& products = side.revision.products;
  if (recipes_said_.insert(ini_lines(products.recipe)).second) say_recipe(products.recipe, log());
  if (choices_.suites.empty() || choices_.compare.commands.has_commands()) return side;

  Revision& revision = side.revision;
  products.suites.clear();
  products.programs.clear();
  for (const std::string& given : choices_.suites) {
    const std::string suite = paths_.moved(given, revision.sources());
    for (const fs::path folder : {revision.folder, revision.build_dir}) {
      if (!fs::exists(folder / suite)) continue;
      products.suites.push_back(folder / suite);
      break;
    }
  }
  // The base may lack one that the change adds.
  revision.why_none = products.suites.size() < choices_.suites.size()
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
  if (!candidate.revision.products.programs.empty()) choose_timer_programs(request, candidate);
  if (!request.commands.has_commands() && !request.commands.figures.empty())
    throw InputError("--figure is for whole commands, and these benchmarks use a framework");
  const auto describe = [&](const Side& side, std::string& name, SideChoices& own, const std::string& tag) {
    name = name_of(side.commit);
    const Revision& revision = side.revision;
    own.inputs = revision.products.suites;
    own.sources = {recorded_revision_folder,
                   revision.entry.folder(),
                   {revision.folder, revision.sources(), revision.build_dir}};
    for (const BuildPeriod& period : periods_) {
      if (period.from >= revision.period.until) own.later_builds.periods.push_back(period);
    }
    if (fs::is_directory(revision.folder)) own.environment.folder = revision.folder;
    const NamedValues& for_both = request.trials.settings.environment.variables;
    NamedValues first = revision.variables;
    for (const auto& [variable, value] : for_both) {
      std::erase_if(first, [&variable = variable](const auto& each) { return each.first == variable; });
      const std::string moved = paths_.moved(value, revision.sources());
      if (moved != value) first.emplace_back(variable, moved);
    }
    own.environment.variables.insert(own.environment.variables.begin(), first.begin(), first.end());
    if (request.commands.has_commands()) add_build_variables(own.environment, for_both, revision);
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

void Revisions::compare(const Side& base, const Side& candidate, ComparisonDocument& so_far,
                        const Sequel& sequel, const std::function<void(CompareRequest&)>& adjust) {
  std::vector<Comparison> unmeasurable = unbuilt_rows(base.revision, candidate.revision);
  CompareRequest request = request_for(base, candidate);
  if (adjust) adjust(request);
  const std::vector<Limit> limits = request.checks.limits_file ? limits_ : std::vector<Limit>();
  const std::vector<std::string>& patterns = request.selection.patterns;
  const bool are_all_named =
      choices_.compare.commands.has_commands() || !choices_.suites.empty() || !choices_.build.targets.empty();
  Sequel own = sequel;
  own.complete = [&](ComparisonDocument& document) {
    if (!request.selection.shard || request.selection.shard->index == 1) {
      document.comparisons.insert(document.comparisons.begin(), unmeasurable.begin(), unmeasurable.end());
      for (RunId& id : choices_.compare.commands.has_commands()
                           ? std::vector<RunId>()
                           : lost_programs(base.revision.products, candidate.revision.products))
        document.removed.push_back(std::move(id));
    }
    for (Comparison& row : document.comparisons) {
      const bool is_named = !patterns.empty() && select_names({row.id.name}, patterns, {}).front();
      // The rows of a suite that the user has named are not named with it.
      const bool is_program = row.unit.empty() || request.commands.has_commands();
      row.is_set_aside |= row.fails_alike && !is_named && !(are_all_named && is_program);
    }
    sequel.complete(document);
  };

  Host host(request.trials, request.forks, request.selection.shard);
  if (request.commands.has_commands()) {
    CommandComparison commands(host, request, limits, trees_of(base.revision, candidate.revision));
    return measure_into(so_far, commands, host, request, own, log());
  }
  std::optional<BuildComparison> comparison;
  try {
    comparison.emplace(host, request, limits);
  } catch (const InputError&) {
    const std::vector<Comparison> unloadable =
        are_all_named ? std::vector<Comparison>() : take_unloadable(host, request.comparison);
    if (unloadable.empty()) throw;
    unmeasurable.insert(unmeasurable.end(), unloadable.begin(), unloadable.end());
    comparison.emplace(host, request, limits);
  }
  measure_into(so_far, *comparison, host, request, own, log());
}

std::vector<Comparison> Revisions::compare_rows(const Side& base, const Side& candidate,
                                                const std::vector<Comparison>& rows, int effort,
                                                bool explains) {
  std::set<std::string> keys;
  const auto keep_to_rows = [&](CompareRequest& request) {
    request.selection.patterns.clear();
    request.selection.shard.reset();
    request.checks = {};
    // Each comparison must draw layouts of its own.
    if (request.forks.seed) *request.forks.seed += ++comparisons_;
    for (const Comparison& row : rows) {
      request.selection.runs.push_back(row.id);
      keys.insert(row_key_of(row));
    }
    request.comparison.effort = std::max(effort, 1);
    request.comparison.only_watches = effort == 0;
  };
  ComparisonDocument document;
  try {
    compare(base, candidate, document, {.adds_memory = false, .explains = explains}, keep_to_rows);
  } catch (const InputError& error) {
    // Once it is under way, an error is the machine's and not the commit's.
    if (document.invocation) throw;
    log().line(error.what(), Log::Tone::bad);
  }
  std::erase_if(document.comparisons,
                [&keys](const Comparison& row) { return !keys.contains(row_key_of(row)); });
  return std::move(document.comparisons);
}

int Revisions::finish(const ComparisonDocument& document, int stopped) {
  const fs::path project = fs::canonical(choices_.build.project).lexically_relative(checkout_.top());
  if (stopped == 0 || has_rows(document)) report_to_ci(document, project, choices_.compare.output, log());
  return conclude(document, outputs_, log(), stopped);
}

}  // namespace benchrun::runner
