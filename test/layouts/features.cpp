// Uses every way in which code is referred to. run_features() prints what came of each.
#include <execinfo.h>

#include <cstdio>
#include <stdexcept>

#define APART __attribute__((noinline))

extern "C" int falls_through(int), jumps_short(int), reads_table(int), without_size(int);

thread_local int shared_count = 3;

namespace {

volatile int one = 1;
thread_local int own_count = 4;
int initialised = 0;
int unwound = 0;

struct Guard {
  ~Guard() { ++unwound; }
};

struct Shape {
  virtual ~Shape() = default;
  virtual int corners() const { return 0; }
};

struct Square : Shape {
  int corners() const override { return 4; }
};

__attribute__((constructor)) void initialise() { initialised = 6 + one; }
__attribute__((destructor)) void finish() { std::puts("finished"); }

APART int twice(int x) { return 2 * x; }
APART int thrice(int x) { return 3 * x; }
APART __attribute__((aligned(128))) int aligned(int x) { return x + one; }
APART __attribute__((section("elsewhere"))) int in_own_section(int x) { return twice(x) + one; }
int (*volatile table[])(int) = {twice, thrice};

APART int thrower(int depth) {
  const Guard guard;
  if (depth == 0) throw std::runtime_error("thrown");
  return thrower(depth - one) + one;
}

APART int chosen(int x) {
  switch (x) {
    case 0:
      return twice(one) + 1;
    case 1:
      return thrice(one) * 5;
    case 2:
      return aligned(one) - 7;
    case 3:
      return shared_count++;
    case 4:
      return own_count++ * 9;
    case 5:
      throw std::logic_error("a cold case");
    case 6:
      return in_own_section(x) ^ 3;
    default:
      __builtin_unreachable();
  }
}

APART int interpreted(const char* program) {
  static const void* const steps[] = {&&stop, &&add, &&multiply};
  int value = one;
  goto* steps[*program++ - '0'];
add:
  value += 3;
  goto* steps[*program++ - '0'];
multiply:
  value *= 5;
  goto* steps[*program++ - '0'];
stop:
  return value;
}

APART int frames(int depth) {
  void* found[64];
  return depth == 0 ? backtrace(found, 64) : frames(depth - one) * one;
}

}  // namespace

extern "C" {
APART int exported(int x) { return x + 11 * one; }
int (*volatile exported_pointer)(int) = exported;

__attribute__((used)) auto resolve_picked() -> int (*)(int) { return thrice; }
int picked(int) __attribute__((ifunc("resolve_picked")));

void run_features() {
  for (int x = 0; x < 7; ++x) {
    try {
      std::printf("case %d: %d\n", x, chosen(x * one));
      thrower(x);
    } catch (const std::exception& error) {
      std::printf("%s, %d unwound\n", error.what(), unwound);
    }
  }
  Square square;
  const Shape* volatile shape = &square;
  const char* volatile program = "12120";
  std::printf("%d %d %d %d\n", initialised, shape->corners(), table[one](5), interpreted(program));
  std::printf("%d %d %d\n", table[0] == twice, exported_pointer == exported, exported(one));
  std::printf("%d %d\n", picked(7), frames(5) - frames(0));
  std::printf("%d %d %d %d\n", falls_through(1), jumps_short(1), reads_table(1), without_size(1));
}
}

#ifndef WITHOUT_MAIN
int main() { run_features(); }
#endif
