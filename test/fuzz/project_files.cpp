// What a project holds or its build writes: benchrun.ini, and the replies of CMake's file API.
#include "base/text.hpp"
#include "build/build_systems.hpp"
#include "options/option_table.hpp"
#include "target.hpp"

namespace benchrun::runner::fuzz {
namespace {

bool check_project_file(std::string_view bytes) {
  save(scratch_folder() / "benchrun.ini", bytes);
  const auto options =
      unless_refused("benchrun.ini", [&] { return options_of_project(scratch_folder(), Command::gate, {}); });
  if (!options) return false;
  for (const GivenOption& option : *options) {
    require(option.spec->applies_to(Command::gate), "every option applies to the command");
    require(!option.value.empty() && option.value.find('\n') == std::string::npos, "a value is one line");
  }
  return true;
}

constexpr const char* usual_options = R"(# Ours
; also a comment
cmake-arg = -DBENCHMARKS=ON
cmake-arg = "-DFLAGS=-O2 -g"
threshold = 1
limits = bench/limits.txt
cold = true
[gate]
threshold = 2.5%
param = size=1,2
[bisect]
budget = 4s
)";

// Each line is a file.
constexpr const char* reply_files[] = {"index-1.json", "model", "app", "lib"};
constexpr const char* replies =
    R"({"reply": {"client-benchrun": {"codemodel-v2": {"jsonFile": "model"}}}}
{"configurations": [{"name": "Release", "targets": [{"id": "a", "jsonFile": "app"}, {"id": "b", "jsonFile": "lib"}]}]}
{"name": "app", "type": "EXECUTABLE", "artifacts": [{"path": "app"}], "dependencies": [{"id": "b"}, {"id": "c"}], )"
    R"("compileGroups": [{"includes": [{"path": "include"}]}]}
{"name": "lib", "type": "STATIC_LIBRARY", "link": {"commandFragments": [{"fragment": "-lbenchmark"}]}})";

bool check_replies(std::string_view bytes) {
  std::vector<std::string> lines = split(bytes, '\n');
  lines.resize(std::size(reply_files));
  for (std::size_t i = 0; i < lines.size(); ++i) {
    save(scratch_folder() / ".cmake/api/v1/reply" / reply_files[i], lines[i]);
    const double fraction = progress_in(lines[i]).value_or(0);
    require(fraction >= 0 && fraction <= 1, "progress is a fraction");
  }
  require(split(last_lines(bytes), '\n').size() < 40, "a failed build's output fits a screen");

  const auto targets = unless_refused("CMake", [] { return read_targets(scratch_folder()); });
  if (!targets) return false;
  for (const CmakeTarget& target : targets->all) {
    for (const std::size_t index : target.dependencies)
      require(index < targets->all.size(), "a dependency exists");
  }
  return true;
}

}  // namespace

Target project_files() {
  return {"project",
          check_project_file,
          {usual_options,
           "\xEF\xBB\xBF"
           "build = 'make -j2'\r\nenv = A=b\r\npin = 0\r\n"},
          {"\n",      "\r",
           "=",       "#",
           ";",       "\"",
           "'",       "[",
           "]",       ".",
           "[gate]",  "[]",
           "help",    "build",
           "threads", "profiler",
           "shard",   "true",
           "1",       "-1",
           "1e999",   "99999999999999999999",
           "0-4095",  "..",
           "\xff"}};
}

Target cmake_replies() {
  return {"cmake",
          check_replies,
          {replies},
          json_words({R"("a")", R"("app")", R"("model")", R"("..")", R"("SHARED_LIBRARY")", "[3/4]",
                      "error:", '"' + std::string(300, 'x') + '"'})};
}

}  // namespace benchrun::runner::fuzz
