#include "build/finding.hpp"

#include "base/text.hpp"
#include "model/pattern.hpp"
#include "os/text_file.hpp"

namespace benchrun::runner {
namespace {

// Of one build system in one folder. Each costs the time to configure.
constexpr std::size_t most_settings = 6;

using Recipes = std::multimap<Evidence, Recipe, std::greater<>>;

Switches switches_in(const std::vector<std::string>& cmake_arguments) {
  static const Regex definition(R"(^(?:-D)?([\w.-]+)(?::\w+)?=(.*)$)");
  Switches switches;
  for (const std::string& word : cmake_arguments) {
    if (const auto parts = definition.first_in(word); !parts.empty())
      switches[std::string(parts[1])] = means_on(parts[2]);
  }
  return switches;
}

// For the surest kind of site, all that lead to one at once, since each may be a suite. Then each alone.
std::vector<Site> settings_to_try(std::vector<Site> sites) {
  std::ranges::stable_sort(sites, {}, [](const Site& site) {
    return std::pair(-static_cast<int>(site.evidence), site.needed.size());
  });
  std::vector<Site> settings;
  for (const Site& site : sites) {
    const auto is_part = [&site](const Site& other) {
      return other.evidence == site.evidence && !other.needed.empty() &&
             std::ranges::includes(site.needed, other.needed);
    };
    if (settings.empty()) settings.push_back(site);
    const bool is_independent = std::none_of(settings.begin() + 1, settings.end(), is_part);
    if (is_independent && site.evidence == settings[0].evidence)
      settings[0].needed.insert(site.needed.begin(), site.needed.end());
    if (settings.size() < most_settings &&
        std::none_of(settings.begin() + 1, settings.end(), [&](const Site& other) {
          return other.needed == site.needed && other.evidence == site.evidence;
        }))
      settings.push_back(site);
  }
  return settings;
}

void add_cmake_recipes(Recipes& recipes, const BuildJob& job, const std::vector<fs::path>& files) {
  static const Regex declares_project(R"((?i)^\s*project\s*\()");
  const Switches given = switches_in(job.cmake_arguments);
  const std::optional<fs::path> named = cmake_folder_in(job.cmake_arguments);
  std::set<fs::path> entered;
  for (const fs::path& file : named ? std::vector{*named / "CMakeLists.txt"} : files) {
    const fs::path path = fs::weakly_canonical(job.source / file);
    const bool is_nested = !named && file.has_parent_path();
    if (file.filename() != "CMakeLists.txt" || entered.contains(path.parent_path()) ||
        (is_nested && !declares_project.is_in(text_of_file(path))))
      continue;
    BuildFiles found = read_build_files(path, given);
    entered.merge(found.folders);
    if (is_nested && sounds_like_benchmark(file.native())) found.sites.push_back({Evidence::name});
    for (const Site& site : settings_to_try(found.sites)) {
      Recipe recipe;
      if (is_nested) recipe.cmake_arguments.push_back("-S" + file.parent_path().string());
      for (const auto& [name, is_on] : site.needed)
        recipe.cmake_arguments.push_back(fmt::format("-D{}={}", name, is_on ? "ON" : "OFF"));
      recipes.emplace(site.evidence, std::move(recipe));
    }
  }
}

Recipe meson_recipe(const Switches& switches, const std::set<std::string>& features) {
  std::string options;
  for (const auto& [name, is_on] : switches) {
    const char* value = features.contains(name) ? (is_on ? "enabled" : "disabled") : is_on ? "true" : "false";
    options += fmt::format(" -D{}={}", name, value);
  }
  return {
      .command = fmt::format(
          R"(meson setup --buildtype=release{} "$BENCHRUN_BUILD_DIR" && ninja -C "$BENCHRUN_BUILD_DIR" -k 0)",
          options)};
}

void add_meson_recipes(Recipes& recipes, const fs::path& top_file) {
  const BuildFiles found = read_build_files(top_file, {});
  for (const Site& site : settings_to_try(found.sites))
    recipes.emplace(site.evidence, meson_recipe(site.needed, found.features));
}

constexpr std::array makefile_names{"Makefile", "makefile", "GNUmakefile"};

bool is_makefile(const fs::path& file) {
  return std::ranges::count(makefile_names, file.filename().native()) != 0;
}

// A phony target may run the benchmarks as well as build them, so it comes after the programs that it needs.
void add_make_recipes(Recipes& recipes, const fs::path& top, const fs::path& folder,
                      const std::string& before, const std::string& rules) {
  static const Regex rule(R"(^(?<!# Not a target:\n)([\w./+-]+)::? *([^=\n]*)$)");
  static const Regex no_program(R"(\.(?!out$|exe$|bin$)[^/]*$|clean|install|plot)");
  std::map<std::string, std::vector<std::string>> needs;
  for (const Regex::Match& match : rule.all_in(rules)) needs[std::string(match[1])] = split(match[2], ' ');
  const std::set<std::string> phony(needs[".PHONY"].begin(), needs[".PHONY"].end());
  std::map<Evidence, std::set<std::string>> programs;
  std::set<std::string> needed, actions;
  for (const auto& [target, inputs] : needs) {
    if (no_program.is_in(target)) continue;
    Evidence evidence = sounds_like_benchmark(target) ? Evidence::name : Evidence::none;
    for (const std::string& input : inputs) {
      if (evidence != Evidence::none && phony.contains(target) && !phony.contains(input) &&
          needs.contains(input) && !no_program.is_in(input))
        needed.insert(input);
      for (const char* extension : {".c", ".cc", ".cpp", ".cxx"})
        evidence =
            std::max(evidence, evidence_in_source((top / folder / input).replace_extension(extension)));
    }
    if (evidence != Evidence::none) (phony.contains(target) ? actions : programs[evidence]).insert(target);
  }
  const auto add = [&](Evidence evidence, const std::set<std::string>& targets) {
    const std::string place = folder.empty() ? "" : " -C " + shell_quoted(folder.native());
    const std::string command = fmt::format("{}make -k{} {}", before, place, fmt::join(targets, " "));
    recipes.emplace(evidence, Recipe{.command = std::string(trimmed(command))});
  };
  programs[Evidence::name].merge(needed);
  for (const auto& [evidence, targets] : programs) {
    if (!targets.empty()) add(evidence, targets);
  }
  if (!actions.empty()) add(Evidence::name, {*std::ranges::min_element(actions, {}, &std::string::size)});
  if (sounds_like_benchmark(folder.native())) add(Evidence::name, {});
}

}  // namespace

std::vector<Recipe> recipes_for(const BuildJob& job, const MakeRules& rules_of) {
  if (!job.command.empty()) return {{}};
  const auto has = [&job](const char* file) { return fs::exists(fs::path(job.source) / file); };
  const bool has_cmake = has("CMakeLists.txt") || cmake_folder_in(job.cmake_arguments);
  const bool has_make = std::ranges::any_of(makefile_names, has);
  const bool wants_cmake = !job.cmake_arguments.empty() || !job.targets.empty();
  std::vector<Recipe> usual;
  if (has_cmake) usual.emplace_back();
  if (usual.empty() && !wants_cmake && has("meson.build")) usual.push_back(meson_recipe({}, {}));
  if (usual.empty() && !wants_cmake && has_make) usual.push_back({.command = "make -k"});
  if (job.is_for_commands) return usual;

  const std::vector<fs::path> files = own_files(job.source);
  Recipes recipes;
  add_cmake_recipes(recipes, job, files);
  if (!wants_cmake && has("meson.build")) add_meson_recipes(recipes, fs::path(job.source) / "meson.build");
  // Make writes among the sources, which in place are the user's.
  const bool may_use_make = !wants_cmake && !(has_cmake && job.working_folder.empty());
  for (const fs::path& file : files) {
    const fs::path folder = file.parent_path();
    const bool is_worth_asking =
        is_makefile(file) && (folder.empty() || sounds_like_benchmark(folder.native()) ||
                              sounds_like_benchmark(text_of_file(job.source / file)));
    if (may_use_make && is_worth_asking && (recipes.empty() || !recipes.begin()->second.command.empty()))
      add_make_recipes(recipes, job.source, folder, has_make && !folder.empty() ? "make -k; " : "",
                       rules_of(job.source / folder));
  }

  // The default build comes first if it may have a framework that no site shows, and otherwise last.
  std::vector<Recipe> all;
  const auto add = [&all](Recipe recipe, bool needs_framework) {
    recipe.needs_framework = needs_framework;
    if (std::ranges::count(all, recipe) == 0) all.push_back(std::move(recipe));
  };
  if (has_cmake) add({}, true);
  for (const auto& [evidence, recipe] : recipes) {
    if (evidence == Evidence::framework) add(recipe, true);
  }
  for (const auto& [evidence, recipe] : recipes) add(recipe, false);
  for (const Recipe& recipe : usual) add(recipe, false);
  return all;
}

std::string options_text(const Recipe& recipe) {
  std::string text = recipe.command.empty() ? "" : " --build " + shell_quoted(recipe.command);
  for (const std::string& word : recipe.cmake_arguments) text += " --cmake-arg " + shell_quoted(word);
  return text;
}

std::vector<std::string> ini_lines(const Recipe& recipe) {
  std::vector<std::string> lines;
  if (!recipe.command.empty()) lines.push_back("build = " + recipe.command);
  for (const std::string& word : recipe.cmake_arguments) lines.push_back("cmake-arg = " + word);
  return lines;
}

}  // namespace benchrun::runner
