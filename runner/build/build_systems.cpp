#include "build/build_systems.hpp"

#include "base/text.hpp"
#include "build/advice.hpp"
#include "build/cmake_build.hpp"
#include "launch/plugin_files.hpp"
#include "launch/process_launcher.hpp"
#include "os/affinity.hpp"
#include "os/machine.hpp"
#include "os/text_file.hpp"

namespace benchrun::runner {
namespace {

// As a project of scripts does.
bool needs_no_build(const BuildJob& job) {
  const auto has = [&job](const char* file) { return fs::exists(fs::path(job.source) / file); };
  return job.is_for_commands && job.command.empty() && job.cmake_arguments.empty() && job.targets.empty() &&
         std::ranges::none_of(std::array{"CMakeLists.txt", "Makefile", "makefile", "GNUmakefile",
                                         "meson.build", "configure", "configure.ac"},
                              has);
}

// "g++", "clang++-17"
bool names_compiler(const std::string& name) {
  const std::set<std::string> compilers{"cc", "c++", "gcc", "g++", "clang", "clang++"};
  const std::size_t dash = name.find('-');
  return compilers.contains(name.substr(0, dash)) &&
         (dash == std::string::npos || name.find_first_not_of("0123456789.", dash + 1) == std::string::npos);
}

bool reports_error(std::string_view line) {
  return line.find("error:") != std::string_view::npos || line.starts_with("CMake Error") ||
         line.find("undefined reference") != std::string_view::npos;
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

// Runs the job's command where Make, Meson and CMake find benchrun as Google Benchmark. What it makes may
// also lie in `elsewhere`.
std::vector<std::string> build_with_command(const BuildJob& job, BuildSteps& steps,
                                            const fs::path& elsewhere) {
  const HelperOutcome outcome = steps.run(
      "building",
      {.command = {"/bin/sh", "-c", job.command}, .folder = job.source, .variables = environment_for(job)});
  if (outcome.status != 0 && lacks_target(outcome.output))
    throw NoBenchmarks("the build has nothing of that name to make:\n  " +
                       std::string(trimmed(last_lines(outcome.output))));
  if (outcome.status != 0) steps.fail("the build", outcome, "");

  if (job.is_for_commands) return {job.source};
  for (const std::string& folder : {job.build_dir, elsewhere.string(), job.source}) {
    if (!fs::is_directory(folder)) continue;
    if (std::vector<std::string> paths = targets_under(folder); !paths.empty()) return paths;
  }
  throw NoBenchmarks(fmt::format(
      "the build made no benchmarks in {} or in {}\nIf they lie elsewhere, name the folder with --build-dir.",
      job.source, job.build_dir));
}

}  // namespace

void check_build_system(const BuildJob& job) {
  if (!job.command.empty() && !(job.cmake_arguments.empty() && job.targets.empty()))
    throw InputError("--cmake-arg and --target do nothing with --build; put them in its command");
  if (job.command.empty() && !needs_no_build(job) && !fs::exists(fs::path(job.source) / "CMakeLists.txt")) {
    throw NoBenchmarks(fmt::format("there is no CMakeLists.txt in {}\n{}", job.source,
                                   trimmed(advice_on_build_system(job.source))));
  }
}

std::vector<std::string> build_from_nothing(BuildJob job, const ObjectCache& objects,
                                            const fs::path& elsewhere) {
  check_build_system(job);
  const fs::path notes = fs::path(job.build_dir) / notes_folder;
  fs::create_directories(notes);
  if (needs_no_build(job)) return {job.source};
  job.variables.insert(job.variables.end(),
                       {{"BENCHRUN_NOTES", notes},
                        {"BENCHRUN_OBJECTS", objects.folder},
                        {"BENCHRUN_OBJECTS_MB", std::to_string(objects.megabytes)},
                        // The project's or the user's own compiler cache may be set up to guess.
                        {"CCACHE_DISABLE", "1"},
                        {"SCCACHE_RECACHE", "1"}});
  BuildSteps steps(job);
  std::vector<std::string> paths =
      job.command.empty() ? build_with_cmake(job, steps) : build_with_command(job, steps, elsewhere);
  std::sort(paths.begin(), paths.end());
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
  return paths;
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
    const auto error = std::find_if(lines.begin(), tail, reports_error);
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

void BuildSteps::fail(std::string_view what, const HelperOutcome& outcome, std::string_view cache) const {
  const std::string lines = last_lines(outcome.output);
  throw BuildFailed(fmt::format("{} failed with status {}:\n{}{}The whole output is in {}", what,
                                outcome.status, lines, advice_on_failure(job_.source, cache, lines),
                                log_path_));
}

}  // namespace benchrun::runner
