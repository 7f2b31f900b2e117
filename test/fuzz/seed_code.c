/* Small, but with most of what a layout has to rewrite. */
#include <benchrun/marks.h>

BENCHRUN_MARK_PROGRAM();

int puts(const char* text);

static __attribute__((noinline)) int twice(int x) { return 2 * x + puts("twice"); }
int (*const chosen)(int) = twice;
int table[100];

int choose(int x) {
  switch (x) {
    case 0:
      return twice(3) + 1;
    case 1:
      return table[7];
    case 2:
      return puts("two") * 3;
    case 3:
      return chosen(x) - 9;
    case 4:
      return twice(twice(x));
    case 5:
      return table[9] << 2;
    default:
      return 0;
  }
}

const benchrun_plugin* benchrun_manifest(const benchrun_host* host) {
  table[0] = choose(host != NULL);
  return NULL;
}

int main(int count, char** words) { return choose(count) + (words == NULL); }
