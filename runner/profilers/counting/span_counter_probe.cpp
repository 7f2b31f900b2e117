#include "profilers/counting/span_counter.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace benchrun::runner {
namespace {

// From the outermost to the innermost.
thread_local std::vector<SpanCounter*> counters_of_thread;

void run_empty_span() {
  for (SpanCounter* counter : counters_of_thread) counter->resume();
  for (int end = 0; end < 2; ++end) static_cast<void>(std::chrono::steady_clock::now());
  std::for_each(counters_of_thread.rbegin(), counters_of_thread.rend(), [](auto* inner) { inner->pause(); });
}

double median(std::vector<double>& values) {
  std::sort(values.begin(), values.end());
  return values.empty() ? not_a_number : values[values.size() / 2];
}

}  // namespace

double scaled(const Count& count) {
  if (count.running == 0) return not_a_number;
  return static_cast<double>(count.value) *
         (static_cast<double>(count.enabled) / static_cast<double>(count.running));
}

double net_of_reading(double total, double cost, bool cost_is_exact) {
  const double net = total - cost;
  if (net < cost && !cost_is_exact) return not_a_number;
  return net < 0 ? 0 : net;
}

SpanCounter::SpanCounter(std::size_t counters)
    : start_(counters), end_(counters), sums_(counters), empty_span_(counters) {
  counters_of_thread.push_back(this);
}

SpanCounter::~SpanCounter() { std::erase(counters_of_thread, this); }

void SpanCounter::pause() {
  read(end_);
  ++spans_;
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    sums_[i].value += end_[i].value - start_[i].value;
    sums_[i].enabled += end_[i].enabled - start_[i].enabled;
    sums_[i].running += end_[i].running - start_[i].running;
  }
}

std::vector<SpanCounter::Total> SpanCounter::take() {
  std::vector<Total> totals(sums_.size());
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    totals[i] = {std::exchange(sums_[i], {}), static_cast<double>(spans_) * empty_span_[i]};
  }
  spans_ = 0;
  return totals;
}

void SpanCounter::calibrate_thread() {
  constexpr std::size_t wanted = 51;
  constexpr int most_tries = 10'000;  // long enough for multiplexed counters to get their turn
  std::vector<std::vector<std::vector<double>>> seen;
  seen.reserve(counters_of_thread.size());
  for (const SpanCounter* counter : counters_of_thread) seen.emplace_back(counter->sums_.size());

  bool enough = false;
  for (int tries = 0; tries < most_tries && !enough; ++tries) {
    run_empty_span();
    enough = true;
    for (std::size_t owner = 0; owner < seen.size(); ++owner) {
      const std::vector<Total> totals = counters_of_thread[owner]->take();
      for (std::size_t i = 0; i < totals.size(); ++i) {
        if (totals[i].count.running != 0) seen[owner][i].push_back(scaled(totals[i].count));
        enough = enough && seen[owner][i].size() >= wanted;
      }
    }
  }
  for (std::size_t owner = 0; owner < seen.size(); ++owner) {
    std::transform(seen[owner].begin(), seen[owner].end(), counters_of_thread[owner]->empty_span_.begin(),
                   median);
  }
}

}  // namespace benchrun::runner
