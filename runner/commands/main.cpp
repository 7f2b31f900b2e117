#include <cstdio>
#include <filesystem>
#include <new>

#include "analysis/exit_status.hpp"
#include "base/error.hpp"
#include "base/text_values.hpp"
#include "by_hand/repetition.hpp"
#include "commands/commands.hpp"
#include "launch/plugin_files.hpp"
#include "launch/target_file.hpp"
#include "options/help.hpp"
#include "os/signals.hpp"

namespace {

bool holds_only_plugins(const std::string& folder) {
  using namespace benchrun::runner;
  bool has_plugin = false;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.path().extension() != ".so") continue;
    if (kind_of_file(entry.path()) != TargetKind::plugin) return false;
    has_plugin = true;
  }
  return has_plugin;
}

// Says so if a command's word is taken for what release 1.0.0 would have run.
bool names_plugins(const std::string& word) {
  using namespace benchrun::runner;
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(word, ignored);
  if (is_folder ? !holds_only_plugins(word) : kind_of_file(word) != TargetKind::plugin) return false;
  const char* remedy = word == "build"  ? "to build, say 'build .'"
                       : word == "exec" ? "to time commands, add --shell none"
                       : word == "run"  ? "for the command, leave the word out"
                       : word == "help" ? "for help, say -h"
                                        : "for the command, add --project .";
  std::fprintf(stderr, "benchrun: taking '%s' for the %s; %s\n", word.c_str(),
               is_folder ? "folder of plugins" : "plugin of that name", remedy);
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace benchrun::runner;
  try {
    prepare_host_process();
    if (argc < 2) {
      std::fputs((overview_text(false) + "\n").c_str(), stderr);
      throw InputError("no command and no plugin given");
    }
    if (argv[1] == gbench_repetition_option) return measure_gbench_repetition({argv + 2, argv + argc});
    return std::visit([](const auto& request) { return execute(request); },
                      parse_request({argv + 1, argv + argc}, is_further_input, names_plugins));
  } catch (const Interrupted& interruption) {
    return exit_status::signalled + interruption.signal;
  } catch (const std::bad_alloc&) {
    std::fputs("benchrun: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "benchrun: %s\n", printable(error.what()).c_str());
  }
  return exit_status::bad_input;
}
