// A thread that spins until its partner moves would spin for ever once the partner has stopped. Control
// tells it when the iteration is over. Ping and pong take turns, so they score alike.
//
//     benchrun 29_control.so
//     => rally:ping ~ rally:pong

#include <benchrun/benchrun.hpp>

#include <atomic>

namespace {

struct Ball {
  static constexpr auto scope = benchrun::Scope::group;
  std::atomic<int> side{0};
};

template <int Side>
void hit(Ball& ball, benchrun::Control control) {
  while (ball.side != Side) {
    if (control.stopping()) return;
  }
  ball.side = 1 - Side;
}

}  // namespace

BENCHRUN_SUITE(Control, suite) { suite.group("rally").add<hit<0>>("ping", 1).add<hit<1>>("pong", 1); }
