#pragma once

#include <gtest/gtest.h>

#include "../plan/suites.hpp"
#include "analysis/exit_status.hpp"
#include "fake_launcher.hpp"
#include "measure/comparison_scheduler.hpp"

namespace benchrun::runner {

inline bool is_new(const ForkRequest& fork) { return fork.plugin_path.starts_with("new"); }

// The layout that a fork runs in; -1 as linked.
inline int layout_of(const ForkRequest& fork) {
  const std::size_t mark = fork.plugin_path.find('#');
  return mark == std::string::npos ? -1 : std::stoi(fork.plugin_path.substr(mark + 1));
}

struct FakeLayouts final : Layouts {
  std::string cause;
  std::string fixed_code;
  bool moved = true;
  bool shifted_data = false;

  std::string obstacle(const Match&) override { return cause; }
  std::array<std::string, 2> files(const Match&, std::size_t layout) override {
    return {"base#" + std::to_string(layout), "new#" + std::to_string(layout)};
  }
  LibraryFacts original_of(const Match&, const LibraryFacts& file) override { return file; }
  bool has_moved(const Match&) override { return moved; }
  bool has_shifted_data(const Match&) override { return shifted_data; }
  std::string left_in_place(const Match&) override { return fixed_code; }
};

// Compares two builds of the same benchmarks, whose forks do what `launcher.behaviour` says.
class Comparing : public testing::Test {
 protected:
  ComparisonDocument compare(std::vector<std::string> words,
                             const std::vector<BenchmarkInfo>& benchmarks = {{"a"}}) {
    if (std::count(words.begin(), words.end(), "--seed") == 0) words.insert(words.end(), {"--seed", "1"});
    const CompareRequest request = compare_request(words);
    const ComparisonPlan plan =
        plan_comparison(suite_of(benchmarks, "base.so"), suite_of(benchmarks, "new.so"), request, 1);
    Host host(request.trials, request.forks, {}, &launcher);
    Log log({.log_file = log_file});
    ComparisonDocument document{.criteria = request.checks.criteria()};
    ComparisonScheduler scheduler(host, log, layouts, plan, request.comparison, document,
                                  std::vector(jobs, host.cpus.front()));
    const double start_ns = launcher.now_ns();
    finished = scheduler.run(after_pair);
    seconds = (launcher.now_ns() - start_ns) / 1e9;
    document.comparisons = scheduler.rows();
    return document;
  }

  Comparison row(const std::vector<std::string>& words = {}) { return compare(words).comparisons.at(0); }

  // The luck of one process.
  double noisy(double ns, double spread) { return ns * (1 + spread * (2 * random.fraction() - 1)); }

  std::size_t jobs = 1;
  std::string log_file = "/dev/null";
  std::function<void()> after_pair = [] {};
  FakeLauncher launcher;
  FakeLayouts layouts;
  stats::Random random{1};
  bool finished = false;
  double seconds = 0;
};

}  // namespace benchrun::runner
