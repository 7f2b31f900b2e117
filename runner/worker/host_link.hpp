#pragma once

#include <poll.h>
#include <sys/socket.h>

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

inline constexpr std::int64_t hold_back_ns = 1'000'000'000;
inline constexpr std::size_t hold_back_bytes = std::size_t{1} << 20;

// Far from the numbers that a plugin will open or guess, and closed in programs that it starts.
inline int out_of_the_way(int descriptor) {
  const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, 60);
  if (moved < 0) {
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    return descriptor;
  }
  close(descriptor);
  return moved;
}

inline std::pair<dev_t, ino_t> identity_of(int descriptor) {
  struct stat facts {};
  fstat(descriptor, &facts);
  return {facts.st_dev, facts.st_ino};
}

// The link of a real fork: a socket, and a file that holds the status page and the request.
class SocketLink final : public HostLink {
 public:
  SocketLink(int socket, int shared_file)
      : socket_(out_of_the_way(socket)), output_identity_(identity_of(STDOUT_FILENO)) {
    request_ = connect(shared_file);
    if (request_.is_original) first_files_ = open_files();
  }

  const ForkRequest& request() const { return request_; }

  void enter(Phase phase, std::int64_t allowance_ns, std::string_view subject) override {
    end_if_copy();
    StatusPage::write(status_->subject, subject);
    status_->allowance_ns = allowance_ns;
    status_->deadline_ns = coarse_now_ns() + allowance_ns;
    status_->phase = phase;
    if ((phase == Phase::warmup || phase == Phase::measurement) && status_->first_window_ns == 0)
      status_->first_window_ns = coarse_now_ns();
  }

  Phase phase() const override { return status_->phase; }

  void send(const ForkMessage& report) override {
    end_if_copy();
    const std::scoped_lock lock(sending_);
    encode(report, unsent_);
    const bool can_wait = std::holds_alternative<WindowReading>(report) && !request_.report_at_once &&
                          unsent_.size() < hold_back_bytes && coarse_now_ns() - last_flush_ns_ < hold_back_ns;
    if (can_wait) return;

    check_socket();
    for (std::string_view rest = unsent_; !rest.empty();) {
      const ssize_t sent = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
      if (sent < 0) recover(POLLOUT);
      if (sent > 0) rest.remove_prefix(static_cast<std::size_t>(sent));
    }
    unsent_.clear();
    last_flush_ns_ = coarse_now_ns();
  }

  Direction await_direction() override { return receive<Direction>(); }
  ForkRequest await_request() { return receive<ForkRequest>(); }

  // For a process that is set up, and has one thread: makes copies of it as the host asks. Returns in each
  // copy, with the link changed to the copy's own, or in this process if the host lets it go on instead.
  void offer_for_copying() override;

 private:
  // In a new copy: leaves the original's link for one of its own. If a trial is under way, only the
  // CPUs of the new request count.
  void change_to(const CopyOrder::value_type& descriptors) {
    const auto [socket, shared_file, output] = descriptors;
    dup3(socket, socket_, O_CLOEXEC);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
      // Unless the user's code has sent it elsewhere.
      if (identity_of(stream) == output_identity_) dup2(output, stream);
    }
    output_identity_ = identity_of(output);
    close(socket);
    close(output);
    void* const old_page = status_;
    const std::size_t old_bytes = mapped_bytes_;
    ForkRequest own = connect(shared_file);
    first_files_.emplace_back(socket_, socket_identity_.first, socket_identity_.second);
    request_.cpus = own.cpus;
    if (!request_.trial) request_ = std::move(own);
    munmap(old_page, old_bytes);
  }

  template <class Message>
  Message receive() {
    end_if_copy();
    check_socket();
    Message message;
    while (!incoming_.next(message)) {
      char bytes[256];
      const ssize_t received = recv(socket_, bytes, sizeof bytes, 0);
      if (received == 0) give_up();
      if (received < 0) recover(POLLIN);
      if (received > 0) incoming_.feed({bytes, static_cast<std::size_t>(received)});
    }
    return message;
  }

  ForkRequest connect(int shared_file) {
    socket_identity_ = identity_of(socket_);
    process_ = getpid();
    last_flush_ns_ = coarse_now_ns();
    struct stat file {};
    const bool usable =
        fstat(shared_file, &file) == 0 && static_cast<std::size_t>(file.st_size) > sizeof(StatusPage);
    const auto size = static_cast<std::size_t>(file.st_size);
    void* memory =
        usable ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, shared_file, 0) : MAP_FAILED;
    if (memory == MAP_FAILED) throw ProtocolError("the descriptors from benchrun did not arrive");
    close(shared_file);
    status_ = static_cast<StatusPage*>(memory);
    mapped_bytes_ = size;

    FrameReader reader;
    reader.feed({static_cast<const char*>(memory) + sizeof(StatusPage), size - sizeof(StatusPage)});
    ForkRequest request;
    if (!reader.next(request)) throw ProtocolError("the request from benchrun is incomplete");
    return request;
  }

  // A process that the plugin forked has come back into the harness. It must not speak or listen for the
  // fork.
  void end_if_copy() const {
    if (getpid() != process_) _exit(0);
  }

  // Once closed, the number may have passed to a socket of the plugin's, whose peer must not get our reports.
  void check_socket() {
    if (identity_of(socket_) != socket_identity_) give_up();
  }

  // The plugin may have set signal handlers, or made every descriptor non-blocking.
  void recover(short awaited) {
    if (errno != EINTR && errno != EAGAIN) give_up();
    pollfd ready{socket_, awaited, 0};
    poll(&ready, 1, -1);
  }

  [[noreturn]] void give_up() {
    StatusPage::write(status_->last_words,
                      "the plugin closed or replaced the descriptor that its fork reports on");
    std::fflush(nullptr);
    _exit(1);
  }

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
