// Linked, opened and started, from three copies.
#include <stdio.h>

#include "rows.h"

const int library_table[16] = {1, 2, HOLE(library, 3, 4, 0)};
static volatile int factor = HOLE(library, 7, 8, 0);

uint64_t library_work(uint64_t x) { return x * factor + HOLE(library, 1, 2, (x >> 2)); }

int main(void) { return printf("%lu\n", library_work(40) + *(const volatile int*)&library_table[2]) < 0; }
