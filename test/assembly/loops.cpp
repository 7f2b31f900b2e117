// Compiled to assembly, which test_barriers.py reads. Each body is a named type, so its loop can be found.
#include <benchrun/benchrun.hpp>

#include <array>
#include <cmath>
#include <cstdint>

struct Data {
  double x = 1.5;
  std::array<int, 64> table{};
  std::array<char, 4 << 20> huge{};
  const std::uint64_t key = 7;

  double member() const { return std::pow(x, x); }
};

double plain(Data& data) { return std::pow(data.x, data.x); }
void nothing() {}

double large(double x) {
  for (int i = 0; i < benchrun::opaque(9); ++i) {
    x = std::sin(x) + std::cos(x * 2) * std::tan(x * 3) + std::exp(x * 4) * std::log(x * 5) +
        std::atan(x * 6);
    x = std::sinh(x) + std::cosh(x * 2) * std::tanh(x * 3) + std::erf(x * 4) * std::cbrt(x * 5) +
        std::pow(x, x);
  }
  return x;
}

#define BODY(Name, ...)                                                 \
  struct Name {                                                         \
    auto operator()([[maybe_unused]] Data& data) const { __VA_ARGS__; } \
  };                                                                    \
  BENCHRUN_SUITE(Name, suite) { suite.add("body", Name{}); }

BODY(Empty, return )
BODY(Discarded, static_cast<void>(std::pow(1.5, 2.5)); static_cast<void>(data.x * data.x))
BODY(Constant, return std::pow(1.5, 2.5))
BODY(Returned, return std::pow(data.x, 2.5))
BODY(Opaque, return std::pow(benchrun::opaque(1.5), 2.5))
BODY(Huge, benchrun::Blackhole::consume(data.huge))
BODY(Entry, benchrun::Blackhole::consume(data.table[17]))
BODY(Stores, std::array<int, 2> fresh{0x1234, 0}; benchrun::Blackhole::consume(fresh))
BODY(Hash, return data.key * 0x5bd1e995U)
BODY(Inlined, return benchrun::always_inline<large>(data.x) + large(data.x + 1))
BODY(Called, benchrun::never_inline<nothing>())

BENCHRUN_SUITE(Functions, suite) {
  suite.add<plain>("plain");
  suite.add<&Data::member>("member");
}
