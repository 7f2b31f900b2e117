#include "exec/figures.hpp"

#include <gtest/gtest.h>

#include "base/error.hpp"

namespace benchrun::runner {
namespace {

std::string figures_in(std::string_view output, const std::vector<Regex>& patterns = {}) {
  std::vector<std::string> texts;
  for (const Figure& figure : read_figures(output, patterns).figures)
    texts.push_back(fmt::format("{}={:g} {}", figure.label, figure.value, figure.unit));
  return fmt::to_string(fmt::join(texts, " | "));
}

TEST(Figures, ALabelANumberAndAUnit) {
  EXPECT_EQ(figures_in("mixing       :      11.300 micros/op;  141.5 MB/s\n"), "mixing=11300 ns/op");
  EXPECT_EQ(figures_in("sort 1024: 3.5ms\r\nfind = 1,250,000 ops/sec"),
            "sort 1024=3.5e+06 ns | find=1.25e+06 ops/s");
  EXPECT_EQ(figures_in("\x1b[32mhash\x1b[0m ... 2 GiB/s\nscan 7 µs per row"),
            "hash=2.14748e+09 B/s | scan=7000 ns/row");
  EXPECT_EQ(figures_in("parse: min 3 ms, mean 4 ms ± 1 ms, max 9 ms, stddev 2 ms"),
            "parse: min=3e+06 ns | parse: mean=4e+06 ns");
}

TEST(Figures, APrefixThatChangesIsNoChange) {
  EXPECT_EQ(figures_in("a: 1500 us\nb: 2000 kB/s\nc: 3 Mops/s\nd: 5 req/ms"),
            figures_in("a: 1.5 ms\nb: 2 MB/s\nc: 3000000 ops/s\nd: 5000 req/s"));
}

TEST(Figures, AFixedTimeIsNotTheFigure) {
  EXPECT_EQ(figures_in("put: 1.00 s, 81 MB/s"), "put=8.1e+07 B/s");
  EXPECT_EQ(figures_in("put: 2000 ops in 1.00 s"), "put=500000 ns/op");
  EXPECT_EQ(figures_in("put (512 iterations): 9 ns/op"), figures_in("put (1024 iterations): 9 ns/op"));
}

TEST(Figures, WorkInAFixedTime) {
  EXPECT_EQ(figures_in("RSA 2048 sign 4000 ops took 1.000 sec"), "RSA 2048 sign=250000 ns/op");
  EXPECT_EQ(figures_in("AES 400 MiB took 1.000 seconds"), "AES=2.5e+06 ns/MiB");
  EXPECT_EQ(figures_in("put: 4000 ops, 1.000 sec\nget (4000 ops): 5 ns"),
            "put=250000 ns/op | get (4000 ops)=5 ns");
}

TEST(Figures, TwoRatesInALineAndUnitsInLabels) {
  EXPECT_EQ(figures_in("lz: 400 MB/s, 1200 MB/s"), "lz=4e+08 B/s | lz=1.2e+09 B/s");
  EXPECT_EQ(figures_in("Requests/sec: 400\nops_per_sec=5\nhash time (ms): 2\ntimeout_ms=3\nlookup: 4 Mops"),
            "Requests/s=400 Requests/s | ops/s=5 ops/s | hash time=2e+06 ns | lookup=4e+06 ops/s");
  EXPECT_EQ(figures_in("score 7", {figure_pattern(R"((?<name>\w+) (?<value>\d+))")}), "score=7 ops/s");
}

TEST(Figures, OtherNumbersAreLeftAlone) {
  for (const char* line : {"Keys: 16 bytes each", "Running for 5 s", "timeout: 30 s", "CPU: 2 * 3.2 GHz",
                           "at 12:30:01 s", "5 seconds", "checksum 0x15s", "took 1,25 ms", "v1.2.3s",
                           "9 steps", "all: 1m 10.0s", "Threads: 4", "offset -3 ms", "1% 3 MB/s\rdone"})
    EXPECT_EQ(figures_in(line), "") << line;
  EXPECT_EQ(figures_in(std::string("a: 1 ms\n") + '\0'), "");
}

TEST(Figures, ATableWithTheUnitInItsHeader) {
  EXPECT_EQ(figures_in("Benchmark ,  Min(us) ,  Avg(us) ,  Max(us)\n\nsign ,  20.1 ,  21.0 ,  30.5\n"),
            "sign Min=20100 ns | sign Avg=21000 ns");
  EXPECT_EQ(
      figures_in("name      size  iterations  time [ms]\n----\nquick sort  8  100  1.5\nDone\nseed a 1 2\n"),
      "quick sort 8=1.5e+06 ns");
  EXPECT_EQ(figures_in("size MB/s\n64 10\n128 20\n"), "64=1e+07 B/s | 128=2e+07 B/s");
}

TEST(Figures, Nanobench) {
  EXPECT_EQ(
      figures_in("Warning, results might be unstable:\n"
                 "|       ns/op |          op/s |    err% |     total | benchmark\n"
                 "|------------:|--------------:|--------:|----------:|:----------\n"
                 "|    1,204.50 |    830,220.01 |    0.1% |      0.01 | `a | b`\n"
                 "|        5.60 |178,571,428.57 |   12.0% |      0.01 | :wavy_dash: `c` (Unstable with ~1.0 "
                 "iters. Increase `minEpochIterations` to e.g. 10)\n"),
      "a|b=1204.5 ns/op | c=5.6 ns/op");
  EXPECT_EQ(
      figures_in("| complexityN | ns/op | err% | sort\n| 10 | 4.50 | 0.1% | `a`\n| 20 | 9.50 | 0.1% | `a`\n"),
      "10 a=4.5 ns/op | 20 a=9.5 ns/op");
}

TEST(Figures, Catch2) {
  EXPECT_EQ(
      figures_in(
          "benchmark name                       samples       iterations    estimated\n"
          "                                     mean          low mean      high mean\n"
          "                                     std dev       low std dev   high std dev\n"
          "-------------------------------------------------------------------------------\n"
          "Fibonacci 20                                   100             2    3.4552 ms \n"
          "                                        17.2 us    17.1 us    17.5 us \n"
          "                                        900 ns     400 ns     1.7 us \n"
          "                                                                              \n"
          "a name that is too long for its                                               \n"
          "column                                         100             1    20 ms \n"
          "                                        200 us     199 us     201 us \n"
          "                                        3 us       2 us       4 us \n"
          "\n===============================================================================\nlast: 1 ms\n"),
      "Fibonacci 20=17200 ns/op | a name that is too long for its column=200000 ns/op | last=1e+06 ns");
}

TEST(Figures, TheStepIsThatOfTheLastDigit) {
  const std::vector<Figure> figures = read_figures("a: 3 ms\nb: 1,200.25 ns\nc: 1.5e3 ns").figures;
  ASSERT_EQ(figures.size(), 3);
  EXPECT_DOUBLE_EQ(figures[0].step, 1e6);
  EXPECT_DOUBLE_EQ(figures[1].step, 0.01);
  EXPECT_DOUBLE_EQ(figures[2].step, 100);
}

TEST(Figures, APatternServesTheRest) {
  const std::vector patterns{figure_pattern(R"(^(?<value>\d+) (?<unit>\S+) for (?<name>\w+))")};
  EXPECT_EQ(figures_in("12 ticks for parse\nscan: 2 ns\n4 kB/s for copy", patterns),
            "parse=12 ticks | scan=2 ns | copy=4000 B/s");
  EXPECT_THROW(figure_pattern("(?<name>.*)"), InputError);
  EXPECT_THROW(figure_pattern("(?<value>"), InputError);
}

}  // namespace
}  // namespace benchrun::runner
