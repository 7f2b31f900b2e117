#include "build/finding.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "binary/elf_file.hpp"
#include "model/pattern.hpp"
#include "os/text_file.hpp"

namespace benchrun::runner {
namespace {

// Catch2 hides benchmarks behind their tags. Its bootstrap would take most of each run, and is not read.
std::vector<std::string> catch_arguments(const std::string& sources) {
  static const Regex benchmark(R"(^\s*BENCHMARK(_ADVANCED)?\s*\()");
  static const Regex tag(R"((?i)^\s*\w*(?:TEST_CASE|SCENARIO)\w*\s*\([^{]*?\[\.?(!?\w*(?:bench|perf)\w*)\])");
  if (!benchmark.is_in(sources)) return {};
  std::set<std::string> tags;
  for (const Regex::Match& match : tag.all_in(sources)) tags.insert(fmt::format("[{}]", match[1]));
  std::vector<std::string> arguments{"--benchmark-resamples=100"};
  // The last part keeps those that have no tag.
  if (!tags.empty()) arguments.push_back(fmt::format("{},~[.]", fmt::join(tags, ",")));
  return arguments;
}

std::vector<TimerProgram> benchmarks_of_meson(const fs::path& build_dir) {
  std::vector<TimerProgram> programs;
  const auto listed =
      nlohmann::json::parse(text_of_file(build_dir / "meson-info/intro-benchmarks.json"), nullptr, false);
  for (const auto& benchmark : listed.is_array() ? listed : nlohmann::json::array()) {
    const auto words = benchmark.value("cmd", std::vector<std::string>());
    if (!words.empty() && is_built_program(words[0]))
      programs.push_back({benchmark.value("name", ""), words[0], {words.begin() + 1, words.end()}});
  }
  return programs;
}

}  // namespace

bool is_built_program(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0 &&
         path.filename().string().find(".so") == std::string::npos && binary::is_elf_file(path);
}

std::optional<TimerProgram> as_timer_program(const fs::path& name, const std::string& file,
                                             const std::vector<fs::path>& sources) {
  if (is_vendored(name)) return std::nullopt;
  std::string timed;
  for (const fs::path& source : sources) {
    if (evidence_in_source(source) == Evidence::own_timer) timed += text_of_file(source);
  }
  if (timed.empty() && !sounds_like_benchmark(name.native())) return std::nullopt;
  return TimerProgram{name.filename(), file, catch_arguments(timed)};
}

std::vector<TimerProgram> timer_programs_of_command(const BuildJob& job, fs::file_time_type start) {
  std::vector<TimerProgram> programs = benchmarks_of_meson(job.build_dir);
  if (!programs.empty()) return programs;
  const std::vector<std::string> words = split(job.command, ' ');
  std::multimap<fs::path, fs::path> sources;  // by their stems
  for (const fs::path& file : own_files(job.source)) sources.emplace(file.stem(), job.source / file);
  for (const fs::path top : {job.build_dir, job.source}) {
    for (const fs::path& file : own_files(top)) {
      if (!is_built_program(top / file) || fs::last_write_time(top / file) < start ||
          fs::is_symlink(top / file) || file.native().starts_with("meson-private") ||
          file.native().starts_with("CMakeFiles"))
        continue;
      std::vector<fs::path> own;
      for (auto [source, end] = sources.equal_range(file.stem()); source != end; ++source)
        own.push_back(source->second);
      if (auto program = as_timer_program(file, top / file, own)) {
        programs.push_back(std::move(*program));
      } else if (std::ranges::count(words, file.native()) +
                     std::ranges::count(words, file.filename().native()) !=
                 0) {
        programs.push_back({file.filename(), top / file});
      }
    }
  }
  return programs;
}

}  // namespace benchrun::runner
