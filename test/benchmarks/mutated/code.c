#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rows.h"

static inline uint64_t mix(uint64_t x) {
  return HOLE(code, x * 31 + 7, x * 33 + 7, x * 31 + (x >> 3), x * 31);
}

APART uint64_t churn(uint64_t x) {
  for (int i = 0; i < HOLE(code, 20, 21, 40, 300); ++i) x = x * x + HOLE(code, 5, 6, 70000, (x >> 9));
  return x;
}

uint64_t row_loop(uint64_t call) { return churn(call); }
uint64_t row_inlined(uint64_t call) { return mix(mix(call)); }
uint64_t row_idle(uint64_t call) { return call + 1; }

__attribute__((cold)) APART uint64_t seldom(uint64_t x) { return x * HOLE(code, 3, 5, x); }

uint64_t row_cold(uint64_t call) {
  if (call % 32 == 31) return seldom(call) + HOLE(code, 1, 2, seldom(2));
  return call;
}

uint64_t row_cases(uint64_t call) {
  volatile uint64_t x = call;
  switch (call % 16) {
    case 0:
    case HOLE(table, 9, 10, 11):
      return x * 3;
    case 1:
      return x + 77;
    case 2:
      return x ^ 5;
    case 3:
    case HOLE(table, 12, 13, 14):
      return x >> 1;
    case 4:
      return x * x;
    case 15:
      return x - 9;
    default:
      return 1;
  }
}

APART uint64_t flush(uint64_t x) { return x * HOLE(late, 9, 11, x); }
APART uint64_t compact(uint64_t x) { return x * HOLE(late, 13, 17, x); }
static uint64_t (*volatile hook)(uint64_t);
__attribute__((constructor)) static void set_hook(void) { hook = compact; }

uint64_t row_late(uint64_t call) { return call == LATE ? flush(call) : call; }
uint64_t row_late_pointer(uint64_t call) { return call == LATE ? hook(call) : call; }
uint64_t row_early_pointer(uint64_t call) { return hook(call); }

static void* work_aside(void* value) {
  *(uint64_t*)value *= HOLE(thread, 3, 4, 1001);
  return NULL;
}

uint64_t row_thread(uint64_t call) {
  pthread_t thread = 0;
  if (pthread_create(&thread, NULL, work_aside, &call) != 0 || pthread_join(thread, NULL) != 0) abort();
  return call;
}

APART int in_child(uint64_t x) { return (int)(x % 50) + HOLE(child, 1, 2, (int)(x & 3)); }

uint64_t row_forked(uint64_t call) {
  int status = 0;
  const pid_t child = fork();
  if (child == 0) _exit(in_child(call));
  return waitpid(child, &status, 0) == child ? (uint64_t)status : 0;
}
