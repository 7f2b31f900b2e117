// Fixtures are optional members of a state, and are never timed. setup and teardown run once per fork;
// setup_iteration and teardown_iteration run around every iteration. Build inputs there, not in the body.
//
//     benchrun 05_fixtures.so
//     => setupInBody > 100 * setupInFixture
//
// Check results there too: fast and wrong is worth nothing. benchrun::fail, unlike assert, survives NDEBUG.
//
//     benchrun 05_fixtures.so Fixtures.setupInFixture -p bug=true
//     => setupInFixture fails

#include <benchrun/benchrun.hpp>

#include "support.hpp"

namespace {

struct Bank {
  std::vector<std::uint32_t> accounts;
  std::uint64_t money = 0;
  std::uint64_t transfers = 0;
  bool bug = false;

  void setup(const benchrun::Params& params) { bug = params.get<bool>("bug"); }

  void setup_iteration() {
    accounts.assign(65'536, 1'000'000);
    money = sum(accounts);
  }

  void teardown_iteration() const {
    if (sum(accounts) != money) benchrun::fail("transfers changed the amount of money");
  }

  void teardown() const {
    if (transfers == 0) benchrun::fail("nothing was transferred");
  }

  void transfer() {
    const std::uint64_t random = scramble(++transfers);
    accounts[random % 1024] -= 1;
    accounts[(random >> 32) % 1024] += bug ? 2 : 1;
  }
};

}  // namespace

BENCHRUN_SUITE(Fixtures, suite) {
  suite.param("bug", {false});

  suite.add("setupInBody", [](Bank& bank) {
    bank.setup_iteration();
    bank.transfer();
  });
  suite.add("setupInFixture", [](Bank& bank) { bank.transfer(); });
}
