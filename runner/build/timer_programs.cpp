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
    if (words.empty() || !is_built_program(words[0])) continue;
    programs.push_back({benchmark.value("name", ""), words[0], {words.begin() + 1, words.end()}});
    for (const auto& [name, value] : benchmark.value("env", std::map<std::string, std::string>())) {
      if (name != "LD_LIBRARY_PATH") programs.back().variables.push_back(fmt::format("{}={}", name, value));
    }
  }
  return programs;
}

// Those that a Makefile's target for benchmarks runs it with, where they are plain words.
std::vector<std::string> arguments_in_makefile(const std::string& makefile, const fs::path& program) {
  static const Regex run(
      R"((?i)^[\w-]*(?:bench|perf|speed)[\w-]*:.*\n(?:\t.*\n)*?\t@?\S*/([\w.-]+) ([\w ./=,:+-]+)$)");
  for (const Regex::Match& match : run.all_in(makefile)) {
    if (match[1] == program.filename().native()) return split(trimmed(match[2]), ' ');
  }
  return {};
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
      std::optional<TimerProgram> program = as_timer_program(file, top / file, own);
      const auto is_of_benchmark = [&job](const fs::path& source) {
        return sounds_like_benchmark(source.lexically_relative(job.source).native());
      };
      const bool is_named =
          std::ranges::count(words, file.native()) + std::ranges::count(words, file.filename().native()) != 0;
      if (!program && (is_named || std::ranges::any_of(own, is_of_benchmark)))
        program = {file.filename(), top / file};
      if (program && program->arguments.empty())
        program->arguments = arguments_in_makefile(text_of_file(fs::path(job.source) / "Makefile"), file);
      if (program) programs.push_back(std::move(*program));
    }
  }
  return programs;
}

}  // namespace benchrun::runner
