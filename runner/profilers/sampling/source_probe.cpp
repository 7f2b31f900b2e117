#include "profilers/sampling/source.hpp"

#include <fcntl.h>
#include <sys/utsname.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <utility>

#include "profilers/counting/background.hpp"

namespace benchrun::runner {
namespace {

// Earlier kernels have the trap too, but lose some, or kill a thread that has blocked it.
bool has_sound_traps() {
  utsname system{};
  std::pair version{0, 0};
  uname(&system);
  std::sscanf(system.release, "%d.%d", &version.first, &version.second);
  return version >= std::pair{6, 1};
}

EventScope scope_of(pid_t thread, long period_ns, SampleEvent event) {
  return {
      .task = thread, .period = static_cast<std::uint64_t>(period_ns), .traps = event == SampleEvent::trap};
}

}  // namespace

SampleEvent available_sample_event() {
  constexpr long never_ns = 1'000'000'000;
  for (const SampleEvent event : {SampleEvent::trap, SampleEvent::signal}) {
    if (event == SampleEvent::trap && !has_sound_traps()) continue;
    if (OpenEvent(find_event("task-clock").value(), scope_of(0, never_ns, event)).failure().empty())
      return event;
  }
  return SampleEvent::none;
}

SampleSource::SampleSource(pid_t thread, long period_ns, SampleEvent event) {
  if (event != SampleEvent::none) {
    const int descriptor =
        event_.emplace(find_event("task-clock").value(), scope_of(thread, period_ns, event)).descriptor();
    const f_owner_ex owner{F_OWNER_TID, thread};
    if (descriptor < 0 || (event == SampleEvent::signal && (fcntl(descriptor, F_SETOWN_EX, &owner) != 0 ||
                                                            fcntl(descriptor, F_SETSIG, event_signal) != 0 ||
                                                            fcntl(descriptor, F_SETFL, O_ASYNC) != 0)))
      error_ = errno;
  }

  sigevent delivery{};
  delivery.sigev_notify = SIGEV_THREAD_ID;
  delivery.sigev_signo = tick_signal;
  delivery._sigev_un._tid = thread;
  const itimerspec every{{0, period_ns}, {0, period_ns}};
  if (timer_t timer{}; timer_create(cpu_clock_of_thread(thread), &delivery, &timer) == 0) timer_ = timer;
  if (!timer_ || timer_settime(*timer_, 0, &every, nullptr) != 0) error_ = errno;
}

SampleSource::~SampleSource() {
  if (timer_) timer_delete(*timer_);
}

}  // namespace benchrun::runner
