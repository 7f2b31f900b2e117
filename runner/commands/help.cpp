#include "options/help.hpp"

#include "analysis/exit_status.hpp"
#include "commands/commands.hpp"
#include "console/outputs.hpp"
#include "launch/process_launcher.hpp"
#include "profilers/profiler.hpp"

namespace benchrun::runner {

int execute(const HelpRequest& request) {
  using Topic = HelpRequest::Topic;
  if (request.topic == Topic::usage) print(help_text(request.command));
  if (request.topic == Topic::version) print("benchrun " BENCHRUN_VERSION "\n");
  if (request.topic == Topic::profilers) print(list_profilers(helper_folder()));
  if (request.topic == Topic::formats) print(list_formats());
  if (request.topic == Topic::one_profiler) print(profiler_help(request.profilers).value_or(""));
  return exit_status::ok;
}

}  // namespace benchrun::runner
