// The C++17 API for writing benchmarks. Header-only; a complete build is
//
//     c++ -std=c++17 -O2 -shared -fPIC -fvisibility=hidden -falign-functions=64 x.cpp -o x.so
#pragma once

#if __cplusplus < 201703L
#error "benchrun/benchrun.hpp needs C++17 or later"
#endif

#include <benchrun/program.h>

#include <benchrun/arguments.hpp>
#include <benchrun/barriers.hpp>
#include <benchrun/detail/manifest.hpp>
#include <benchrun/fresh.hpp>
#include <benchrun/inlining.hpp>
#include <benchrun/mixed_warmup.hpp>
#include <benchrun/state.hpp>
#include <benchrun/suite.hpp>

// Opens a suite, at namespace scope. Its benchmarks are named "Name.name".
//
//     BENCHRUN_SUITE(Math, suite) {
//       suite.add("sqrt", [] { return std::sqrt(benchrun::opaque(2.0)); });
//     }
#define BENCHRUN_SUITE(Name, suite)                                                              \
  static void benchrun_declare_##Name(::benchrun::Suite&);                                       \
  static ::benchrun::detail::SuiteEntry benchrun_entry_##Name(                                   \
      #Name, benchrun_declare_##Name, BENCHRUN_THIS_BUILD(::benchrun::detail::barrier_version)); \
  static void benchrun_declare_##Name([[maybe_unused]] ::benchrun::Suite&(suite))
