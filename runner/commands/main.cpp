#include <cstdio>
#include <filesystem>
#include <new>

#include "analysis/exit_status.hpp"
#include "base/text_values.hpp"
#include "by_hand/repetition.hpp"
#include "commands/commands.hpp"
#include "launch/plugin_files.hpp"
#include "launch/target_file.hpp"
#include "os/signals.hpp"

namespace {

bool names_benchmarks(const std::string& path) {
  using namespace benchrun::runner;
  std::error_code ignored;
  const bool found = std::filesystem::is_directory(path, ignored) ? !targets_under(path).empty()
                                                                  : kind_of_file(path) != TargetKind::none;
  if (found)
    std::fputs(
        "benchrun: taking 'exec' for the benchmarks of that name; to time commands, add --shell none\n",
        stderr);
  return found;
}

bool holds_only_plugins(const std::string& folder) {
  using namespace benchrun::runner;
  if (folder == "exec") return names_benchmarks(folder);
  bool has_plugin = false;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.path().extension() != ".so") continue;
    if (kind_of_file(entry.path()) != TargetKind::plugin) return false;
    has_plugin = true;
  }
  if (has_plugin)
    std::fputs("benchrun: taking 'build' for the folder of plugins; to build, say 'build .'\n", stderr);
  return has_plugin;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace benchrun::runner;
  try {
    prepare_host_process();
    if (argc > 1 && argv[1] == gbench_repetition_option)
      return measure_gbench_repetition({argv + 2, argv + argc});
    return std::visit([](const auto& request) { return execute(request); },
                      parse_request({argv + 1, argv + argc}, is_further_input, holds_only_plugins));
  } catch (const Interrupted& interruption) {
    return exit_status::signalled + interruption.signal;
  } catch (const std::bad_alloc&) {
    std::fputs("benchrun: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "benchrun: %s\n", printable(error.what()).c_str());
  }
  return exit_status::bad_input;
}
