// A project for mutations.py. Each HOLE(kind, usual, other...) stands for its usual text, until that script
// puts another in its place.
#pragma once

#include <stdint.h>

#define HOLE(kind, usual, ...) usual
#define APART __attribute__((noinline))
// The call at which a row first does something else.
#define LATE 200000

// clang-format off
#define ROWS(row) \
  row(loop) row(inlined) row(cold) row(cases) row(table) row(biased) row(backwards) row(text) row(texts) \
  row(wide) row(real) row(vector) row(initial) row(local) row(pointers) row(indirect) row(constructed) \
  row(late) row(late_pointer) row(early_pointer) row(virtual_call) row(thrown) row(thread) row(forked) \
  row(linked) row(linked_table) row(opened) row(started) row(script) row(file) row(late_file) row(optional) \
  row(listing) row(link) row(idle)
// clang-format on

#ifdef __cplusplus
extern "C" {
#endif
// Each computes something from the number of its call.
#define DECLARE(name) uint64_t row_##name(uint64_t call);
ROWS(DECLARE)
#ifdef __cplusplus
}
#endif
