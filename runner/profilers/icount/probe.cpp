// Callgrind counts on every thread, unless a thread switches that off for itself. The benchmark threads do
// so outside their spans. Threads that the benchmark starts cannot be made to, so where there may be any,
// the counts are zeroed when the first span opens, and written out when the last one closes.
#include "profilers/counting/counting.hpp"
#include "profilers/icount/labels.hpp"

namespace benchrun::runner {
namespace {

enum class ClientRequest : std::uintptr_t {
  is_running = 0x1001,
  zero = ('C' << 24 | 'T' << 16) + 1,
  toggle,
  dump,
  instrument
};

// Valgrind knows this sequence, which does nothing on a processor. Its own header would be one more thing
// that building needs.
[[gnu::noinline]] std::uintptr_t ask_valgrind(ClientRequest request, const char* text = nullptr) {
  const std::array<std::uintptr_t, 6> words{static_cast<std::uintptr_t>(request),
                                            reinterpret_cast<std::uintptr_t>(text)};
#if defined(__x86_64__)
  std::uintptr_t answer = 0;
  asm volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi; xchgq %%rbx, %%rbx"
               : "+d"(answer)
               : "a"(words.data())
               : "cc", "memory");
#else
  register std::uintptr_t answer asm("x3") = 0;
  register const void* address asm("x4") = words.data();
  asm volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61; orr x10, x10, x10"
               : "+r"(answer)
               : "r"(address)
               : "cc", "memory");
#endif
  return answer;
}

class IcountProbe final : public Probe, ThreadProbe {
 public:
  IcountProbe() {
    if (ask_valgrind(ClientRequest::is_running) == 0)
      throw std::runtime_error("it does not run under Valgrind");
  }

  void learn_empty_body(const std::function<void(std::uint64_t)>& call) override { call_empty_body_ = call; }

  ThreadProbes attach_thread() override { return {this}; }

  // Not earlier, since the start of instrumentation switches every thread on.
  void ready_thread() override {
    thread_local bool is_switched_off = false;
    if (!std::exchange(is_switched_off, true)) ask_valgrind(ClientRequest::toggle);
  }

  // Instrumented code is several times slower, so setup and warmup go without.
  void begin_window() override {
    if (instrumented_) return;
    instrumented_ = true;
    ask_valgrind(ClientRequest::instrument);
    ready_thread();
    count_apart(icount::empty_span_part, [] {
      timespec now{};
      for (int end = 0; end < 2; ++end) clock_gettime(CLOCK_MONOTONIC, &now);
    });
    count_apart(icount::empty_body_part, [this] { call_empty_body_(icount::empty_body_calls); });
  }

  void begin_calls() override { ask_valgrind(ClientRequest::dump, icount::untimed_part); }

  void end_calls() override {
    ask_valgrind(ClientRequest::dump, has_unwritten_ ? icount::timed_part : icount::untimed_part);
  }

  void end_window(std::vector<ProbeValue>& values) override {
    has_unwritten_ = false;
    values.push_back({.label = icount::process_value, .amount = static_cast<double>(getpid())});
    values.push_back({.label = icount::threads_value, .amount = may_have_threads() ? 1.0 : 0.0});
  }

 private:
  void resume() override {
    {
      const std::scoped_lock lock(mutex_);
      if (open_spans_++ == 0 && !has_unwritten_ && may_have_threads()) ask_valgrind(ClientRequest::zero);
    }
    ask_valgrind(ClientRequest::toggle);
  }

  void pause() override {
    ask_valgrind(ClientRequest::toggle);
    const std::scoped_lock lock(mutex_);
    has_unwritten_ = --open_spans_ > 0 || !may_have_threads();
    if (!has_unwritten_) ask_valgrind(ClientRequest::dump, icount::timed_part);
  }

  bool needs_fixed_batches() const override { return true; }

  template <class Work>
  static void count_apart(const char* label, Work work) {
    ask_valgrind(ClientRequest::zero);
    ask_valgrind(ClientRequest::toggle);
    work();
    ask_valgrind(ClientRequest::toggle);
    ask_valgrind(ClientRequest::dump, label);
  }

  std::function<void(std::uint64_t)> call_empty_body_;
  std::mutex mutex_;
  int open_spans_ = 0;
  bool has_unwritten_ = false;
  bool instrumented_ = false;
};

}  // namespace

std::unique_ptr<Probe> make_icount_probe() { return std::make_unique<IcountProbe>(); }

}  // namespace benchrun::runner
