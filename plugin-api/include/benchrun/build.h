/* Describes how the including file is compiled, for benchrun_plugin.build. C11, and valid C++11.
 *
 *     static const benchrun_build build = BENCHRUN_THIS_BUILD(0);
 */
#ifndef BENCHRUN_BUILD_H
#define BENCHRUN_BUILD_H

#include <benchrun/abi.h>

#if defined(__clang__)
#define BENCHRUN_DETAIL_COMPILER "clang " __clang_version__
#else
#define BENCHRUN_DETAIL_COMPILER "gcc " __VERSION__
#endif

#if defined(__OPTIMIZE__)
#define BENCHRUN_DETAIL_OPTIMIZED BENCHRUN_OPTIMIZED_YES
#else
#define BENCHRUN_DETAIL_OPTIMIZED BENCHRUN_OPTIMIZED_NO
#endif

#if defined(__has_feature)
#define BENCHRUN_DETAIL_HAS(feature) __has_feature(feature)
#else
#define BENCHRUN_DETAIL_HAS(feature) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || BENCHRUN_DETAIL_HAS(address_sanitizer)
#define BENCHRUN_DETAIL_SANITIZERS "address"
#elif defined(__SANITIZE_THREAD__) || BENCHRUN_DETAIL_HAS(thread_sanitizer)
#define BENCHRUN_DETAIL_SANITIZERS "thread"
#elif BENCHRUN_DETAIL_HAS(memory_sanitizer)
#define BENCHRUN_DETAIL_SANITIZERS "memory"
#elif BENCHRUN_DETAIL_HAS(undefined_behavior_sanitizer)
#define BENCHRUN_DETAIL_SANITIZERS "undefined"
#else
#define BENCHRUN_DETAIL_SANITIZERS ""
#endif

#define BENCHRUN_THIS_BUILD(barrier_version)                                                                 \
  {                                                                                                          \
    sizeof(benchrun_build), BENCHRUN_DETAIL_COMPILER, BENCHRUN_DETAIL_SANITIZERS, BENCHRUN_DETAIL_OPTIMIZED, \
        barrier_version                                                                                      \
  }

#endif
