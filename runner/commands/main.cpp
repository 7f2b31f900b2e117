#include <fmt/format.h>

#include <cstdio>
#include <new>

#include "base/text_values.hpp"
#include "commands/commands.hpp"
#include "commands/outputs.hpp"
#include "launch/process_launcher.hpp"
#include "options/help.hpp"
#include "profilers/profiler.hpp"

namespace {

using namespace benchrun::runner;

std::optional<std::string> information_asked_for(const Options& options) {
  if (options.help) return help_text(options.command);
  if (options.version) return fmt::format("benchrun {}\n", BENCHRUN_VERSION);
  if (options.list_profilers) return list_profilers(helper_folder());
  if (options.list_formats) return list_formats();
  return profiler_help(options.profilers);
}

int dispatch(const Options& options) {
  if (const auto information = information_asked_for(options)) {
    print(*information);
    return exit_status::ok;
  }
  if (options.command == Command::compare) return compare_command(options);
  if (options.command == Command::report) return report_command(options);
  if (options.command == Command::limits) return limits_command(options);
  return options.list || options.list_params ? list_command(options) : run_command(options);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    prepare_host_process();
    return dispatch(parse_options({argv + 1, argv + argc}));
  } catch (const Interrupted& interruption) {
    return exit_status::signalled + interruption.signal;
  } catch (const std::bad_alloc&) {
    std::fputs("benchrun: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "benchrun: %s\n", printable(error.what()).c_str());
  }
  return exit_status::bad_input;
}
