#include "commands/building.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <utility>

#include "analysis/exit_status.hpp"
#include "base/text.hpp"
#include "base/text_values.hpp"

namespace benchrun::runner {

BuildJob job_for(const BuildChoices& choices, const std::string& subject, Log& log) {
  BuildJob job{choices.project, choices.build_dir, choices.cmake_arguments, choices.targets, choices.command};
  job.on_output = [&log](std::string_view bytes) {
    if (log.is_extra()) log.relay(bytes);
  };
  job.on_progress = [&log, subject, shown = std::string()](const BuildProgress& progress) mutable {
    const std::string activity = fmt::format("{}: {}", subject, progress.activity);
    if (std::exchange(shown, activity) != activity) {
      log.hide_progress();
      log.line("# " + activity, Log::Tone::faint);
    }
    if (progress.fraction > 0) log.show_progress(progress.fraction, progress.seconds_left, activity);
  };
  return job;
}

int with_long_errors(const std::function<int()>& work) {
  try {
    return work();
  } catch (const InputError& error) {
    const char* start = "benchrun: ";
    for (const std::string& line : split(error.what(), '\n'))
      std::fprintf(stderr, "%s%s\n", std::exchange(start, ""), printable(line).c_str());
    return exit_status::bad_input;
  }
}

}  // namespace benchrun::runner
