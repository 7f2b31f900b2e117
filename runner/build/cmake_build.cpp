#include "build/build_systems.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <nlohmann/json.hpp>

#include "build/finding.hpp"
#include "launch/process_launcher.hpp"
#include "model/pattern.hpp"
#include "os/text_file.hpp"

namespace benchrun::runner {
namespace {

using nlohmann::json;

json read_reply(const fs::path& build_dir, const std::string& name) {
  return json::parse(text_of_file(build_dir / ".cmake/api/v1/reply" / name));
}

json read_codemodel(const fs::path& build_dir) {
  std::string newest;
  for (const fs::directory_entry& entry : fs::directory_iterator(build_dir / ".cmake/api/v1/reply")) {
    const std::string name = entry.path().filename();
    if (name.starts_with("index-")) newest = std::max(newest, name);
  }
  const json index = read_reply(build_dir, newest);
  return read_reply(build_dir, index.at("reply").at("client-benchrun").at("codemodel-v2").at("jsonFile"));
}

bool uses_harness(const json& target) {
  for (const json& part : target.value("/link/commandFragments"_json_pointer, json::array())) {
    const std::string text = part.at("fragment");
    for (const char* sign : {"-lbenchmark", "libbenchmark", "libbenchrun_benchmark"}) {
      if (text.find(sign) != std::string::npos) return true;
    }
  }
  // The stand-in's own headers are on every target's path, so they tell nothing.
  for (const json& group : target.value("compileGroups", json::array())) {
    for (const json& include : group.value("includes", json::array())) {
      const fs::path folder = include.at("path").get<std::string>();
      std::error_code ignored;
      if (fs::exists(folder / "benchrun/abi.h", ignored) &&
          !fs::exists(folder / "../redirect.cmake", ignored))
        return true;
    }
  }
  return false;
}

CmakeTargets targets_of(const json& configuration, const fs::path& build_dir) {
  std::map<std::string, std::size_t> index_of;
  for (const json& entry : configuration.at("targets")) index_of.emplace(entry.at("id"), index_of.size());

  CmakeTargets targets{.configuration = configuration.at("name")};
  for (const json& entry : configuration.at("targets")) {
    const json details = read_reply(build_dir, entry.at("jsonFile"));
    const std::string type = details.at("type");
    CmakeTarget target{.name = details.at("name"),
                       .is_library = type.ends_with("_LIBRARY") && type != "MODULE_LIBRARY",
                       .uses_harness = uses_harness(details)};
    if (type == "EXECUTABLE" || type == "MODULE_LIBRARY" || type == "SHARED_LIBRARY")
      target.file = build_dir / details.at("artifacts").at(0).at("path").get<std::string>();
    target.place = fs::path(details.value("/paths/source"_json_pointer, "")) / target.name;
    for (const json& source : type == "EXECUTABLE" ? details.value("sources", json::array()) : json::array())
      target.sources.emplace_back(source.at("path").get<std::string>());
    for (const json& dependency : details.value("dependencies", json::array())) {
      if (const auto found = index_of.find(dependency.at("id")); found != index_of.end())
        target.dependencies.push_back(found->second);
    }
    targets.all.push_back(std::move(target));
  }
  // CMake lists the libraries that are linked indirectly too, so one pass is enough.
  for (CmakeTarget& target : targets.all) {
    for (const std::size_t index : target.dependencies)
      target.uses_harness |= targets.all[index].is_library && targets.all[index].uses_harness;
  }
  return targets;
}

bool has_ninja() {
  try {
    return !find_program("ninja").empty();
  } catch (const InputError&) {
    return false;
  }
}

class CmakeBuild {
 public:
  CmakeBuild(const BuildJob& job, BuildSteps& steps)
      : job_(job),
        steps_(steps),
        folder_(job.build_dir),
        source_(fs::weakly_canonical(job.source / cmake_folder_in(job.cmake_arguments).value_or("."))) {
    for (const std::string& word : job.cmake_arguments) {
      if (!cmake_folder_in({word})) arguments_.push_back(word);
    }
  }

  Products run(bool needs_framework) {
    const bool names_generator =
        has_argument("-G") || has_argument("--preset") || std::getenv("CMAKE_GENERATOR") != nullptr;
    const bool uses_ninja = !names_generator && has_ninja();
    configure(uses_ninja);
    if (!choose_targets() && needs_framework) return {};
    HelperOutcome outcome = compile();
    // An ExternalProject that does not declare its files builds only with Make.
    if (outcome.status != 0 && uses_ninja &&
        outcome.output.find("missing and no known rule to make it") != std::string::npos) {
      steps_.start_again();
      configure(false);
      outcome = compile();
    }
    if (outcome.status != 0 && !keeps_going()) throw BuildFailed(steps_.failure("the build", outcome, job_));
    if (job_.is_for_commands) return {{job_.source}};
    Products products = built_benchmarks();
    if (outcome.status != 0) steps_.note_failure(outcome, job_, products);
    if (outcome.status == 0) products.unbuilt = {};
    if (products.empty())
      throw NoBenchmarks(fmt::format("built {}, but found no benchmarks there", fmt::join(chosen_, ", ")));
    return products;
  }

 private:
  std::string cache() const { return text_of_file(folder_ / "CMakeCache.txt"); }
  // What the user has named must build.
  bool keeps_going() const { return job_.targets.empty() && chosen_.size() > 1; }

  bool has_argument(std::string_view start) const {
    return std::ranges::any_of(job_.cmake_arguments,
                               [start](const std::string& word) { return word.starts_with(start); });
  }

  // Where the user may set variables before the first project(): arguments, files of -C, and a preset.
  std::string settings_of_user() const {
    std::string text;
    std::string_view previous;
    for (const std::string& word : job_.cmake_arguments) {
      text += word + "\n";
      if (previous == "-C" || word.starts_with("-C"))
        text += text_of_file(fs::path(job_.working_folder) / word.substr(previous == "-C" ? 0 : 2));
      previous = word;
    }
    if (!has_argument("--preset")) return text;
    HelperRequest listing{
        {"cmake", "-N", "-S", source_, "-B", job_.build_dir}, job_.working_folder, job_.variables};
    listing.command.insert(listing.command.end(), arguments_.begin(), arguments_.end());
    listing.command.emplace_back("--log-level=VERBOSE");
    return text + run_helper(listing).output;
  }

  // One of the variables that make project() read a file. Whichever the user or the project sets stays
  // theirs.
  std::string free_hook(const std::string& settings) const {
    const std::string text = settings + text_of_file(source_ / "CMakeLists.txt");
    for (const char* name : {"CMAKE_PROJECT_INCLUDE_BEFORE", "CMAKE_PROJECT_INCLUDE"}) {
      const auto is_set = [&](char next) {
        return text.find(name + std::string(1, next)) != std::string::npos;
      };
      if (std::ranges::none_of(std::string_view("=: \t\r\n"), is_set)) return name;
    }
    return "CMAKE_PROJECT_TOP_LEVEL_INCLUDES";
  }

  // A project of benchmarks may look for the one around it as for any other, and would get the system's or a
  // download. Returns the arguments that lead it to this revision.
  std::vector<std::string> offer_outer_project(bool uses_ninja) {
    static const Regex project(R"((?i)^\s*project\s*\(\s*"?([\w.-]+))");
    static const Regex package(
        R"((?i)^\s*find_package\s*\(\s*(?!(?:benchmark|benchrun|threads|git|python3?)\b))");
    const std::string outer = text_of_file(fs::path(job_.source) / "CMakeLists.txt");
    const Regex::Match name = project.first_in(outer);
    if (source_ == job_.source || name.empty()) return {};
    const std::string prefix = folder_ / "outer/installed";
    if (package.is_in(text_of_file(source_ / "CMakeLists.txt"))) {
      const std::string build = folder_ / "outer/build";
      configure(job_.source, build, uses_ninja, {"-DCMAKE_INSTALL_PREFIX=" + prefix, "-DBUILD_TESTING=OFF"});
      for (const HelperOutcome& outcome :
           {build_in(build, {}), steps_.run("building", {{"cmake", "--install", build}})}) {
        if (outcome.status != 0) throw BuildFailed(steps_.failure("the build", outcome, job_));
      }
    }
    return {"-DCMAKE_PREFIX_PATH=" + prefix, "--no-warn-unused-cli",
            fmt::format("-DFETCHCONTENT_SOURCE_DIR_{}={}", boost::to_upper_copy(std::string(name[1])),
                        job_.source)};
  }

  void configure(bool uses_ninja) {
    const std::vector<std::string> outer = offer_outer_project(uses_ninja);
    // Makes CMake describe the targets.
    update_file(folder_ / ".cmake/api/v1/query/client-benchrun/codemodel-v2", "");
    configure(source_, folder_, uses_ninja, outer);
    if (cache().find("\nBENCHRUN_DROP_IN:") == std::string::npos) {
      throw BuildFailed(
          fmt::format("the project sets {}, which benchrun needs to stand in for Google Benchmark",
                      free_hook(settings_of_user())));
    }
    targets_ = read_targets(folder_);
  }

  void configure(const fs::path& source, const fs::path& build, bool uses_ninja,
                 const std::vector<std::string>& more) {
    HelperRequest step{.command = {"cmake", "-S", source, "-B", build}, .folder = job_.working_folder};
    const std::string settings = settings_of_user();
    // As a preset lists it.
    if (settings.find("  CMAKE_BUILD_TYPE") == std::string::npos || !has_argument("--preset"))
      step.command.emplace_back("-DCMAKE_BUILD_TYPE=Release");
    if (uses_ninja) step.command.emplace_back("-GNinja");
    step.command.push_back(
        fmt::format("-D{}={}", free_hook(settings), (drop_in_folder() / "redirect.cmake").string()));
    step.command.insert(step.command.end(), more.begin(), more.end());
    step.command.insert(step.command.end(), arguments_.begin(), arguments_.end());
    if (const HelperOutcome outcome = steps_.run("configuring", step); outcome.status != 0)
      throw ConfiguringFailed(steps_.failure("configuring with CMake", outcome, job_));
  }

  std::size_t index_of(const std::string& name) const {
    return std::ranges::find(targets_.all, name, &CmakeTarget::name) - targets_.all.begin();
  }

  std::optional<TimerProgram> timer_program(const CmakeTarget& target) const {
    std::vector<fs::path> sources;
    for (const fs::path& source : target.sources) sources.push_back(source_ / source);
    const fs::path place = source_.lexically_relative(job_.source) / target.place;
    // What the build has downloaded is not the project's.
    if (sources.empty() || target.place.is_absolute()) return std::nullopt;
    const auto program = as_timer_program(place, target.file, sources);
    const bool is_of_benchmark = target.sources[0].is_relative() &&
                                 sounds_like_benchmark(target.sources[0].native()) && !is_vendored(place);
    return program || !is_of_benchmark ? program : TimerProgram{target.name, target.file};
  }

  // False if all that it has chosen have a timer of their own.
  bool choose_targets() {
    std::vector<std::string> benchmarks;
    for (const CmakeTarget& target : targets_.all) {
      if (target.uses_harness && !target.file.empty()) benchmarks.push_back(target.name);
    }
    for (const std::string& name : job_.targets) {
      if (index_of(name) < targets_.all.size()) continue;
      throw NoBenchmarks(
          fmt::format("the project has no target '{}'{}{}", name,
                      benchmarks.empty() ? "" : "\nIts benchmarks are: ", fmt::join(benchmarks, ", ")));
    }
    chosen_ = job_.targets.empty() && !job_.is_for_commands ? benchmarks : job_.targets;
    if (!chosen_.empty() || job_.is_for_commands) return true;
    for (const CmakeTarget& target : targets_.all) {
      if (timer_program(target)) chosen_.push_back(target.name);
    }
    if (chosen_.empty())
      throw NoBenchmarks("no target uses Google Benchmark or benchrun, or looks like a benchmark");
    return false;
  }

  HelperOutcome build_in(const std::string& folder, const std::vector<std::string>& more) {
    HelperRequest step{.command = {"cmake", "--build", folder},
                       .folder = job_.working_folder,
                       .variables = wrap_compilers(job_)};  // for external projects
    if (!targets_.configuration.empty()) step.command.push_back("--config=" + targets_.configuration);
    if (std::getenv("CMAKE_BUILD_PARALLEL_LEVEL") == nullptr) step.command.push_back("-j" + parallel_jobs());
    step.command.insert(step.command.end(), more.begin(), more.end());
    return steps_.run("building", step);
  }

  HelperOutcome compile() {
    std::vector<std::string> words = chosen_;
    if (!chosen_.empty()) words.insert(words.begin(), "--target");
    if (keeps_going()) words.insert(words.end(), {"--", fs::exists(folder_ / "build.ninja") ? "-k0" : "-k"});
    return build_in(folder_, words);
  }

  // A chosen target may only gather others.
  Products built_benchmarks() const {
    std::set<std::size_t> built;
    for (const std::string& name : chosen_) built.insert(index_of(name));
    std::set<std::size_t> linked;
    for (std::vector<std::size_t> open(built.begin(), built.end()); !open.empty();) {
      const CmakeTarget& target = targets_.all[open.back()];
      open.pop_back();
      for (const std::size_t index : target.dependencies) {
        if (target.file.empty() && built.insert(index).second) open.push_back(index);
        if (!target.file.empty() && targets_.all[index].is_library) linked.insert(index);
      }
    }
    Products products;
    for (const std::size_t index : built) {
      const CmakeTarget& target = targets_.all[index];
      if (target.file.empty() || linked.contains(index)) continue;
      if (!fs::exists(target.file)) {
        products.unbuilt.names.insert(target.name);
      } else if (kind_of_file(target.file) != TargetKind::none) {
        products.suites.push_back(fs::canonical(target.file));
      } else if (const auto program = timer_program(target);
                 program || std::ranges::count(job_.targets, target.name) != 0) {
        if (!target.sources.empty())
          products.programs.push_back(program.value_or(TimerProgram{target.name, target.file}));
      }
    }
    if (!products.suites.empty()) products.programs.clear();
    return products;
  }

  const BuildJob& job_;
  BuildSteps& steps_;
  fs::path folder_;
  fs::path source_;
  std::vector<std::string> arguments_;  // but that which names the source
  CmakeTargets targets_;
  std::vector<std::string> chosen_;
};

}  // namespace

CmakeTargets read_targets(const fs::path& build_dir) {
  const auto refusal = [&build_dir](const std::exception& error) {
    return InputError(
        fmt::format("cannot read CMake's list of targets in {}: {}", build_dir.string(), error.what()));
  };
  try {
    const json configurations = read_codemodel(build_dir).at("configurations");
    const auto release = std::find_if(configurations.begin(), configurations.end(),
                                      [](const json& each) { return each.at("name") == "Release"; });
    return targets_of(release == configurations.end() ? configurations.at(0) : *release, build_dir);
  } catch (const json::exception& error) {
    throw refusal(error);
  } catch (const fs::filesystem_error& error) {
    throw refusal(error);
  }
}

Products build_with_cmake(const BuildJob& job, BuildSteps& steps, bool needs_framework) {
  return CmakeBuild(job, steps).run(needs_framework);
}

}  // namespace benchrun::runner
