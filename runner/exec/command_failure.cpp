#include "exec/command_failure.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/wait.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "base/time.hpp"
#include "os/signals.hpp"

namespace benchrun::runner {
namespace {

using starter::Ending;

std::string why_not_started(const std::string& program, int error) {
  const char* remedy = error == ENOEXEC  ? "; a script needs a first line such as #!/bin/sh"
                       : error == ENOENT ? "; its interpreter or loader is missing"
                                         : "";
  return fmt::format("cannot start {}: {}{}", program, std::strerror(error), remedy);
}

}  // namespace

bool shell_lacks_program(const starter::Reply& reply) {
  return reply.ending == Ending::ended && WIFEXITED(reply.status) &&
         (WEXITSTATUS(reply.status) == 126 || WEXITSTATUS(reply.status) == 127);
}

std::string fault_of(const starter::Reply& reply, const Launch& launch, bool any_status) {
  const auto cannot = [&reply](const char* action, const std::string& object) {
    return fmt::format("cannot {} {}: {}", action, object, std::strerror(reply.status));
  };
  switch (reply.ending) {
    case Ending::timed_out:
      return fmt::format("it timed out after {} (-to)",
                         to_text(TimeSpan{launch.request.timeout_ns, TimeUnit::min}));
    case Ending::wanted_terminal:
      return "it tried to use the terminal, as to ask for a password";
    case Ending::no_process:
      return cannot("start", "a process");
    case Ending::no_folder:
      return cannot("enter", launch.folder);
    case Ending::no_input:
      return cannot("read", launch.input);
    case Ending::no_output:
      return cannot("write", launch.output);
    case Ending::no_program:
      return why_not_started(launch.words.front(), reply.status);
    case Ending::ended:
      break;
  }
  if (WIFSIGNALED(reply.status)) return "it was killed by " + describe_signal(WTERMSIG(reply.status));
  if (WEXITSTATUS(reply.status) != 0 && !any_status)
    return fmt::format("it exited with status {}", WEXITSTATUS(reply.status));
  // The loader goes on without such a library, and the wrong code would be measured.
  if (output_of(reply).find("from LD_PRELOAD cannot be preloaded") != std::string_view::npos)
    return "a library could not be preloaded";
  return {};
}

std::string end_of_output(std::string_view output) {
  constexpr std::size_t most_bytes = 300;
  constexpr std::ptrdiff_t most_lines = 3;
  output = trimmed(output);
  output.remove_prefix(output.size() - std::min(output.size(), most_bytes));
  std::vector<std::string> lines;
  for (const std::string& line : split(output, '\n')) {
    if (!trimmed(line).empty()) lines.emplace_back(trimmed(line));
  }
  return fmt::to_string(fmt::join(lines.end() - std::min(most_lines, std::ssize(lines)), lines.end(), " | "));
}

}  // namespace benchrun::runner
