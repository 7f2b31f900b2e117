/* Preloaded into a fork, beside the fake clock. Counts evictions by the file that each opens, and makes each
 * last a millisecond. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED __attribute__((weak)) void fake_clock_spend(int64_t ns);

static _Thread_local long evictions;

EXPORTED long evictions_so_far(void) { return evictions; }

EXPORTED int open(const char* path, int flags, ...) {
  va_list more;
  va_start(more, flags);
  const int mode = (flags & O_CREAT) != 0 ? va_arg(more, int) : 0;
  va_end(more);
  if (strcmp(path, "/proc/self/pagemap") == 0) {
    ++evictions;
    if (fake_clock_spend != NULL) fake_clock_spend(1000000);
  }
  return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}
