#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>

#include "launch/launcher.hpp"
#include "launch/transcript.hpp"
#include "protocol/status_page.hpp"
#include "protocol/wire.hpp"

namespace benchrun::runner {

// One worker process. Its waits throw Interrupted on Ctrl-C; destroying it ends the process and its children.
class Fork {
 public:
  // Throws InputError if no process can be started.
  Fork(Launcher& launcher, ForkRequest request, const Environment& environment);
  Fork(const Fork&) = delete;
  Fork& operator=(const Fork&) = delete;
  ~Fork();

  pid_t process() const { return process_; }

  // Waits for the next window's reading. Null if none will come; otherwise valid until the next call.
  const WindowReading* next_reading();
  // Waits for the process to end, and names the cause if it did not end well.
  Transcript finish();

  // For a directed fork.
  void direct(const Direction& direction);
  // Stops every thread and child until the next direction.
  void freeze();

 private:
  struct Unmap {
    void operator()(StatusPage* page) const;
  };

  Descriptor share_request(const ForkRequest& request);
  void wait_for_news();
  bool read_reports();
  bool read_output();
  bool has_exited() const;
  void end_process();
  std::string cause_of_death() const;

  Launcher& launcher_;
  Transcript transcript_;
  std::int64_t timeout_ns_;
  bool wrapped_;
  bool has_terminal_ = false;
  bool frozen_ = false;
  std::unique_ptr<StatusPage, Unmap> status_;
  std::string folder_;
  Descriptor socket_;
  Descriptor output_;
  Descriptor exit_notice_;
  FrameReader reports_;
  std::size_t readings_taken_ = 0;
  pid_t process_ = 0;  // 0 once it has been reaped
  int wait_status_ = 0;
  std::optional<std::int64_t> grace_ends_ns_;
  std::string killed_for_;
};

}  // namespace benchrun::runner
