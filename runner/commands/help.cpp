#include "options/help.hpp"

#include <unistd.h>

#include "analysis/exit_status.hpp"
#include "commands/commands.hpp"
#include "console/outputs.hpp"
#include "launch/process_launcher.hpp"
#include "profilers/profiler.hpp"

namespace benchrun::runner {

int execute(const HelpRequest& request) {
  using Topic = HelpRequest::Topic;
  // On a terminal, a long text would push its own beginning out of sight.
  const bool is_piped = isatty(STDOUT_FILENO) == 0;
  if (request.topic == Topic::commands) print(overview_text(is_piped));
  if (request.topic == Topic::usage) print(help_text(request.command, request.in_full || is_piped));
  if (request.topic == Topic::version) print("benchrun " BENCHRUN_VERSION "\n");
  if (request.topic == Topic::profilers) print(list_profilers(helper_folder()));
  if (request.topic == Topic::formats) print(list_formats());
  if (request.topic == Topic::one_profiler) print(profiler_help(request.profilers).value_or(""));
  return exit_status::ok;
}

}  // namespace benchrun::runner
