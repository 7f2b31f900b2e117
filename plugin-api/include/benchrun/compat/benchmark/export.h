// For sources that mark their own declarations as Google Benchmark does.
#pragma once

#ifndef BENCHMARK_EXPORT
#define BENCHMARK_EXPORT __attribute__((visibility("default")))
#endif
#ifndef BENCHMARK_NO_EXPORT
#define BENCHMARK_NO_EXPORT __attribute__((visibility("hidden")))
#endif
#ifndef BENCHMARK_DEPRECATED
#define BENCHMARK_DEPRECATED __attribute__((deprecated))
#endif
