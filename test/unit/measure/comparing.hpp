#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include "../plan/suites.hpp"
#include "analysis/checks.hpp"
#include "fake_launcher.hpp"
#include "measure/comparison_scheduler.hpp"
#include "measure/fork_pairs.hpp"

namespace benchrun::runner {

inline bool is_new(const ForkRequest& fork) { return fork.plugin_path.starts_with("new"); }

// The layout that a fork runs in; -1 as linked, or in a copy.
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
  LayoutPaths files(const Match&, Placing placing, std::size_t layout) override {
    const std::string end = (placing == Placing::moved ? "#" : " copy ") + std::to_string(layout);
    return {{"base" + end, "new" + end}, placing == Placing::moved};
  }
  LibraryFacts original_of(const Match&, const LibraryFacts& file) override { return file; }
  UnsampledLuck luck(const Match&, Placing) override { return {moved, shifted_data, fixed_code}; }
};

struct Estimates final : Events {
  std::vector<Progress> all;

  void progress(const Progress& progress, const RunId&) override { all.push_back(progress); }
};

inline std::size_t long_pairs_of(const Comparison& row) {
  return std::ranges::count_if(row.pairs,
                               [](const PairReading& pair) { return !std::isnan(pair.long_log_ratio); });
}

inline bool says(const Comparison& row, const char* words) {
  return row.note.find(words) != std::string::npos;
}

// Compares two builds of the same benchmarks, whose forks do what `launcher.behaviour` says.
class Comparing : public testing::Test {
 protected:
  ComparisonDocument compare(std::vector<std::string> words,
                             const std::vector<BenchmarkInfo>& benchmarks = {{"a"}}) {
    if (std::count(words.begin(), words.end(), "--seed") == 0) words.insert(words.end(), {"--seed", "1"});
    const CompareRequest request = compare_request(words);
    const ComparisonPlan plan = plan_comparison(suite_of(benchmarks, "base.so", listing_ns),
                                                suite_of(benchmarks, "new.so", listing_ns), request, 1);
    Host host(request.trials, request.forks, {}, &launcher);
    ComparisonDocument document{.criteria = request.checks.criteria()};
    ComparisonScheduler scheduler(
        host, events, request.comparison,
        {plan.matches.size(), plan.table_rows, 0, std::vector(jobs, host.cpus.front())});
    PairTools tools{host, events, layouts, scheduler.cpu(), scheduler.rules().share_ns};
    SharedOriginals originals(host, events, layouts);
    for (const Match& match : plan.matches) {
      scheduler.add(std::make_unique<ForkPairs>(match, tools, originals, request.comparison,
                                                std::array{&document.base_side, &document.new_side}));
    }
    const double start_ns = launcher.now_ns();
    finished = scheduler.run(document.criteria.fail_on_error, [] {});
    seconds = (launcher.now_ns() - start_ns) / 1e9;
    scheduler.add_rows_to(document);
    return document;
  }

  Comparison row(const std::vector<std::string>& words = {}) { return compare(words).comparisons.at(0); }

  // The luck of one process.
  double noisy(double ns, double spread) { return ns * (1 + spread * (2 * random.fraction() - 1)); }

  std::size_t jobs = 1;
  double listing_ns = 0;
  Estimates events;
  FakeLauncher launcher;
  FakeLayouts layouts;
  stats::Random random{1};
  bool finished = false;
  double seconds = 0;
};

}  // namespace benchrun::runner
