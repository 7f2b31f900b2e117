#include "build/finding.hpp"

#include "base/text.hpp"
#include "os/text_file.hpp"

namespace benchrun::runner {
namespace {

struct CmakeOption {
  std::string name;
  std::string help;
  bool is_on = false;
};

bool mentions(std::string_view text, std::initializer_list<std::string_view> lower_case_words) {
  const std::string lower = lower_case(text);
  return std::any_of(lower_case_words.begin(), lower_case_words.end(),
                     [&lower](std::string_view word) { return lower.find(word) != std::string::npos; });
}

std::vector<CmakeOption> options_in(std::string_view cache) {
  std::vector<CmakeOption> options;
  std::string help;
  for (const std::string& line : split(cache, '\n')) {
    if (line.starts_with("//")) {
      help += line.substr(2);
      continue;
    }
    const std::size_t type = line.find(":BOOL=");
    // BENCHMARK_ENABLE_* are the settings of Google Benchmark itself.
    if (type != std::string::npos && !line.starts_with("CMAKE_") && !line.starts_with("FETCHCONTENT_") &&
        !line.starts_with("BENCHMARK_ENABLE_") && !line.starts_with("BENCHRUN_")) {
      options.push_back({line.substr(0, type), help, means_on(line.substr(type + 6))});
    }
    help.clear();
  }
  return options;
}

// As opposed to a name such as DISABLE_BENCHMARKS.
bool enables(const CmakeOption& option) {
  return option.is_on != mentions("_" + option.name, {"_disable", "_skip", "_no_", "_without"});
}

template <class Wanted>
std::string flipped(std::string_view heading, const BuildJob& job, Wanted is_wanted) {
  std::string lines;
  for (const CmakeOption& option : options_in(text_of_file(fs::path(job.build_dir) / "CMakeCache.txt"))) {
    if (!is_wanted(option) || !job.command.empty()) continue;
    Recipe recipe{job.cmake_arguments};
    recipe.cmake_arguments.push_back(fmt::format("-D{}={}", option.name, option.is_on ? "OFF" : "ON"));
    lines += fmt::format("  {}{}{}{}\n", job.call, options_text(recipe), option.help.empty() ? "" : "    # ",
                         option.help);
  }
  return lines.empty() ? lines : fmt::format("{}\n{}", heading, lines);
}

std::vector<fs::path> empty_submodules(fs::path top) {
  while (!fs::exists(top / ".gitmodules") && !fs::exists(top / ".git") && top.has_relative_path())
    top = top.parent_path();
  std::vector<fs::path> folders;
  for (const std::string& line : split(text_of_file(top / ".gitmodules"), '\n')) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos || trimmed(std::string_view(line).substr(0, equals)) != "path") continue;
    const fs::path path = trimmed(std::string_view(line).substr(equals + 1));
    if (!fs::exists(top / path) || fs::is_empty(top / path)) folders.push_back(path);
  }
  return folders;
}

}  // namespace

std::string advice_on_no_benchmarks(const BuildJob& job) {
  const auto has = [&job](const char* file) { return fs::exists(fs::path(job.source) / file); };
  if (job.command.empty() && (has("configure") || has("configure.ac")) && !has("CMakeLists.txt")) {
    return fmt::format("For Autotools, try:\n  {} --build '{}./configure && make'", job.call,
                       has("configure") ? "" : "autoreconf -i && ");
  }
  const auto may_enable = [](const CmakeOption& option) {
    return !enables(option) && (sounds_like_benchmark(option.name + " " + option.help) ||
                                mentions(option.name, {"test", "develop"}));
  };
  return flipped("They may be part of what one of these turns on:", job, may_enable) +
         "You can say how to build the benchmarks with --build, or what to measure with --command.";
}

std::string advice_on_failure(const BuildJob& job, std::string_view output) {
  if (mentions(output, {"cmake_make_program is not set"}))
    return "CMake has nothing to build with: install make.\n";
  if (mentions(output, {"no cmake_cxx_compiler could be found", "no cmake_c_compiler could be found"}))
    return "CMake found no compiler: install a compiler such as g++, or name one in CC and CXX.\n";
  std::string advice;
  for (const fs::path& submodule : empty_submodules(job.source)) {
    const std::string name = lower_case(submodule.filename().string());
    const bool is_missed = name == "googletest" ? mentions(output, {"gtest/", "gmock/"})
                                                : name != "benchmark" && mentions(output, {name});
    if (!is_missed) continue;
    advice += fmt::format("The submodule {} is empty. To fetch it: git submodule update --init {}\n",
                          submodule.string(), shell_quoted(submodule.string()));
    advice += flipped("Or do without it:", job, [&name](const CmakeOption& option) {
      return enables(option) && mentions(option.name, {name});
    });
  }
  if (!advice.empty() || !mentions(output, {"cmake error"})) return advice;
  return flipped(
      "If only the tests are at fault, one of these may turn them off:", job,
      [](const CmakeOption& option) { return enables(option) && mentions(option.name, {"test"}); });
}

std::string advice_on_ignored(const std::vector<std::string>& ignored, std::string_view output) {
  // Names in the output, whole and in their parts.
  std::set<std::string> words;
  std::string word;
  for (const char letter : std::string(output) + " ") {
    if (std::string_view(" \n'\"`:;,()<>/=").find(letter) == std::string::npos) {
      word += letter;
    } else {
      words.insert(std::exchange(word, ""));
    }
  }
  std::string advice;
  for (const std::string& path : ignored) {
    if (!words.contains(fs::path(path).filename()) || std::ranges::count(advice, '\n') >= 5) continue;
    advice +=
        fmt::format("Git ignores {}, or does not track it, so the copy that is built lacks it.\n", path);
  }
  if (advice.empty()) return advice;
  return advice +
         "If the build needs it: commit it, let the build make it, or keep it outside the checkout.\n";
}

}  // namespace benchrun::runner
