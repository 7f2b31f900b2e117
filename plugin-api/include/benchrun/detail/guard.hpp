// Stops exceptions at the C boundary, and gives skip() and fail() a way out.
#pragma once

#include <benchrun/abi.h>

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>

// Two plugins in one process must not share these, whatever their compiler flags.
#define BENCHRUN_DETAIL_LOCAL [[gnu::visibility("hidden")]]

namespace benchrun::detail {

struct Guard {
  benchrun_context* context;  // null while suites are being declared
  std::jmp_buf way_out;
};

struct Abandoned {};

BENCHRUN_DETAIL_LOCAL inline thread_local Guard* active_guard = nullptr;
BENCHRUN_DETAIL_LOCAL inline const benchrun_host* loading_host = nullptr;

[[gnu::cold]] inline void report_failure(benchrun_context* context, const char* message) {
  if (context != nullptr) {
    context->fail(context, message);
  } else {
    loading_host->fail(loading_host, message);
  }
}

// Runs `work`. Returns false if it failed or skipped, which the runner has then been told.
[[gnu::noinline]] inline bool guarded(benchrun_context* context, void (*work)(benchrun_context*, void*),
                                      void* data) {
  Guard guard{context, {}};
  volatile bool finished = false;
  active_guard = &guard;
  if (setjmp(guard.way_out) == 0) {
#if defined(__cpp_exceptions)
    try {
      work(context, data);
      finished = true;
    } catch (const Abandoned&) {
      finished = false;
    } catch (const std::exception& error) {
      report_failure(context, error.what());
    } catch (const char* message) {
      report_failure(context, message);
    } catch (const std::string& message) {
      report_failure(context, message.c_str());
    } catch (...) {
      report_failure(context, "an exception that is not a std::exception");
    }
#else
    work(context, data);
    finished = true;
#endif
  }
  return finished;
}

// Guards nest: iteration fixtures run inside the timed loop's next_batch.
inline bool run_guarded(benchrun_context* context, void (*work)(benchrun_context*, void*), void* data) {
  Guard* const outer = active_guard;
  const bool finished = guarded(context, work, data);
  active_guard = outer;
  return finished;
}

enum class Ending { failure, skip };

[[noreturn, gnu::cold]] inline void abandon(Ending ending, const char* message) {
  Guard* const guard = active_guard;
  if (guard == nullptr) {
    std::fprintf(stderr, "%s (reported from a thread that benchrun did not start)\n", message);
    std::abort();
  }
  if (ending == Ending::skip && guard->context != nullptr) {
    guard->context->skip(guard->context, message);
  } else {
    report_failure(guard->context, message);
  }
#if defined(__cpp_exceptions)
  throw Abandoned{};
#else
  std::longjmp(guard->way_out, 1);
#endif
}

}  // namespace benchrun::detail
