/* Makes an executable a program, which the runner measures as it does a plugin. C11, and valid C++11.
 *
 *     int main(int argc, char** argv) { return benchrun_main(argc, argv); }
 *
 * The runner starts the program once for each fork, with the arguments that follow `--` on its own command
 * line. The program then loads the worker, a shared library, and hands it the manifest.
 */
#ifndef BENCHRUN_PROGRAM_H
#define BENCHRUN_PROGRAM_H

#include <benchrun/abi.h>
#include <benchrun/marks.h>
#include <stdio.h>
#ifdef __cplusplus
#include <cstdlib> /* <stdlib.h> would add overloads of abs() to the including file */
#else
#include <stdlib.h>
#endif

BENCHRUN_DETAIL_NOTE(BENCHRUN_NOTE_HEADERS, BENCHRUN_ABI_VERSION);

#ifdef __cplusplus
#define BENCHRUN_DETAIL_NULL nullptr
#define BENCHRUN_DETAIL_AS(type, value) static_cast<type>(value)
extern "C" {
#else
#define BENCHRUN_DETAIL_NULL NULL
#define BENCHRUN_DETAIL_AS(type, value) ((type)(value))
#endif

/* Under names of our own, since <dlfcn.h> and <unistd.h> would bring hundreds into the including file. */
BENCHRUN_EXPORT void* benchrun_detail_dlopen(const char*, int) __asm__("dlopen");
BENCHRUN_EXPORT void* benchrun_detail_dlsym(void*, const char*) __asm__("dlsym");
BENCHRUN_EXPORT char* benchrun_detail_dlerror(void) __asm__("dlerror");
BENCHRUN_EXPORT int benchrun_detail_access(const char*, int) __asm__("access");
BENCHRUN_EXPORT int benchrun_detail_execvp(const char*, char* const*) __asm__("execvp");
BENCHRUN_EXPORT long benchrun_detail_readlink(const char*, char*, size_t) __asm__("readlink");

/* Before the program's own constructors, which then run pinned and under a timeout, as a plugin's do.
 * The worker removes the variable as it loads. */
__attribute__((constructor(101), cold)) static void benchrun_detail_load_worker(void) {
  const int now_and_global = 0x102;
  const char* const worker = getenv("BENCHRUN_WORKER");
  if (!worker || benchrun_detail_dlopen(worker, now_and_global)) return;
  fprintf(stderr, "cannot load benchrun's worker: %s\n", benchrun_detail_dlerror());
  _Exit(2);
}

/* The host, if the runner started this process as a program; otherwise NULL. On the main thread, call its
 * `serve` once, or its `fail`. When `serve` has returned, main() should return 0. */
static inline const benchrun_host* benchrun_program_host(void) {
  void* const host = benchrun_detail_dlsym(BENCHRUN_DETAIL_NULL, "benchrun_worker_host");
  BENCHRUN_MARK_PROGRAM();
  return host ? *BENCHRUN_DETAIL_AS(const benchrun_host* const*, host) : BENCHRUN_DETAIL_NULL;
}

/* The runner for a program that was started by hand, as execvp() takes it: the variable BENCHRUN_RUNNER,
 * else the path that the build gave as BENCHRUN_RUNNER_PATH if it is still there, else the one in PATH. */
static inline const char* benchrun_program_runner(void) {
  const char* const chosen = getenv("BENCHRUN_RUNNER");
  if (chosen && *chosen) return chosen;
#ifdef BENCHRUN_RUNNER_PATH
  if (benchrun_detail_access(BENCHRUN_RUNNER_PATH, 1) == 0) return BENCHRUN_RUNNER_PATH;
#endif
  return "benchrun";
}

/* This program's file, whatever argv[0] says. Empty if /proc is missing. */
static inline const char* benchrun_program_path(void) {
  static char path[4096];
  if (!*path) benchrun_detail_readlink("/proc/self/exe", path, sizeof path - 1);
  return path;
}

/* Replaces this process with `benchrun PROGRAM ARGUMENTS...`. Returns 2, after a message, if it cannot. */
static inline int benchrun_program_exec_runner(int count, char* const* arguments) {
  const char* const first[2] = {benchrun_program_runner(), benchrun_program_path()};
  const size_t given = count > 0 ? BENCHRUN_DETAIL_AS(size_t, count) : 0;
  char** const command = BENCHRUN_DETAIL_AS(char**, calloc(given + 3, sizeof(char*)));
  if (command) {
    __builtin_memcpy(command, first, sizeof first);
    if (given) __builtin_memcpy(command + 2, arguments, given * sizeof(char*));
    fflush(BENCHRUN_DETAIL_NULL);
    benchrun_detail_execvp(first[0], command);
  }
  perror(first[0]);
  fputs("This program needs the benchrun runner: put it in PATH, or set BENCHRUN_RUNNER to its path.\n",
        stderr);
  free(command);
  return 2;
}

/* All that a main() has to do, after any setup of its own. Returns the exit status. */
static inline int benchrun_main(int argc, char** argv) {
  const benchrun_host* const host = benchrun_program_host();
  if (!host) return benchrun_program_exec_runner(argc - 1, argv + 1);
  host->serve(host, benchrun_manifest(host));
  return 0;
}

#ifdef __cplusplus
}
#endif

/* At file scope, in one source file: the main() of a program that needs none of its own. */
#define BENCHRUN_MAIN()                                                 \
  int main(int argc, char** argv) { return benchrun_main(argc, argv); } \
  struct benchrun_detail_semicolon

#endif
