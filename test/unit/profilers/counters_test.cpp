#include <gtest/gtest.h>
#include <linux/perf_event.h>

#include <cmath>

#include "profilers/perfnorm/events.hpp"

namespace benchrun::runner {
namespace {

EventMetrics metrics_of(const char* event, Count count, double reading_cost = 0) {
  return event_metrics({find_event(event).value()}, {{{count, reading_cost}}});
}

TEST(Counters, AMultiplexedValueIsScaledAndSaysSo) {
  const EventMetrics metrics = metrics_of("cycles", {1000, 300, 100});
  EXPECT_EQ(metrics.values.at(0).amount, 3000);
  EXPECT_TRUE(metrics.notes.at(0).starts_with("cycles is scaled"));
  EXPECT_TRUE(metrics_of("cycles", {1000, 300, 300}).notes.empty());
}

TEST(Counters, OneThatNeverRanIsUnavailable) {
  const EventMetrics metrics = metrics_of("instructions", {0, 300, 0});
  EXPECT_TRUE(std::isnan(metrics.values.at(0).amount));
  EXPECT_TRUE(metrics.notes.at(0).starts_with("instructions is unavailable"));
}

TEST(Counters, OneThatCannotBeOpenedHasAReason) {
  EXPECT_NE(OpenEvent({"none", PERF_TYPE_SOFTWARE, 9999}).failure(), "");
}

TEST(Counters, EachThreadIsScaledByItself) {
  const EventMetrics metrics =
      event_metrics({find_event("cycles").value(), find_event("instructions").value()},
                    {{{{100, 4, 1}}, {{900, 4, 4}}}, {{{100, 4, 4}}, {{50, 4, 2}}}});
  ASSERT_EQ(metrics.values.size(), 4U);
  EXPECT_EQ(metrics.values[0].amount, 500);
  EXPECT_EQ(metrics.values[2].label, "IPC");
  EXPECT_EQ(metrics.values[2].amount, 2);
  EXPECT_EQ(metrics.values[3].amount, 0.5);
}

TEST(Counters, ReadingIsSubtractedUnlessOnlyNoiseWouldRemain) {
  EXPECT_EQ(metrics_of("cycles", {1000, 1, 1}, 100).values.at(0).amount, 900);
  EXPECT_TRUE(std::isnan(metrics_of("cycles", {1000, 1, 1}, 900).values.at(0).amount));
  EXPECT_EQ(metrics_of("instructions", {1000, 1, 1}, 900).values.at(0).amount, 100);
}

TEST(Counters, NamesFollowPerf) {
  EXPECT_EQ(find_event("llc-store-misses").value().config, 0x10102U);
  EXPECT_EQ(find_event("r01C2").value().config, 0x1c2U);
  EXPECT_FALSE(find_event("r"));
  EXPECT_FALSE(find_event("r12x"));
}

// Every reading costs 10 on a meter that all counters share.
class Costly final : public SpanCounter {
 public:
  explicit Costly(std::uint64_t& meter) : SpanCounter(1), meter_(meter) {}

 private:
  void read(std::span<Count> counts) override {
    meter_ += 10;
    counts[0] = {meter_, meter_, meter_};
  }
  std::uint64_t& meter_;
};

TEST(Counters, AnOuterProfilerDoesNotCountAnInnerOne) {
  std::uint64_t meter = 0;
  Costly outer(meter);
  Costly inner(meter);
  SpanCounter::calibrate_thread();
  for (int span = 0; span < 3; ++span) {
    outer.resume();
    inner.resume();
    meter += 500;
    inner.pause();
    outer.pause();
    meter += 7777;
  }
  for (Costly* counter : {&outer, &inner}) {
    const SpanCounter::Total total = counter->take().at(0);
    EXPECT_EQ(scaled(total.count) - total.reading_cost, 1500);
  }
}

}  // namespace
}  // namespace benchrun::runner
