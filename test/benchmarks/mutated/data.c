#include <stddef.h>

#include "rows.h"

static const int before[64] = {1, 2, 3, [63] = HOLE(constant, 4, 5, 6)};
__attribute__((used)) static const int weights[64] = {
    HOLE(biased, 3, 4, 0), 1, 4, 1, 5, [40] = HOLE(biased, 9, 2, 6)};
static const int after[64] = {7, 8, 9, [20] = HOLE(constant, 1, 2, 3)};
const short squares[16] = {0, 1, 4, HOLE(constant, 9, 10, -1), 16, 25};

uint64_t row_table(uint64_t call) { return before[call % 64] + after[call % 64] + squares[call % 16]; }

// As a compiler does for weights[i - 64].
uint64_t row_biased(uint64_t call) {
  const int* biased = NULL;
  __asm__("lea weights-256(%%rip), %0" : "=r"(biased));
  return biased[64 + call % 64];
}

static int steps[8] = {1, HOLE(initial, 2, 3, 0), 3, 4, 5, 6, 7, HOLE(initial, 8, 9, 0)};
int* volatile end_of_steps = steps + 8;
uint64_t row_backwards(uint64_t call) { return end_of_steps[-1 - (int)(call % 8)]; }

APART uint64_t sum_of(const char* text) {
  uint64_t sum = 0;
  for (const volatile char* next = text; *next != 0; ++next) sum = sum * 3 + *next;
  return sum;
}

uint64_t row_text(uint64_t call) {
  return call + sum_of(HOLE(constant, "a long text", "a long test", "a longer text"));
}

uint64_t row_texts(uint64_t call) {
  static const char* const names[] = {"north", HOLE(constant, "east", "yeast", "text"), "south",
                                      HOLE(pointer, "west", "north")};
  return sum_of(names[call % 4]);
}

uint64_t row_wide(uint64_t call) {
  const wchar_t* volatile text = HOLE(constant, L"wide words", L"wide worms", L"wide");
  return text[call % 4] + text[text[4] == 0 ? 0 : 8];
}

uint64_t row_real(uint64_t call) { return (uint64_t)((double)call * HOLE(constant, 1234.5, 1234.75, 99.1)); }

uint64_t row_vector(uint64_t call) {
  typedef int Four __attribute__((vector_size(16)));
  volatile Four sum = (Four){3, 5, 7, HOLE(constant, 11, 13, 0)} * (int)call;
  return sum[call % 4];
}

volatile int rounds = HOLE(initial, 3, 4, 0);
static volatile int offset = HOLE(initial, 0, 1, 50);
uint64_t row_initial(uint64_t call) { return call * rounds + offset; }

_Thread_local volatile int own = HOLE(initial, 5, 6, 0);
uint64_t row_local(uint64_t call) { return call + own; }

uint64_t twice(uint64_t x) { return 2 * x; }
uint64_t halved(uint64_t x) { return x / 2; }
static uint64_t negated(uint64_t x) { return -x; }
uint64_t (*operations[])(uint64_t) = {twice, halved, negated, HOLE(pointer, twice, halved, negated)};
uint64_t row_pointers(uint64_t call) { return operations[call % 4](call); }

static struct Node {
  int value;
  struct Node* volatile next;
} last = {HOLE(pointer, 1, 2, 3), NULL}, other = {9, &last}, first = {5, HOLE(pointer, &other, &last)};
struct Node* volatile heads[] = {&first, &other};
uint64_t row_indirect(uint64_t call) {
  for (const struct Node* node = heads[0]; node != NULL; node = node->next) call = call * 3 + node->value;
  return call;
}

static volatile int prepared;
__attribute__((constructor)) static void prepare(void) { prepared += HOLE(constructor, 1, 2, 30); }
HOLE(constructor, __attribute__((used)), __attribute__((constructor))) static void prepare_more(void) {
  prepared += 7;
}
uint64_t row_constructed(uint64_t call) { return call + prepared; }
