/* Preloaded into a fork. Each thread's clock stands still until a benchmark moves it, or by
 * FAKE_CLOCK_READ_NS for every reading. */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static _Thread_local int64_t now_ns;
static _Thread_local int64_t stolen_ns;
static int64_t read_cost_ns;

__attribute__((constructor)) static void read_settings(void) {
  const char* cost = getenv("FAKE_CLOCK_READ_NS");
  read_cost_ns = cost != NULL ? atoll(cost) : 0;
}

EXPORTED void fake_clock_spend(int64_t ns) { now_ns += ns; }

/* Time passes, but not on this thread's CPU. */
EXPORTED void fake_clock_steal(int64_t ns) {
  now_ns += ns;
  stolen_ns += ns;
}

EXPORTED int clock_gettime(clockid_t clock, struct timespec* time) {
  const int is_cpu_time = clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID;
  if (clock != CLOCK_MONOTONIC && !is_cpu_time) return (int)syscall(SYS_clock_gettime, clock, time);
  if (!is_cpu_time) now_ns += read_cost_ns;
  const int64_t shown = is_cpu_time ? now_ns - stolen_ns : now_ns;
  time->tv_sec = shown / 1000000000;
  time->tv_nsec = shown % 1000000000;
  return 0;
}
