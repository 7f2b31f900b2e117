// What the plugin knows of its own loading.
#pragma once

#include <benchrun/abi.h>

#include <cstdio>
#include <set>
#include <string>

#include "types.h"

// Keeps the statics of two plugins apart when -f 0 loads both, whatever flags built them.
#define BENCHRUN_GBENCH_LOCAL __attribute__((visibility("hidden")))

namespace benchmark {
namespace detail {

struct Session {
  const benchrun_host* host = nullptr;
  bool has_run = false;
  std::string filter;
  TimeUnit default_unit = kNanosecond;
  std::string error;
  std::set<std::string> warnings;
};

BENCHRUN_GBENCH_LOCAL inline Session& session() {
  static Session instance;
  return instance;
}

// Registration runs before there is a host to tell, so the first error waits until the plugin is asked.
inline void refuse(const std::string& reason) {
  if (session().error.empty()) session().error = reason;
}

inline void warn(const std::string& message) { session().warnings.insert(message); }

// Only the process that lists the plugin speaks; every fork would say the same again.
inline void print_warnings() {
  if (session().host->wanted == nullptr) {
    for (const std::string& message : session().warnings) {
      std::fprintf(stderr, "warning: %s\n", message.c_str());
    }
  }
  session().warnings.clear();
}

}  // namespace detail
}  // namespace benchmark
