// Two sources interrupt each thread. A software perf event samples user code often. A CPU-time timer, which
// fires only on the kernel's tick, samples the time in the kernel, and user code too where perf is denied.
// Both signals arrive only on the way back to user code, so they never cut a sleep or a system call short.
#include <fcntl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <deque>
#include <system_error>
#include <utility>

#include "profilers/perfnorm/events.hpp"
#include "profilers/probes.hpp"
#include "profilers/sampling/samples.hpp"
#include "profilers/sampling/unwinder.hpp"

namespace benchrun::runner {
namespace {

constexpr int tick_signal = SIGPROF;
constexpr int event_signal =
    SIGSTKFLT;  // nothing else sends it, and unlike a real-time signal it never piles up
constexpr std::size_t deepest_stack = 256;
constexpr std::size_t tree_slots = std::size_t{1} << 17;

// Linux's clocks of the calling thread's CPU time as charged tick by tick: all of it, and its user part.
constexpr clockid_t charged_clock = -4;
constexpr clockid_t charged_user_clock = -3;

std::int64_t read_ns(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * std::int64_t{1'000'000'000} + time.tv_nsec;
}

std::uintptr_t program_counter(const ucontext_t& context) {
#if defined(__x86_64__)
  return context.uc_mcontext.gregs[REG_RIP];
#else
  return context.uc_mcontext.pc;
#endif
}

class ThreadSampler;
thread_local ThreadSampler* sampler_of_thread = nullptr;

class ThreadSampler final : public ThreadProbe {
 public:
  ThreadSampler(CallTree& tree, long period_ns)
      : tree_(tree), event_(find_event("task-clock").value(), period_ns) {
    const auto thread = static_cast<pid_t>(syscall(SYS_gettid));
    const f_owner_ex owner{F_OWNER_TID, thread};
    const int event = event_.descriptor();
    has_event_ = event >= 0 && fcntl(event, F_SETOWN_EX, &owner) == 0 &&
                 fcntl(event, F_SETSIG, event_signal) == 0 && fcntl(event, F_SETFL, O_ASYNC) == 0;

    sigevent delivery{};
    delivery.sigev_notify = SIGEV_THREAD_ID;
    delivery.sigev_signo = tick_signal;
    delivery._sigev_un._tid = thread;
    const itimerspec every{{0, period_ns}, {0, period_ns}};
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &delivery, &timer_) != 0 ||
        timer_settime(timer_, 0, &every, nullptr) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot start a CPU-time timer for sampling");
    }
    sampler_of_thread = this;
  }
  ThreadSampler(const ThreadSampler&) = delete;
  ThreadSampler& operator=(const ThreadSampler&) = delete;

  ~ThreadSampler() override {
    sampler_of_thread = nullptr;
    timer_delete(timer_);
  }

  void resume() override {
    if (!std::exchange(entry_sought_, true)) unwinder_.find_entry();
    timed_.store(true, std::memory_order_release);
  }
  void pause() override { timed_.store(false, std::memory_order_release); }

  void on_signal(const siginfo_t& signal, std::uintptr_t interrupted) {
    if (signal.si_signo == event_signal) {
      record(interrupted, false, 1);
      last_event_ = {interrupted, read_ns(CLOCK_MONOTONIC)};
      return;
    }
    const bool in_kernel = tick_hit_kernel();
    if (!has_event_ || (in_kernel && !tick_hit_sampling(interrupted))) {
      record(interrupted, in_kernel, 1 + signal.si_overrun);
    }
  }

 private:
  void record(std::uintptr_t interrupted, bool in_kernel, std::uint32_t weight) {
    if (!timed_.load(std::memory_order_acquire)) return;
    frames_[0] = kernel_mark;
    const std::size_t depth = unwinder_.walk(interrupted, std::span(frames_).subspan(1));
    if (depth != 0) tree_.add(std::span(frames_).first(depth + 1).subspan(in_kernel ? 0 : 1), weight);
  }

  // The kernel was only delivering the event's signal, or returning from it.
  bool tick_hit_sampling(std::uintptr_t interrupted) const {
    constexpr std::int64_t longest_return_ns = 25'000;
    return interrupted == last_event_.first &&
           read_ns(CLOCK_MONOTONIC) - last_event_.second < longest_return_ns;
  }

  bool tick_hit_kernel() {
    const std::int64_t user = read_ns(charged_user_clock);
    const std::int64_t system = read_ns(charged_clock) - user;
    const std::int64_t more_system = system - std::exchange(system_ns_, system);
    return more_system > user - std::exchange(user_ns_, user);
  }

  CallTree& tree_;
  Unwinder unwinder_;
  OpenEvent event_;
  timer_t timer_{};
  bool has_event_ = false;
  bool entry_sought_ = false;
  std::atomic<bool> timed_{false};
  std::pair<std::uintptr_t, std::int64_t> last_event_;  // where and when
  std::int64_t user_ns_ = 0;
  std::int64_t system_ns_ = 0;
  std::array<std::uintptr_t, deepest_stack> frames_{};
};

void handle_signal(int, siginfo_t* signal, void* context) {
  const int kept = errno;
  if (sampler_of_thread != nullptr)
    sampler_of_thread->on_signal(*signal, program_counter(*static_cast<ucontext_t*>(context)));
  errno = kept;
}

void install_handlers() {
  struct sigaction action {};
  action.sa_sigaction = handle_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigemptyset(&action.sa_mask);
  for (const int signal : {tick_signal, event_signal}) sigaddset(&action.sa_mask, signal);
  for (const int signal : {tick_signal, event_signal}) sigaction(signal, &action, nullptr);
  pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, nullptr);
}

class SamplingProbe final : public Probe {
 public:
  // With both stack and asm, the first samples for the two.
  explicit SamplingProbe(long frequency) : period_ns_(1'000'000'000 / frequency) {
    static std::weak_ptr<CallTree> shared;
    tree_ = shared.lock();
    leads_ = tree_ == nullptr;
    if (!leads_) return;
    shared = tree_ = std::make_shared<CallTree>(tree_slots);
    install_handlers();
  }

  ThreadProbe* attach_thread() override {
    return leads_ ? &threads_.emplace_back(*tree_, period_ns_) : nullptr;
  }

  std::string finish() override {
    struct sigaction action {};
    sigaction(tick_signal, nullptr, &action);
    if (action.sa_sigaction != handle_signal) {
      throw std::runtime_error("the benchmark took over SIGPROF, which -prof stack and -prof asm need");
    }
    return encode_samples(*tree_);
  }

 private:
  long period_ns_;
  bool leads_ = false;
  std::shared_ptr<CallTree> tree_;
  std::deque<ThreadSampler> threads_;
};

}  // namespace

std::unique_ptr<Probe> make_sampling_probe(const ProfilerChoice& choice) {
  return std::make_unique<SamplingProbe>(std::stol(option_of(choice, "frequency")));
}

}  // namespace benchrun::runner
