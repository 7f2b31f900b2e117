#pragma once

#include <array>
#include <optional>

// What the host tells an original that is set up: to make a copy, which gets these descriptors, or without
// any to go on as a fork itself. It is one byte on the socket, and no frame.
namespace benchrun::runner {

// A socket, and the file with a status page and a request.
using CopyOrder = std::optional<std::array<int, 2>>;

// If this fails the original has died.
void send_copy_order(int socket, const CopyOrder& order);

// Throws ProtocolError if the host is gone.
CopyOrder receive_copy_order(int socket);

}  // namespace benchrun::runner
