#include "measure/setup_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace benchrun::runner {
namespace {

constexpr double least_costly_ns = 0.1e9;

}  // namespace

void SetupLog::note_own_setups(std::initializer_list<const ForkMeasurement*> forks) {
  double setup_ns = 0;
  double windows_ns = 0;
  for (const ForkMeasurement* fork : forks) {
    if (!fork->summary) return;
    setup_ns = std::max(setup_ns, fork->setup_ns);
    double own_ns = 0;
    for (const WindowReading& window : fork->windows)
      own_ns += static_cast<double>(window.threads.front().wall_ns);
    windows_ns = std::max(windows_ns, own_ns);
  }
  // One slow start may be the machine's.
  shortest_ns_ = std::min(shortest_ns_, setup_ns);
  if (++times_seen_ != 2 || shortest_ns_ < std::max(least_costly_ns, windows_ns)) return;
  log_.line(
      fmt::format("{}: setup takes {} of each fork; --setups 3 would copy three set-up processes instead",
                  to_text(id_), duration_text(shortest_ns_ / 1e9)));
}

void SetupLog::note_obstacle(const std::string& obstacle) {
  log_.line(fmt::format("{}: cannot be copied, so each fork has its own setup: {}", to_text(id_), obstacle));
}

void SetupLog::note_more_setups(std::size_t count) {
  log_.line(fmt::format("{}: a verdict takes {} setups, so it gets that many", to_text(id_), count));
}

void SetupLog::note_small_saving() {
  if (std::exchange(told_of_saving_, true)) return;
  log_.line(
      to_text(id_) +
      ": --setups saves little, as a copy spends longer outside the clock than setup took: on copying "
      "memory, in other threads' setup, in iteration fixtures, or before a loop that is entered more than "
      "once");
}

Warning failed_copy_warning(const std::string& obstacle) {
  return {"copy-failed",
          obstacle +
              "\nThat fork was left out, and the later ones had a setup of their own. A teardown may remove "
              "what the next copy needs, or the benchmark may fail now and then. Leave out --setups to see "
              "which."};
}

}  // namespace benchrun::runner
