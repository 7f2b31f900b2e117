#include <sys/syscall.h>
#include <sys/utsname.h>
#include <ucontext.h>

#include "os/clock.hpp"
#include "profilers/perfnorm/events.hpp"
#include "profilers/sampling/unwinder.hpp"

namespace benchrun::runner {
namespace {

// TRAP_PERF, which glibc does not name.
constexpr int trap_of_event = 6;
// A sample's own cost is CPU time that no sample sees.
constexpr double longest_sample_ns = 30'000;
constexpr std::size_t deepest_stack = 256;
constexpr std::size_t tree_slots = std::size_t{1} << 17;

// Linux's clocks of the calling thread's CPU time as charged tick by tick: all of it, and its user part.
constexpr clockid_t charged_clock = -4;
constexpr clockid_t charged_user_clock = -3;

std::uintptr_t program_counter(const ucontext_t& context) {
#if defined(__x86_64__)
  return context.uc_mcontext.gregs[REG_RIP];
#else
  return context.uc_mcontext.pc;
#endif
}

// Two sources interrupt a thread. A software perf event samples user code often. A CPU-time timer, which
// fires only on the kernel's tick, samples the time in the kernel, and user code too where perf is denied.
// Both signals arrive only on the way back to user code, so they never cut a sleep or a system call short.
constexpr int tick_signal = SIGPROF;
// Nothing else sends it, and unlike a real-time signal it never piles up.
constexpr int event_signal = SIGSTKFLT;

enum class SampleEvent {
  none,
  signal,  // event_signal, for this thread alone
  trap     // SIGTRAP, also for the threads that it starts from now on
};

// Earlier kernels have the trap too, but lose some, or kill a thread that has blocked it.
bool has_sound_traps() {
  utsname system{};
  std::pair version{0, 0};
  uname(&system);
  std::sscanf(system.release, "%d.%d", &version.first, &version.second);
  return version >= std::pair{6, 1};
}

OpenEvent open_sample_event(pid_t thread, std::uint64_t period_ns, SampleEvent event) {
  return OpenEvent(find_event("task-clock").value(),
                   {.task = thread, .period = period_ns, .traps = event == SampleEvent::trap});
}

// The best that works here.
SampleEvent available_sample_event() {
  constexpr long never_ns = 1'000'000'000;
  const auto works = [](SampleEvent event) {
    return open_sample_event(0, never_ns, event).failure().empty();
  };
  if (has_sound_traps() && works(SampleEvent::trap)) return SampleEvent::trap;
  return works(SampleEvent::signal) ? SampleEvent::signal : SampleEvent::none;
}

class SampleSource {
 public:
  SampleSource(pid_t thread, long period_ns, SampleEvent event) : is_inherited(event == SampleEvent::trap) {
    if (event != SampleEvent::none) {
      const int descriptor = event_.emplace(open_sample_event(thread, period_ns, event)).descriptor();
      const f_owner_ex owner{F_OWNER_TID, thread};
      if (descriptor < 0 ||
          (event == SampleEvent::signal &&
           (fcntl(descriptor, F_SETOWN_EX, &owner) != 0 || fcntl(descriptor, F_SETSIG, event_signal) != 0 ||
            fcntl(descriptor, F_SETFL, O_ASYNC) != 0)))
        error = errno;
    }

    sigevent delivery{.sigev_signo = tick_signal, .sigev_notify = SIGEV_THREAD_ID};
    delivery._sigev_un._tid = thread;
    const itimerspec every{{0, period_ns}, {0, period_ns}};
    if (timer_t timer{}; timer_create(cpu_clock_of_thread(thread), &delivery, &timer) == 0) timer_ = timer;
    if (!timer_ || timer_settime(*timer_, 0, &every, nullptr) != 0) error = errno;
  }

  ~SampleSource() {
    if (timer_) timer_delete(*timer_);
  }

  const bool is_inherited;  // then it has to stay open, for the sake of the threads that its own has started
  int error = 0;            // the errno with which it failed

 private:
  std::optional<OpenEvent> event_;
  std::optional<timer_t> timer_;
};

// What the signal handlers of all threads share.
struct Sampling {
  CallTree tree{tree_slots};
  const Unwinder unwinder;
  const SampleEvent event = available_sample_event();
  std::atomic<int> open_spans{0};
  std::atomic<std::uint64_t> background_weight{0};  // inside spans or not
};

struct ThreadState {
  bool is_own;  // false on a thread that the benchmark has started
  volatile std::sig_atomic_t is_timed;
  std::optional<std::uintptr_t> entry;  // once it has been sought
  std::uintptr_t last_event_address;
  std::int64_t last_event_ns;
  std::int64_t user_ns;
  std::int64_t system_ns;
};

constinit thread_local ThreadState this_thread{};
// The benchmark's own threads may be in a handler when the probe ends, and hold it back by this count.
std::atomic<Sampling*> active{nullptr};
std::atomic<int> handlers_at_work{0};

void record(Sampling& sampling, std::uintptr_t interrupted, bool in_kernel, std::uint32_t weight) {
  if (!this_thread.is_own) sampling.background_weight += weight;
  if (this_thread.is_own ? this_thread.is_timed == 0 : sampling.open_spans == 0) return;
  std::array<std::uintptr_t, deepest_stack> frames;
  frames[0] = kernel_mark;
  const std::size_t depth =
      sampling.unwinder.walk(interrupted, std::span(frames).subspan(1), this_thread.entry);
  if (depth != 0) sampling.tree.add(std::span(frames).first(depth + 1).subspan(in_kernel ? 0 : 1), weight);
}

// The kernel was only delivering the event's signal, or returning from it.
bool tick_hit_sampling(std::uintptr_t interrupted) {
  constexpr std::int64_t longest_return_ns = 25'000;
  return interrupted == this_thread.last_event_address &&
         read_clock_ns(CLOCK_MONOTONIC) - this_thread.last_event_ns < longest_return_ns;
}

bool tick_hit_kernel() {
  const std::int64_t user = read_clock_ns(charged_user_clock);
  const std::int64_t system = read_clock_ns(charged_clock) - user;
  const std::int64_t more_system = system - std::exchange(this_thread.system_ns, system);
  return more_system > user - std::exchange(this_thread.user_ns, user);
}

void take_sample(Sampling& sampling, const siginfo_t& signal, std::uintptr_t interrupted) {
  if (signal.si_signo != tick_signal) {
    record(sampling, interrupted, false, 1);
    this_thread.last_event_address = interrupted;
    this_thread.last_event_ns = read_clock_ns(CLOCK_MONOTONIC);
    return;
  }
  const bool in_kernel = tick_hit_kernel();
  if (sampling.event == SampleEvent::none || (in_kernel && !tick_hit_sampling(interrupted)))
    record(sampling, interrupted, in_kernel, 1 + signal.si_overrun);
}

void handle_signal(int number, siginfo_t* signal, void* context) {
  if (number == SIGTRAP && signal->si_code != trap_of_event) {
    std::signal(SIGTRAP, SIG_DFL);
    raise(SIGTRAP);
    return;
  }
  const int kept = errno;
  ++handlers_at_work;
  if (Sampling* sampling = active)
    take_sample(*sampling, *signal, program_counter(*static_cast<ucontext_t*>(context)));
  --handlers_at_work;
  errno = kept;
}

void install_handlers(SampleEvent event) {
  struct sigaction action {};
  action.sa_sigaction = handle_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  const std::array signals{tick_signal, event == SampleEvent::trap ? SIGTRAP : event_signal};
  sigemptyset(&action.sa_mask);
  for (const int signal : signals) sigaddset(&action.sa_mask, signal);
  for (const int signal : signals) sigaction(signal, &action, nullptr);
  pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, nullptr);
}

class Sampler final : public Probe, ThreadProbe {
 public:
  explicit Sampler(long period_ns) : period_ns_(period_ns) {
    install_handlers(sampling_.event);
    active = &sampling_;
    follow_background_threads(sampling_.event);
    current = this;
  }
  ~Sampler() override {
    stop();
    current = nullptr;
  }

  static inline Sampler* current = nullptr;

  ThreadProbes attach_thread() override {
    if (const int error = threads_.emplace_back(syscall(SYS_gettid), period_ns_, sampling_.event).error)
      throw std::system_error(error, std::generic_category(), "cannot start sampling");
    this_thread = {.is_own = true};
    return {this};
  }

  void begin_calls() override {
    follow_background_threads(sampling_.event == SampleEvent::trap ? SampleEvent::none : sampling_.event);
    background_.begin();
    sampling_.background_weight = 0;
  }

  void end_calls() override {
    sampled_background_ += static_cast<double>(sampling_.background_weight);
    background_.end();
    background_use_.add(background_.take());
  }

  std::string finish() override {
    struct sigaction action {};
    sigaction(tick_signal, nullptr, &action);
    if (action.sa_sigaction != handle_signal) {
      throw std::runtime_error("the benchmark took over SIGPROF, which -prof stack and -prof asm need");
    }
    stop();
    // A few periods always go missing, from where each thread began to its first sample.
    constexpr double usual_loss = 0.2;
    const auto period = static_cast<double>(period_ns_);
    const double threads_ns = background_use_.cpu.threads_ns;
    const double missed_ns = threads_ns - sampled_background_ * (period + longest_sample_ns);
    return encode_samples(sampling_.tree,
                          {.threads = missed_ns > usual_loss * threads_ns ? missed_ns / period : 0,
                           .children = background_use_.cpu.children_ns / period});
  }

 private:
  void resume() override {
    if (!this_thread.entry) this_thread.entry = sampling_.unwinder.find_entry();
    ++sampling_.open_spans;
    this_thread.is_timed = 1;
  }

  void pause() override {
    this_thread.is_timed = 0;
    --sampling_.open_spans;
  }

  void follow_background_threads(SampleEvent event) {
    const std::vector<pid_t> threads = background_threads();
    std::erase_if(others_, [&threads](const auto& known) {
      return !known.second.is_inherited && std::ranges::count(threads, known.first) == 0;
    });
    for (const pid_t thread : threads) others_.try_emplace(thread, thread, period_ns_, event);
  }

  static void stop() {
    active = nullptr;
    while (handlers_at_work != 0) sched_yield();
  }

  long period_ns_;
  Sampling sampling_;
  std::deque<SampleSource> threads_;
  std::map<pid_t, SampleSource> others_;
  BackgroundCounter background_{BackgroundCounter::Detail::cpu_time};
  BackgroundUse background_use_;
  double sampled_background_ = 0;
};

// With both stack and asm, the first samples for the two.
class SecondSampler final : public Probe {
  std::string finish() override { return Sampler::current->finish(); }
};

}  // namespace

std::unique_ptr<Probe> make_sampling_probe(const ProfilerChoice& choice) {
  if (Sampler::current != nullptr) return std::make_unique<SecondSampler>();
  return std::make_unique<Sampler>(1'000'000'000 / std::stol(option_of(choice, "frequency")));
}

}  // namespace benchrun::runner
