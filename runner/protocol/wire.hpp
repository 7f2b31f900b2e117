#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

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

}  // namespace benchrun::runner
