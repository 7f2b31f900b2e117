#pragma once

#include "protocol/messages.hpp"

namespace benchrun::runner {

class ProtocolError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Appends one frame. Message is ForkRequest, ForkMessage or Direction.
template <class Message>
void encode(const Message& message, std::string& frames);

// Collects bytes as they arrive, and gives back whole messages.
class FrameReader {
 public:
  void feed(std::string_view bytes);

  // False while the next frame is incomplete. Throws ProtocolError for anything that encode() did not write.
  template <class Message>
  bool next(Message& message);

 private:
  std::string buffer_;
  std::size_t consumed_ = 0;
};

// What the host tells an original that is set up: to make a copy, which gets a socket, the file with a status
// page and a request, and a pipe to print into; or without these to go on by itself. It is one byte on the
// socket, and no frame.
using CopyOrder = std::optional<std::array<int, 3>>;

// If this fails the original has died.
void send_copy_order(int socket, const CopyOrder& order);

// Throws ProtocolError if the host is gone.
CopyOrder receive_copy_order(int socket);

}  // namespace benchrun::runner
