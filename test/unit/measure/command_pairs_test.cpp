#include "measure/command_comparison.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>

#include "measure/command_executor.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

// Changes a run that computes for 10 ms.
using Alteration = std::function<void(CommandSample&, int run)>;

// Other work takes up to 5 ms from every second run.
Comparison judged(const Alteration& change) {
  const PlannedCommand command;
  CommandRecord sides[2] = {{.command = &command}, {.command = &command}};
  stats::Random random(1);
  for (int run = 0; run < 50; ++run) {
    for (CommandRecord& side : sides) {
      CommandSample sample{.wall_ns = 10.02e6, .usage = {.user_ns = 10'000'000, .waits = 1}};
      if (&side != sides) change(sample, run);
      if (random.below(2) == 0) sample.wall_ns += 5e6 * random.fraction();
      side.samples.push_back(sample);
    }
  }
  Comparison row =
      row_of_runs(result_of(sides[0], {}), result_of(sides[1], {}), "", 0.02).value_or(Comparison());
  leave_out_other_work(row, sides[0], sides[1]);
  record_judgement(row, judge(row, Looks(1, std::nullopt).last()));
  return row;
}

TEST(CommandVerdict, OtherWorkHidesNoSmallChange) {
  const Comparison row = judged([](CommandSample& sample, int) {
    sample.wall_ns += 3e5;
    sample.usage.user_ns += 300'000;
  });
  EXPECT_EQ(row.verdict, Verdict::slower);
  EXPECT_NEAR(row.change, 0.03, 0.001);
  EXPECT_EQ(judged([](CommandSample&, int) {}).verdict, Verdict::same);
}

TEST(CommandVerdict, WaitingIsNotTakenForOtherWork) {
  for (const std::int64_t waits : {1, 2}) {
    const auto sleep = [waits](CommandSample& sample, int) {
      sample.wall_ns += 4e6;
      sample.usage.waits = waits;
    };
    EXPECT_EQ(judged(sleep).verdict, Verdict::slower);
  }
  const auto sleep_sometimes = [](CommandSample& sample, int run) {
    if (run % 10 != 0) return;
    sample.wall_ns += 30e6;
    ++sample.usage.waits;
  };
  EXPECT_NE(judged(sleep_sometimes).verdict, Verdict::same);
}

TEST(CommandVerdict, ASecondThreadIsAGainThoughItCostsCpuTime) {
  const auto share = [](CommandSample& sample, int) {
    sample.wall_ns = 6e6;
    sample.usage.user_ns = 11'000'000;
  };
  EXPECT_EQ(judged(share).verdict, Verdict::faster);
}

}  // namespace
}  // namespace benchrun::runner
