// Functions of the C library under names of our own, since their headers would bring hundreds into a user's
// file.
#pragma once

#include <cstddef>

namespace benchmark {
namespace benchrun_detail {
namespace libc {

// Larger than any C library's regex_t.
struct Regex {
  void* storage[32];
};
constexpr int extended_without_groups = 1 | 8;

#pragma GCC visibility push(default)
int compile_regex(Regex*, const char* pattern, int flags) __asm__("regcomp");
int match_regex(const Regex*, const char* text, std::size_t, void*, int flags) __asm__("regexec");
void free_regex(Regex*) __asm__("regfree");
int online_cpus() __asm__("get_nprocs");
extern char** environment __asm__("environ");
int is_terminal(int descriptor) __asm__("isatty");
int raise_signal(int signal) __asm__("raise");
void* set_signal_handler(int signal, void (*handler)(int)) __asm__("signal");
#pragma GCC visibility pop

}  // namespace libc
}  // namespace benchrun_detail
}  // namespace benchmark
