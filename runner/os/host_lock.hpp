#pragma once

namespace benchrun::runner {

// With several jobs, their threads take turns at all that the host keeps. A job lets go only while it waits
// for its own forks or hands them slices. On a thread that is no job, these guards do nothing.
class HostLock {
 public:
  enum class State { no_job, held, released };

  HostLock(const HostLock&) = delete;
  HostLock& operator=(const HostLock&) = delete;
  ~HostLock();

  [[nodiscard]] static HostLock for_job();
  [[nodiscard]] static HostLock held();
  [[nodiscard]] static HostLock released();

 private:
  explicit HostLock(State wanted);

  State before_;
};

}  // namespace benchrun::runner
