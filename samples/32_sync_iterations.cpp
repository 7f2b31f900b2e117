// Threads never start and stop at the same moment. One that runs while the others are not yet, or no longer,
// running has the machine to itself and looks too fast. So benchrun keeps them all calling, untimed, at both
// edges. On one CPU, 16 threads cannot do more than one does; with -si false they seem to.
//
//     benchrun 32_sync_iterations.so -bm thrpt --pin 0 -t 1,16 -f 2 -wi 1 -i 3 -r 50ms
//     => work[threads=16] ~ work[threads=1]
//     => work[threads=16] warns oversubscribed
//
//     benchrun 32_sync_iterations.so -bm thrpt --pin 0 -t 16 -f 2 -wi 1 -i 3 -r 50ms -si false
//     => work > 1.2 * work[threads=16]@1
//     => work warns oversubscribed

#include <benchrun/benchrun.hpp>

BENCHRUN_SUITE(SyncIterations, suite) {
  suite.add("work", [] { benchrun::consume_cpu(1000); });
}
