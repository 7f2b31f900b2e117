// Every result needs a use. With two results and one return, half of the work vanishes, and no warning can
// tell. Give each result to a Blackhole. It has no state, so callbacks and fixtures can use it too.
//
//     benchrun 08_blackholes.so
//     => twoWithOneLost ~ one
//     => twoConsumed > 1.4 * twoWithOneLost
//     => callbackConsumes > 4 * callbackIgnores
//     => callbackIgnores warns at-baseline

#include <benchrun/benchrun.hpp>

#include "support.hpp"

namespace {

struct Inputs {
  std::uint64_t x = 42;
  std::uint64_t y = 43;
};

template <class Callback>
void digest_then(std::uint64_t x, Callback callback) {
  callback(digest(x));
}

}  // namespace

BENCHRUN_SUITE(Blackholes, suite) {
  suite.add("one", [](Inputs& inputs) { return digest(inputs.x); });

  suite.add("twoWithOneLost", [](Inputs& inputs) {
    digest(inputs.x);
    return digest(inputs.y);
  });
  suite.add("twoConsumed", [](Inputs& inputs, benchrun::Blackhole blackhole) {
    blackhole.consume(digest(inputs.x));
    blackhole.consume(digest(inputs.y));
  });

  suite.add("callbackIgnores", [](Inputs& inputs) { digest_then(inputs.x, [](std::uint64_t) {}); });
  suite.add("callbackConsumes", [](Inputs& inputs) {
    digest_then(inputs.x, [](std::uint64_t result) { benchrun::Blackhole::consume(result); });
  });
}
