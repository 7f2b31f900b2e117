// What the API's global functions keep, and how this process was started.
#pragma once

#include <benchrun/abi.h>

#include <cstdio>
#include <map>
#include <set>
#include <string>

#include "../macros.h"
#include "../types.h"

// The loader gives a program and the libraries that it links one of these, and each plugin its own.
extern "C" {
extern BENCHRUN_EXPORT void* benchrun_gbench_shared_1[2];
__attribute__((weak)) void* benchrun_gbench_shared_1[2];  // NOLINT(misc-definitions-in-headers)
}

namespace benchmark {

class MemoryManager;
class ProfilerManager;

namespace benchrun_detail {

template <class Shared, int slot>
BENCHRUN_GBENCH_LOCAL Shared& shared() {
  if (benchrun_gbench_shared_1[slot] == nullptr) {
    static Shared instance;
    benchrun_gbench_shared_1[slot] = &instance;
  }
  return *static_cast<Shared*>(benchrun_gbench_shared_1[slot]);
}

struct Session {
  const benchrun_host* plugin_host = nullptr;  // null in a program
  std::int64_t calls_to_run = 0;               // of RunSpecifiedBenchmarks()
  std::map<std::string, std::string> flags;    // those that were given, by their name without dashes
  TimeUnit default_unit = kNanosecond;
  std::map<std::string, std::string> custom_context;
  MemoryManager* memory_manager = nullptr;
  ProfilerManager* profiler_manager = nullptr;
  std::string error;
  std::set<std::string> warnings;  // about what only a start by hand does
};

BENCHRUN_GBENCH_LOCAL inline Session& session() { return shared<Session, 0>(); }

// Registration runs before there is anyone to tell, so the first error waits for RunSpecifiedBenchmarks().
inline void refuse(const std::string& reason) {
  if (session().error.empty()) session().error = reason;
}

inline void warn(const std::string& message) { session().warnings.insert(message); }

inline void add_context(const std::string& key, const std::string& value) {
  const auto known = session().custom_context.find(key);
  if (known == session().custom_context.end()) {
    session().custom_context[key] = value;
  } else {
    std::fprintf(stderr, "The context has \"%s\" already, and keeps the value \"%s\"\n", key.c_str(),
                 known->second.c_str());
  }
}

}  // namespace benchrun_detail
}  // namespace benchmark
