// The rows as benchmarks, or with AS_COMMAND as a program that prints the checksum of each that is named.
#include <benchrun/program.h>
#include <stdio.h>
#include <string.h>

#include "rows.h"

#ifdef AS_COMMAND
APART uint64_t checksum_of(uint64_t (*row)(uint64_t)) {
  uint64_t sum = row(LATE);
  for (uint64_t call = 0; call < 64; ++call) sum = sum * 131 + row(call);
  return sum;
}

int main(int count, char** words) {
  for (int i = 1; i < count; ++i) {
#define PRINT(name) \
  if (strcmp(words[i], #name) == 0) printf("%lu\n", checksum_of(row_##name));
    ROWS(PRINT)
  }
  return 0;
}
#else
static volatile uint64_t sink;

#define RUN(row)                                                        \
  static void run_##row(benchrun_context* context, void* data) {        \
    static uint64_t call;                                               \
    (void)data;                                                         \
    for (uint64_t n = 0; (n = context->next_batch(context, n)) != 0;) { \
      for (uint64_t i = 0; i < n; ++i) sink = row_##row(call++);        \
    }                                                                   \
  }                                                                     \
  static const benchrun_benchmark one_##row = {                         \
      .size = sizeof(benchrun_benchmark), .name = #row, .run = run_##row};
ROWS(RUN)

#define LIST(name) &one_##name,
static const benchrun_plugin plugin = {.size = sizeof plugin,
                                       .abi_version = BENCHRUN_ABI_VERSION,
                                       .benchmarks = BENCHRUN_LIST(benchrun_benchmark, ROWS(LIST) NULL)};

const benchrun_plugin* benchrun_manifest(const benchrun_host* host) {
  (void)host;
  return &plugin;
}
#ifndef AS_PLUGIN
BENCHRUN_MAIN();
#endif
#endif
