// A suite's declaration is ordinary code, so loops and templates can add benchmarks. A plain function, or a
// member function of a state, is given as a template argument, so that it is inlined as a lambda is.
//
//     benchrun 22_registration.so
//     => function ~ member
//     => rounds100 > 5 * rounds10
//     => clear<uint64> > 3 * clear<uint8>

#include <benchrun/benchrun.hpp>

#include <string>

#include "support.hpp"

namespace {

struct Hasher {
  std::uint64_t seed = 42;
  std::uint64_t hash() { return seed = digest(seed); }
};

std::uint64_t hash_of(Hasher& hasher) { return hasher.seed = digest(hasher.seed); }

template <class T>
struct Buffer {
  std::vector<T> items;
};

template <class T>
void add_clear(benchrun::Suite& suite, const std::string& type) {
  suite.add("clear<" + type + ">", [](Buffer<T>& buffer) { buffer.items.assign(16'384, T{}); });
}

}  // namespace

BENCHRUN_SUITE(Registration, suite) {
  suite.add<hash_of>("function");
  suite.add<&Hasher::hash>("member");

  // Capture by value: the body runs after this function has returned.
  for (const int rounds : {10, 100}) {
    suite.add("rounds" + std::to_string(rounds), [rounds](Hasher& hasher) {
      for (int round = 0; round < rounds; ++round) hasher.seed = scramble(hasher.seed);
    });
  }

  add_clear<std::uint8_t>(suite, "uint8");
  add_clear<std::uint64_t>(suite, "uint64");
}
