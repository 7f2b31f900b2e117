#pragma once

#include <sys/types.h>

#include <mutex>
#include <string>
#include <utility>

#include "protocol/wire.hpp"
#include "worker/host_link.hpp"

namespace benchrun::runner {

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

 private:
  template <class Message>
  Message receive();
  void flush();
  void end_if_copy() const;
  void check_socket();
  void recover(short awaited);
  [[noreturn]] void give_up();

  int socket_;
  std::pair<dev_t, ino_t> socket_identity_;
  pid_t process_;
  StatusPage* status_ = nullptr;
  ForkRequest request_;
  FrameReader incoming_;
  std::mutex sending_;
  std::string unsent_;
  std::int64_t last_flush_ns_;
};

}  // namespace benchrun::runner
