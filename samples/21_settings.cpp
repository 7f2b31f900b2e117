// Settings that a benchmark needs belong beside it, not in a command that somebody must remember.
// A benchmark's setting overrides its suite's, and the command line overrides both.
//
//     benchrun 21_settings.so
//     => forks(inherited) = 2
//     => forks(own) = 3
//
//     benchrun 21_settings.so -f 1
//     => forks(own) = 1

#include <benchrun/benchrun.hpp>

BENCHRUN_SUITE(Settings, suite) {
  suite.forks(2).warmup_iterations(2).iterations(4).time("20ms").time_unit(benchrun::TimeUnit::us);

  const auto work = [] { benchrun::consume_cpu(1000); };
  suite.add("inherited", work);
  suite.add("own", work).forks(3).mode(benchrun::Mode::thrpt).env("TZ", "UTC");
}
