// The error rates of the whole procedure: the scheduler, its looks and the judge, on pairs that are drawn at
// random. BENCHRUN_SIMULATION_SCALE multiplies the number of tables.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <numbers>

#include "../plan/suites.hpp"
#include "fake_launcher.hpp"
#include "measure/comparison_scheduler.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

enum class Noise { normal, heavy_tailed, two_speeds };

constexpr double simulated_pair_ns = 80e6;

class SimulatedPairs final : public PairSource {
 public:
  SimulatedPairs(Noise noise, double true_change, double threshold, stats::Random& random,
                 FakeLauncher& clock)
      : noise_(noise),
        true_change_(true_change),
        random_(random),
        clock_(clock),
        row_{.threshold = threshold} {}

  const RunId& id() const override { return row_.id; }
  PairNeeds needs() const override { return {}; }
  std::optional<double> expected_ns(PairLife) const override {
    return had_pilot_ ? std::optional(simulated_pair_ns) : std::nullopt;
  }
  PairEnd run_pair(const PairOrder& order, SharedCpu&) override {
    clock_.spend(simulated_pair_ns);
    if (!std::exchange(had_pilot_, true)) return {};
    const double base = luck();
    const double candidate = (1 + true_change_) * luck();
    const double log_ratio = std::log(candidate / base);
    const std::array stalls{interruptions(), interruptions()};
    row_.pairs.push_back({base * stalls[0], candidate * stalls[1], log_ratio,
                          log_ratio + std::log(stalls[1] / stalls[0]), order.layout});
    if (order.life == PairLife::long_lived) {
      row_.pairs.back().long_log_ratio = log_ratio + 0.004 * normal();
      row_.pairs.back().long_error = 0.004;
    }
    return {PairEnd::Kind::counted};
  }
  void drop_pairs() override { row_.pairs.clear(); }
  std::vector<Comparison> rows() const override { return {row_}; }
  Doubt doubt() const override { return {}; }
  void add_remarks(Comparison&) const override {}
  Result new_result(bool) const override { return {}; }

 private:
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - random_.fraction()));
    return radius * std::cos(2 * std::numbers::pi * random_.fraction());
  }

  // Of one process.
  double luck() {
    if (noise_ == Noise::normal) return std::exp(0.015 * normal());
    if (noise_ == Noise::two_speeds) return (random_.below(4) == 0 ? 1.06 : 1) * std::exp(0.002 * normal());
    // Student's t with two degrees of freedom, which has no variance.
    const double p = 1e-5 + (1 - 2e-5) * random_.fraction();
    return std::exp(0.006 * (2 * p - 1) / std::sqrt(2 * p * (1 - p)));
  }

  double interruptions() {
    const bool is_long = noise_ == Noise::heavy_tailed && random_.below(20) == 0;
    return 1 + 0.004 * random_.fraction() + (is_long ? 0.05 / (random_.fraction() + 0.01) : 0);
  }

  Noise noise_;
  double true_change_;
  stats::Random& random_;
  FakeLauncher& clock_;
  Comparison row_;
  bool had_pilot_ = false;
};

class Simulation : public testing::TestWithParam<Noise> {
 protected:
  struct Share {
    double of_rows = 0;
    double of_tables = 0;
    double tables = 0;
  };

  // Of the verdicts that `counts`. Tables take turns with the three ways to limit their time.
  Share share_of(bool (*counts)(Verdict), int tables, std::size_t rows, double true_change,
                 double threshold) {
    const char* scale = std::getenv("BENCHRUN_SIMULATION_SCALE");
    tables *= scale != nullptr ? std::stoi(scale) : 1;
    const std::array requests{compare_request({"--seed", "1"}), compare_request({"--budget", "3s"}),
                              compare_request({"--total-budget", std::to_string(3 * rows) + "s"})};
    Host host(requests[0].trials, requests[0].forks, {}, &clock_);
    Events silence;
    Share share{.tables = static_cast<double>(tables)};
    for (int table = 0; table < tables; ++table) {
      ComparisonScheduler scheduler(host, silence, requests[table % 3].comparison, {rows, rows});
      for (std::size_t row = 0; row < rows; ++row)
        scheduler.add(std::make_unique<SimulatedPairs>(GetParam(), true_change, threshold, random_, clock_));
      scheduler.run(false, [] {});
      const auto count = std::ranges::count_if(scheduler.rows(), counts, &Comparison::verdict);
      share.of_rows += static_cast<double>(count) / static_cast<double>(rows) / tables;
      share.of_tables += count > 0 ? 1.0 / tables : 0;
    }
    std::printf("%d tables of %zu: %.2f%% of rows, %.2f%% of tables\n", tables, rows, 100 * share.of_rows,
                100 * share.of_tables);
    return share;
  }

 private:
  FakeLauncher clock_;
  stats::Random random_{1};
};

bool is_same(Verdict verdict) { return verdict == Verdict::same; }

// With next to no threshold, every interval that misses the truth is an alarm.
TEST_P(Simulation, AFalseChangeComesInOneTableOfAHundredAtMost) {
  EXPECT_LE(share_of(is_change, 1200, 1, 0, 1e-6).of_tables, table_alpha);
  const Share large = share_of(is_change, 30, 40, 0, 1e-6);
  EXPECT_LE(large.of_tables, std::max(table_alpha, 1.01 / large.tables));
}

TEST_P(Simulation, AFalseSameComesInOneRowOfAHundredAtMost) {
  EXPECT_LE(share_of(is_same, 120, 10, 0.0201, 0.02).of_rows, row_alpha);
}

TEST_P(Simulation, AndYetItGivesVerdicts) {
  EXPECT_GE(share_of(is_same, 15, 10, 0, 0.02).of_rows, 0.6);
  EXPECT_GE(share_of(is_change, 15, 10, 0.05, 0.02).of_rows, 0.9);
}

std::string name_of_noise(const testing::TestParamInfo<Noise>& noise) {
  return std::array{"normal", "heavy_tailed", "two_speeds"}.at(noise.index);
}

INSTANTIATE_TEST_SUITE_P(Of, Simulation,
                         testing::Values(Noise::normal, Noise::heavy_tailed, Noise::two_speeds),
                         name_of_noise);

}  // namespace
}  // namespace benchrun::runner
