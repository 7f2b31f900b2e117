// Hands the callables of Control::on_stop to the runner.
#pragma once

#include <benchrun/abi.h>

#include <cstddef>

#include <benchrun/detail/guard.hpp>

namespace benchrun::detail {

// They last as long as the process, in a list so that leak checkers can reach them.
struct KeptHandler {
  BENCHRUN_DETAIL_LOCAL static inline KeptHandler* newest = nullptr;
  KeptHandler* older = __atomic_exchange_n(&newest, this, __ATOMIC_RELAXED);
};

template <class Wake, class Resume>
struct StopHandler : KeptHandler {
  Wake wake;
  Resume resume;

  StopHandler(Wake& its_wake, Resume& its_resume)
      : wake(static_cast<Wake&&>(its_wake)), resume(static_cast<Resume&&>(its_resume)) {}

  template <auto Member>
  static void call(benchrun_context* context, void* handler) {
    const auto work = [](benchrun_context*, void* self) { (static_cast<StopHandler*>(self)->*Member)(); };
    run_guarded(context, work, handler);
  }
};

template <class Wake, class Resume>
void add_stop_handler(benchrun_context* context, Wake wake, Resume resume) {
  if (context->size <= offsetof(benchrun_context, on_stop))
    abandon(Ending::failure, "Control::on_stop needs benchrun 1.1 or later");
  using Handler = StopHandler<Wake, Resume>;
  context->on_stop(context, Handler::template call<&Handler::wake>, Handler::template call<&Handler::resume>,
                   new Handler(wake, resume));
}

}  // namespace benchrun::detail
