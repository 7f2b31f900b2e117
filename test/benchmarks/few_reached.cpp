// 1,000 short benchmarks. With -DNEW=1, the function that every hundredth runs does a tenth more work.
#include <benchrun/benchrun.hpp>

#include <string>

#ifndef NEW
#define NEW 0
#endif

namespace {

[[gnu::noinline]] void usual(int tens) { benchrun::consume_cpu(tens * 10); }
[[gnu::noinline]] void edited(int tens) { benchrun::consume_cpu(tens * (10 + NEW) + 1); }

}  // namespace

BENCHRUN_SUITE(Large, suite) {
  for (int i = 0; i < 1000; ++i) {
    const int tens = 20 + i % 37 * 5;
    if (i % 100 == 50) {
      suite.add("number" + std::to_string(i), [tens] { edited(tens); });
    } else {
      suite.add("number" + std::to_string(i), [tens] { usual(tens); });
    }
  }
}
