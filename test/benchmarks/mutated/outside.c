// Rows that use other files of the folder HOME.
#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "rows.h"

#ifndef HOME
#define HOME "."
#endif

uint64_t library_work(uint64_t x);
extern const int library_table[16];

uint64_t row_linked(uint64_t call) { return library_work(call); }
uint64_t row_linked_table(uint64_t call) { return library_table[call % 16]; }

uint64_t row_opened(uint64_t call) {
  static void* library;
  if (library == NULL) library = dlopen(HOME "/opened.so", RTLD_NOW);
  return ((uint64_t(*)(uint64_t))dlsym(library, "library_work"))(call) +
         ((const int*)dlsym(library, "library_table"))[call % 16];
}

static uint64_t sum_of_all(FILE* file, int (*end)(FILE*)) {
  uint64_t sum = 0;
  for (int byte = 0; (byte = getc(file)) != EOF;) sum = sum * 3 + byte;
  end(file);
  return sum;
}

uint64_t row_started(uint64_t call) {
  return call % 32 != 0 ? 0 : sum_of_all(popen(HOME "/started", "r"), pclose);
}
uint64_t row_script(uint64_t call) {
  return call % 32 != 0 ? 0 : sum_of_all(popen("sh " HOME "/script", "r"), pclose);
}
uint64_t row_file(uint64_t call) { return call + sum_of_all(fopen(HOME "/input", "r"), fclose); }
uint64_t row_link(uint64_t call) { return call + sum_of_all(fopen(HOME "/link", "r"), fclose); }
uint64_t row_late_file(uint64_t call) {
  return call == LATE ? sum_of_all(fopen(HOME "/late", "r"), fclose) : call;
}
uint64_t row_optional(uint64_t call) { return call + access(HOME "/optional", F_OK); }

uint64_t row_listing(uint64_t call) {
  DIR* folder = opendir(HOME "/folder");
  while (readdir(folder) != NULL) ++call;
  closedir(folder);
  return call;
}
