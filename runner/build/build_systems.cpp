#include "build/build_systems.hpp"

#include "build/finding.hpp"
#include "launch/process_launcher.hpp"
#include "model/pattern.hpp"
#include "os/affinity.hpp"
#include "os/text_file.hpp"

namespace benchrun::runner {
namespace {

// "g++", "clang++-17"
bool names_compiler(const std::string& name) {
  const std::set<std::string> compilers{"cc", "c++", "gcc", "g++", "clang", "clang++"};
  const std::size_t dash = name.find('-');
  return compilers.contains(name.substr(0, dash)) &&
         (dash == std::string::npos || name.find_first_not_of("0123456789.", dash + 1) == std::string::npos);
}

const Regex& error_report() {
  static const Regex report(
      R"(\b(?:error|ERROR): .*|undefined reference.*|CMake Error.*\n?.*|No rule to make.*)");
  return report;
}

std::string first_error_in(std::string_view output) {
  const Regex::Match error = error_report().first_in(output);
  return error.empty() ? "" : Regex(R"(\s+)").replaced_in(error[0].substr(0, 300), " ");
}

std::set<std::string> errors_in(std::string_view output) {
  static const Regex number(R"(\d+)");
  std::set<std::string> errors;
  for (const Regex::Match& match : error_report().all_in(output))
    errors.insert(number.replaced_in(match[0], ""));
  return errors;
}

// As in a revision from before there were benchmarks. A missing source file is "needed by" something.
bool lacks_target(const std::string& output) {
  const auto says = [&output](const char* words) { return output.find(words) != std::string::npos; };
  return (says("make: *** No rule to make target") && !says("needed by")) ||
         says("make: *** No targets specified and no makefile found") || says("ninja: error: unknown target");
}

Variables environment_for(const BuildJob& job) {
  const fs::path drop_in = drop_in_folder();
  const fs::path prefix = drop_in.parent_path().parent_path().parent_path();
  Variables variables = wrap_compilers(job);
  variables.emplace_back("BENCHRUN_BUILD_DIR", job.build_dir);
  const auto put_first = [&](const char* name, const std::string& first, const char* separator = ":") {
    const std::string rest = variable_of(job, name);
    variables.emplace_back(name, rest.empty() ? first : first + separator + rest);
  };
  const auto set_default = [&variables](const char* name, const std::string& value) {
    if (variable(name).empty()) variables.emplace_back(name, value);
  };
  const std::string jobs = parallel_jobs();
  // For a compiler that is called by its full path.
  put_first("CPATH", drop_in / "include");
  put_first("LIBRARY_PATH", drop_in / "lib");
  put_first("PKG_CONFIG_PATH", fmt::format("{}:{}", (drop_in / "lib/pkgconfig").string(),
                                           (prefix / "share/pkgconfig").string()));
  put_first("CMAKE_PREFIX_PATH", drop_in);
  put_first("MAKEFLAGS", "-j" + jobs, " ");
  set_default("CMAKE_BUILD_TYPE", "Release");
  set_default("CMAKE_BUILD_PARALLEL_LEVEL", jobs);
  return variables;
}

// Runs the job's command where Make, Meson and CMake find benchrun as Google Benchmark.
Products build_with_command(const BuildJob& job, BuildSteps& steps, const fs::path& elsewhere) {
  // Files get their times from a clock that lags.
  const auto start = fs::file_time_type::clock::now() - std::chrono::seconds(1);
  const HelperOutcome outcome = steps.run(
      "building",
      {.command = {"/bin/sh", "-c", job.command}, .folder = job.source, .variables = environment_for(job)});
  if (outcome.status != 0 && lacks_target(outcome.output))
    throw NoBenchmarks("the build has nothing of that name to make:\n  " +
                       std::string(trimmed(last_lines(outcome.output))));
  const bool keeps_going = !job.is_for_commands && (job.command + " ").find(" -k ") != std::string::npos;
  if (outcome.status != 0 && !keeps_going) throw BuildFailed(steps.failure("the build", outcome, job));
  if (job.is_for_commands) return {{job.source}};

  Products products;
  for (const std::string& folder : {job.build_dir, elsewhere.string(), job.source}) {
    if (products.empty() && fs::is_directory(folder)) products.suites = targets_under(folder);
  }
  if (products.empty()) products.programs = timer_programs_of_command(job, start);
  if (outcome.status != 0) {
    products.unbuilt.names = {"part of the build"};
    steps.note_failure(outcome, job, products);
  }
  if (products.empty()) throw NoBenchmarks(fmt::format("`{}` made no benchmarks", job.command));
  return products;
}

BuildJob with_recipe(BuildJob job, const Recipe& recipe) {
  job.cmake_arguments.insert(job.cmake_arguments.end(), recipe.cmake_arguments.begin(),
                             recipe.cmake_arguments.end());
  job.command += recipe.command;
  return job;
}

// Only a recipe that gives nothing, or a guess that cannot be configured, leads on to the next. Otherwise a
// change that breaks a suite would pass with another.
Products build_with_first_of(const std::vector<Recipe>& recipes, const BuildJob& job, BuildSteps& steps,
                             const fs::path& elsewhere) {
  std::string why_none;
  Unbuilt passed_over;
  std::set<std::vector<std::string>> fruitless;
  for (const Recipe& recipe : recipes) {
    if (recipe.command.empty() && fruitless.contains(recipe.cmake_arguments)) continue;
    const BuildJob tried = with_recipe(job, recipe);
    if (const std::string options = options_text(recipe); !options.empty())
      job.on_progress({.activity = "trying" + options});
    try {
      steps.start_again();
      Products products = tried.command.empty() ? build_with_cmake(tried, steps, recipe.needs_framework)
                                                : build_with_command(tried, steps, elsewhere);
      if (products.empty()) continue;
      products.recipe = recipe;
      products.unbuilt.names.merge(passed_over.names);
      products.unbuilt.errors.merge(passed_over.errors);
      if (products.unbuilt.message.empty())
        products.unbuilt.first_error = first_error_in(products.unbuilt.message = passed_over.message);
      return products;
    } catch (const NoBenchmarks& error) {
      if (why_none.empty()) why_none = error.what();
    } catch (const ConfiguringFailed& error) {
      if (recipe.cmake_arguments.empty()) throw;
      passed_over.names.insert(fmt::format("the build with {}", fmt::join(recipe.cmake_arguments, " ")));
      passed_over.errors.merge(errors_in(error.what()));
      if (passed_over.message.empty()) passed_over.message = error.what();
    }
    if (recipe.command.empty()) fruitless.insert(recipe.cmake_arguments);
  }
  if (!passed_over.message.empty()) throw BuildFailed(passed_over.message);
  throw NoBenchmarks(fmt::format(
      "{}\n{}", why_none.empty() ? "the project has no CMakeLists.txt, meson.build or Makefile" : why_none,
      advice_on_no_benchmarks(job)));
}

}  // namespace

void check_build_system(const BuildJob& job) {
  if (!job.command.empty() && !(job.cmake_arguments.empty() && job.targets.empty()))
    throw InputError("--cmake-arg and --target do nothing with --build; put them in its command");
}

Products build_from_nothing(BuildJob job, const ObjectCache& objects, const fs::path& elsewhere) {
  check_build_system(job);
  const fs::path notes = fs::path(job.build_dir) / notes_folder;
  fs::create_directories(notes);
  job.variables.insert(job.variables.end(),
                       {{"BENCHRUN_NOTES", notes},
                        {"BENCHRUN_OBJECTS", objects.folder},
                        {"BENCHRUN_OBJECTS_MB", std::to_string(objects.megabytes)},
                        // The project's or the user's own compiler cache may be set up to guess.
                        {"CCACHE_DISABLE", "1"},
                        {"SCCACHE_RECACHE", "1"}});
  const std::vector<Recipe> recipes = recipes_for(job, [&job](const fs::path& folder) {
    // With a goal that no Makefile has, it only reads them.
    Variables variables = job.variables;
    variables.emplace_back("LC_ALL", "C");
    return run_helper({{"make", "-pRrq", ".benchrun"}, folder, variables}).output;
  });
  const bool is_only_scripts = job.is_for_commands && recipes.empty() && job.cmake_arguments.empty() &&
                               job.targets.empty() && !fs::exists(fs::path(job.source) / "configure.ac") &&
                               !fs::exists(fs::path(job.source) / "configure");
  if (is_only_scripts) return {{job.source}};
  BuildSteps steps(job);
  Products products = build_with_first_of(recipes, job, steps, elsewhere);
  const std::set<std::string> sorted(products.suites.begin(), products.suites.end());
  products.suites.assign(sorted.begin(), sorted.end());
  return products;
}

fs::path drop_in_folder() {
  fs::path folder = fs::path(helper_folder()) / "drop-in";
  if (!fs::exists(folder / "redirect.cmake"))
    throw InputError(fmt::format("this installation lacks {}", (folder / "redirect.cmake").string()));
  return folder;
}

std::string parallel_jobs() {
  const auto cpus = static_cast<double>(allowed_cpus().size());
  return fmt::format("{:.0f}", std::min(cpus, std::ceil(read_cpu_quota("/").value_or(cpus))));
}

Variables wrap_compilers(const BuildJob& job) {
  const fs::path folder = fs::path(job.build_dir) / ".benchrun-compilers";
  const std::string search_path = variable_of(job, "PATH");
  std::map<std::string, fs::path> compilers;
  for (const std::string& part : split(search_path, ':')) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(part, ignored)) {
      const std::string name = entry.path().filename();
      if (names_compiler(name) && access(entry.path().c_str(), X_OK) == 0)
        compilers.emplace(name, fs::absolute(entry.path()));
    }
  }
  for (const auto& [name, compiler] : compilers) {
    // Without this folder on the PATH, or a ccache that poses as the compiler would call the script again.
    update_file(folder / name,
                fmt::format("#!/bin/sh\nPATH={} exec /bin/sh {} {} \"$@\"\n", shell_quoted(search_path),
                            shell_quoted((drop_in_folder() / "compile.sh").string()),
                            shell_quoted(compiler.string())));
    fs::permissions(folder / name, fs::perms::owner_exec, fs::perm_options::add);
  }
  Variables variables{{"PATH", folder.string() + ":" + search_path}};
  if (variable("CMAKE_TOOLCHAIN_FILE").empty())
    variables.emplace_back("CMAKE_TOOLCHAIN_FILE", drop_in_folder() / "cmake/toolchain.cmake");
  return variables;
}

std::string variable_of(const BuildJob& job, const char* name) {
  const auto own = std::ranges::find(job.variables, name, &Variables::value_type::first);
  return own == job.variables.end() ? variable(name) : own->second;
}

std::optional<double> progress_in(std::string_view line) {
  const std::string start(line.substr(0, 24));
  unsigned done = 0;
  unsigned total = 100;
  char end = 0;
  const bool is_progress = std::sscanf(start.c_str(), "[%9u/%9u%c", &done, &total, &end) == 3 ||
                           std::sscanf(start.c_str(), "[%9u%%%c", &done, &end) == 2;
  if (!is_progress || end != ']' || total == 0 || done > total) return std::nullopt;
  return static_cast<double>(done) / total;
}

std::string last_lines(std::string_view output) {
  constexpr std::size_t most_lines = 30;
  constexpr std::size_t longest_line = 400;
  std::vector<std::string> lines;
  bool is_command = false;
  for (const std::string& line : split(output, '\n')) {
    // Ninja repeats a failed command, which can fill a screen.
    if (std::exchange(is_command, line.starts_with("FAILED: "))) continue;
    if (trimmed(line).empty() || progress_in(line) || line.starts_with("-- ")) continue;
    lines.push_back(line.size() > longest_line ? line.substr(0, longest_line) + "..." : line);
    std::replace(lines.back().begin(), lines.back().end(), '\t', ' ');
  }
  if (lines.size() > most_lines) {
    // Notes on a template, or another job's warnings, can push the error itself far from the end.
    const auto tail = lines.end() - most_lines;
    const auto error =
        std::find_if(lines.begin(), tail, [](const auto& line) { return error_report().is_in(line); });
    const auto kept_end = error + std::min<std::ptrdiff_t>(5, tail - error);
    const auto first = error - lines.begin();
    if (kept_end != tail) lines.insert(lines.erase(kept_end, tail), "...");
    lines.erase(lines.begin(), lines.begin() + first);
  }
  std::string text;
  for (const std::string& line : lines) text += "  " + line + "\n";
  return text;
}

BuildSteps::BuildSteps(const BuildJob& job)
    : job_(job), log_path_(job.build_dir + "/benchrun-build.log"), log_(log_path_) {
  if (!log_) throw InputError("cannot write " + log_path_);
  found_there_.insert(fs::directory_iterator(job.build_dir), {});
}

void BuildSteps::start_again() {
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(job_.build_dir), {})) {
    if (!found_there_.contains(path)) fs::remove_all(path);
  }
}

HelperOutcome BuildSteps::run(std::string_view activity, HelperRequest step) {
  std::string shown = "$";
  for (const std::string& word : step.command) shown += " " + shell_quoted(word);
  log_ << shown << '\n';
  job_.on_output(shown + "\n");
  job_.on_progress({.activity = std::string(activity)});

  const auto start = std::chrono::steady_clock::now();
  std::string unfinished;
  step.joins_errors = true;
  step.may_clean_up = true;
  step.variables.insert(step.variables.begin(), job_.variables.begin(), job_.variables.end());
  step.variables.emplace_back("NINJA_STATUS", "[%f/%t] ");
  step.on_output = [&](std::string_view piece) {
    log_ << piece << std::flush;
    job_.on_output(piece);
    std::vector<std::string> lines = split(unfinished.append(piece), '\n');
    unfinished = lines.back().substr(0, 80);
    lines.pop_back();
    for (const std::string& line : lines) {
      const double fraction = progress_in(line).value_or(0);
      if (fraction == 0) continue;
      const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
      job_.on_progress({fraction, spent.count() * (1 - fraction) / fraction, std::string(activity)});
    }
  };
  return run_helper(step);
}

std::string BuildSteps::failure(std::string_view what, const HelperOutcome& outcome,
                                const BuildJob& tried) const {
  const std::string lines = last_lines(outcome.output);
  return fmt::format("{} failed with status {}:\n{}{}The whole output is in {}", what, outcome.status, lines,
                     advice_on_failure(tried, lines), log_path_);
}

void BuildSteps::note_failure(const HelperOutcome& outcome, const BuildJob& tried, Products& products) const {
  Unbuilt& unbuilt = products.unbuilt;
  unbuilt.errors = errors_in(outcome.output);
  unbuilt.first_error = first_error_in(outcome.output);
  unbuilt.message = failure("the build", outcome, tried);
  if (products.empty() || unbuilt.names.empty() || unbuilt.errors.empty()) throw BuildFailed(unbuilt.message);
}

}  // namespace benchrun::runner
