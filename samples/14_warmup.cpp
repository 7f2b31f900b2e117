// Native code has no JIT, but its first call is still special: tables are built on first use, and the
// kernel supplies each page of memory on first touch. Warm up to see the steady cost; leave the warmup out
// if start-up is the question.
//
//     benchrun 14_warmup.so -bm ss -wi 0
//
//     benchrun 14_warmup.so -bm ss -wi 3
//     => lazyTable < 0.1 * lazyTable@1
//     => touchPages < 0.2 * touchPages@1

#include <benchrun/benchrun.hpp>

#include "support.hpp"

namespace {

constexpr std::size_t page_bytes = 4096;
char buffer[256 * page_bytes];

}  // namespace

BENCHRUN_SUITE(Warmup, suite) {
  suite.add("lazyTable", [] {
    static const std::vector<std::uint32_t> table = random_numbers(100'000);
    std::uint32_t index = benchrun::opaque(0U);
    for (int hop = 0; hop < 200; ++hop) index = table[(index + hop) % table.size()];
    return index;
  });

  suite.add("touchPages", [] {
    for (std::size_t offset = 0; offset < sizeof buffer; offset += page_bytes) buffer[offset] = 1;
    return &buffer;
  });
}
