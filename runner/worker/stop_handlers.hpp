#pragma once

#include <benchrun/abi.h>

#include <mutex>
#include <utility>
#include <vector>

namespace benchrun::runner {

// What a trial's states have given to on_stop. All are added during setup, before any runs.
class StopHandlers {
 public:
  struct Handler {
    benchrun_context* context;
    benchrun_fixture wake;
    benchrun_fixture resume;
    void* data;
  };

  void add(const Handler& handler) {
    const std::scoped_lock lock(adding_);
    handlers_.push_back(handler);
  }
  bool empty() const { return handlers_.empty(); }

  void wake() {
    has_woken_ = true;
    for (const Handler& handler : handlers_) handler.wake(handler.context, handler.data);
  }

  // Does nothing unless wake() has run since the last time.
  void resume() {
    if (!std::exchange(has_woken_, false)) return;
    for (const Handler& handler : handlers_) {
      if (handler.resume != nullptr) handler.resume(handler.context, handler.data);
    }
  }

 private:
  std::mutex adding_;
  std::vector<Handler> handlers_;
  bool has_woken_ = false;
};

}  // namespace benchrun::runner
