#include "formats/table/parts.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace benchrun::runner {
namespace {

std::string shown(double value, const char* unit, bool keep = false) {
  return quantity_text(value, unit_to_suit(value, unit, keep));
}

TEST(Quantities, GetAUnitThatSuitsThem) {
  EXPECT_EQ(shown(47519484.54, "ns/op"), "47.5 ms");
  EXPECT_EQ(shown(999.6, "ns/op"), "1.00 µs");
  EXPECT_EQ(shown(9.996, "ns/op"), "10.0 ns");
  EXPECT_EQ(shown(0.312, "ns/op"), "0.312 ns");
  EXPECT_EQ(shown(0.00123, "ns/op"), "1.23 ps");
  EXPECT_EQ(shown(0, "ns/op"), "0 ns");
  EXPECT_EQ(shown(4.2e12, "ns/op"), "4200 s");
  EXPECT_EQ(shown(9.78e11, "items/s"), "978 G items/s");
  EXPECT_EQ(shown(2.5e10, "B/s"), "25.0 GB/s");
  EXPECT_EQ(shown(2100, "ops/ms"), "2.10 M ops/s");
  EXPECT_EQ(shown(3, "#"), "3");
  EXPECT_EQ(shown(-12345, "#"), "-12.3 k");
  EXPECT_EQ(shown(12345.6, "MB/sec"), "12346 MB/sec");
  EXPECT_EQ(shown(HUGE_VAL, "ns/op"), "+INF ns/op");
}

TEST(Quantities, KeepAChosenTimeUnit) {
  EXPECT_EQ(shown(47519484.54, "ns/op", true), "47519485 ns/op");
  EXPECT_EQ(shown(0.0000312, "ms/op", true), "0.0000312 ms/op");
  EXPECT_EQ(shown(2100, "ops/ms", true), "2100 ops/ms");
}

TEST(Factors, SayWhichWay) {
  EXPECT_EQ(factor_text(7.41), "7.4× slower");
  EXPECT_EQ(factor_text(1 / 1.084), "1.08× faster");
  EXPECT_EQ(factor_text(250, false), "250× worse");
  EXPECT_EQ(factor_interval_text(0.25, {0.2, 0.5}), "[2.0×, 5.0×]");
  EXPECT_EQ(factor_interval_text(3, {0.8, 9}), "[1.25× faster, 9.0× slower]");
}

}  // namespace
}  // namespace benchrun::runner
