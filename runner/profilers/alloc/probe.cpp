#include "profilers/counting/counting.hpp"
#include "profilers/sampling/unwinder.hpp"

namespace benchrun::runner {
namespace {

using alloc::Ledger;
using alloc::ThreadLedger;

Ledger& live_ledger() {
  auto* ledger = static_cast<Ledger*>(dlsym(RTLD_DEFAULT, alloc::ledger_symbol));
  if (ledger == nullptr) {
    throw std::runtime_error("-prof alloc cannot count: its library is not in LD_PRELOAD");
  }
  if (const char* file = ledger->find_bypass()) {
    throw std::runtime_error(std::string("-prof alloc cannot count: ") + file +
                             " has its own malloc or operator new, which bypasses the process's allocator; "
                             "load that allocator as a shared library, with --preload");
  }
  return *ledger;
}

// The stacks that allocate, weighed by their bytes or their number.
std::optional<CallTree> allocation_sites;

template <bool WeighsBytes>
void note_allocation_site(std::size_t size) {
  std::array<std::uintptr_t, 32> frames;
  std::size_t depth = 0;
  for_each_frame([&](std::uintptr_t address) {
    frames[depth++] = address - 1;
    return depth < frames.size();
  });
  if (depth > 0)
    allocation_sites->add(std::span(frames).first(depth),
                          WeighsBytes ? std::min<std::size_t>(size, 1 << 26) : 1);
}

class AllocProbe final : public Probe, ThreadProbe {
 public:
  // The option `ledger` is the gate's own. It asks for all that is live, and its value for the sites.
  explicit AllocProbe(const ProfilerChoice& choice) {
    ledger_.tracks_peak = option_of(choice, "peak") == "true";
    ledger_.tracks_all = choice.options.back().first == "ledger";
    if (!ledger_.tracks_all || choice.options.back().second.empty()) return;
    allocation_sites.emplace(1 << 15);
    ledger_.on_allocation =
        choice.options.back().second == "bytes" ? note_allocation_site<true> : note_allocation_site<false>;
  }

  ThreadProbes attach_thread() override {
    threads_.emplace_back(ledger_.this_thread())->state = ThreadLedger::State::untimed;
    return {this};
  }

  void begin_calls() override { background_.begin(); }
  void end_calls() override { background_.end(); }

  std::string finish() override {
    if (std::exchange(ledger_.on_allocation, nullptr) != nullptr) return encode_samples(*allocation_sites);
    return background_.take().cpu.children_ns > 0 ? "The allocations of its child processes are not counted"
                                                  : "";
  }

  void end_window(std::vector<ProbeValue>& values) override {
    if (ledger_.tracks_all)
      values.push_back({"alloc.live", "B", ProbeKind::max, static_cast<double>(ledger_.all_live)});
    auto count = static_cast<double>(ledger_.helper_count.exchange(0));
    auto bytes = static_cast<double>(ledger_.helper_bytes.exchange(0));
    for (ThreadLedger* thread : threads_) {
      count += static_cast<double>(std::exchange(thread->count, 0));
      bytes += static_cast<double>(std::exchange(thread->bytes, 0));
    }
    values.push_back({"alloc.count.norm", "#/op", ProbeKind::per_operation, count});
    values.push_back({"alloc.rate.norm", "B/op", ProbeKind::per_operation, bytes});
    values.push_back({"alloc.rate", "MiB/s", ProbeKind::per_second, bytes / (1 << 20)});
    if (ledger_.tracks_peak) {
      values.push_back(
          {"alloc.peak.live", "B", ProbeKind::max, static_cast<double>(ledger_.peak.exchange(0))});
    }
  }

 private:
  void resume() override {
    ThreadLedger& own = *ledger_.this_thread();
    own.held = 0;
    own.state = ThreadLedger::State::timed;
    ++ledger_.open_spans;
  }

  // What a span leaves allocated may be freed by a fixture, unseen, so it stops counting as live.
  void pause() override {
    ThreadLedger& own = *ledger_.this_thread();
    own.state = ThreadLedger::State::untimed;
    if (--ledger_.open_spans == 0) {
      ledger_.live.store(0, std::memory_order_relaxed);
    } else if (own.held > 0) {
      ledger_.change_live(-own.held);
    }
  }

  Ledger& ledger_ = live_ledger();
  std::vector<ThreadLedger*> threads_;
  BackgroundCounter background_{BackgroundCounter::Detail::cpu_time};
};

}  // namespace

std::unique_ptr<Probe> make_alloc_probe(const ProfilerChoice& choice) {
  return std::make_unique<AllocProbe>(choice);
}

}  // namespace benchrun::runner
