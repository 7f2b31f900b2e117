#pragma once

#include <new>

#include "protocol/messages.hpp"

namespace benchrun::runner {

// The worker's view of the host: another process, or the same one under -f 0.
class HostLink {
 public:
  virtual ~HostLink() = default;

  // A step begins, and should be over within `allowance_ns`.
  virtual void enter(Phase phase, std::int64_t allowance_ns, std::string_view subject = {}) = 0;
  virtual Phase phase() const = 0;
  // May be called from any thread.
  virtual void send(const ForkMessage& report) = 0;
  virtual Direction await_direction() = 0;
  // The trial is set up as far as one thread can do that, and no other runs. The first call in an original
  // returns in each of its copies.
  virtual void offer_for_copying() {}
};

inline const char* cause_of(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

// A descriptor's number, and the device and inode of its file.
using OpenFile = std::tuple<int, dev_t, ino_t>;

// All but the standard streams.
std::vector<OpenFile> open_files();

// How many of the pages that this copy was left to share with its original it has written to.
std::uint64_t pages_copied_so_far();

// The link of a real fork: a socket, and a file that holds the status page and the request.
class SocketLink final : public HostLink {
 public:
  SocketLink(int socket, int shared_file);

  const ForkRequest& request() const { return request_; }

  void enter(Phase phase, std::int64_t allowance_ns, std::string_view subject) override;
  Phase phase() const override { return status_->phase; }
  void send(const ForkMessage& report) override;
  Direction await_direction() override;
  ForkRequest await_request();

  // For a process that is set up, and has one thread: makes copies of it as the host asks. Returns in each
  // copy, with the link changed to the copy's own, or in this process if the host lets it go on instead.
  void offer_for_copying() override;

 private:
  // In a new copy: leaves the original's link for one of its own. If a trial is under way, only the
  // CPUs of the new request count.
  void change_to(const CopyOrder::value_type& descriptors);
  template <class Message>
  Message receive();
  ForkRequest connect(int shared_file);
  void end_if_copy() const;
  void check_socket();
  void recover(short awaited);
  [[noreturn]] void give_up();

  int socket_;
  std::pair<dev_t, ino_t> socket_identity_;
  std::pair<dev_t, ino_t> output_identity_;
  pid_t process_ = 0;
  StatusPage* status_ = nullptr;
  std::size_t mapped_bytes_ = 0;
  ForkRequest request_;
  FrameReader incoming_;
  std::mutex sending_;
  std::string unsent_;
  std::int64_t last_flush_ns_ = 0;
  std::vector<OpenFile> first_files_;  // of an original
};

}  // namespace benchrun::runner
