// Production runs the rare paths too, and they leave marks. This library reuses one scratch table. A single
// large request makes it grow for good, and from then on every small request pays for clearing it.
// A fixture can run such paths with benchrun::mixed_warmup:
//
//     benchrun 18_mixed_warmup.so
//     => smallAfterMix > 3 * small
//     => small may warn position-independent
//
// Or declare them on the suite, and -wm MIXED runs them among its benchmarks, in shuffled passes:
//
//     benchrun 18_mixed_warmup.so MixedWarmup.small -wm MIXED
//     => small > 3 * small@1

#include <benchrun/benchrun.hpp>

#include <unordered_set>

namespace {

std::size_t count_distinct(int request_size) {
  static thread_local std::unordered_set<int> seen;
  seen.clear();
  for (int i = 0; i < request_size; ++i) seen.insert(i / 2);
  return seen.size();
}

std::size_t small_request() { return count_distinct(benchrun::opaque(4)); }
std::size_t large_request() { return count_distinct(benchrun::opaque(20'000)); }

struct Mix {
  void setup() { benchrun::mixed_warmup(10, small_request, large_request); }
};

}  // namespace

BENCHRUN_SUITE(MixedWarmup, suite) {
  suite.add<small_request>("small");
  suite.add("smallAfterMix", [](Mix&) { return small_request(); });
  suite.warmup_path("large", [] { return large_request(); });
}
