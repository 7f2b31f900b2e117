#pragma once

#include <sys/socket.h>

#include "base/error.hpp"
#include "base/standard.hpp"

namespace benchrun::runner {

// Throws the InputError "cannot <action>: <errno's text>" if a system call's result is negative.
template <class Number>
Number checked(Number result, const char* action) {
  if (result < 0) throw InputError(std::string("cannot ") + action + ": " + std::strerror(errno));
  return result;
}

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  // Negative when empty, which poll() skips.
  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

struct Pipe {
  Pipe() {
    int ends[2];
    checked(pipe2(ends, O_CLOEXEC), "make a pipe");
    reading = Descriptor(ends[0]);
    writing = Descriptor(ends[1]);
  }

  Descriptor reading;
  Descriptor writing;
};

struct SocketPair {
  explicit SocketPair(int type = SOCK_STREAM) {
    int ends[2];
    checked(socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends), "make a socket");
    ours = Descriptor(ends[0]);
    theirs = Descriptor(ends[1]);
  }

  Descriptor ours;
  Descriptor theirs;
};

}  // namespace benchrun::runner
