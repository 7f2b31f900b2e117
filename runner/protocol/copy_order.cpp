#include "protocol/copy_order.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "protocol/wire.hpp"

namespace benchrun::runner {
namespace {

constexpr std::size_t descriptor_bytes = sizeof(CopyOrder::value_type);

struct Envelope {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(descriptor_bytes)] = {};
  msghdr header{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
};

}  // namespace

void send_copy_order(int socket, const CopyOrder& order) {
  Envelope envelope;
  if (order) {
    envelope.byte = 1;
    const cmsghdr rights{
        .cmsg_len = CMSG_LEN(descriptor_bytes), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(envelope.control, &rights, sizeof rights);
    std::memcpy(envelope.control + CMSG_LEN(0), order->data(), descriptor_bytes);
  } else {
    envelope.header.msg_controllen = 0;
  }
  sendmsg(socket, &envelope.header, MSG_NOSIGNAL | MSG_DONTWAIT);
}

CopyOrder receive_copy_order(int socket) {
  // The plugin may have made every descriptor non-blocking.
  pollfd ready{socket, POLLIN, 0};
  TEMP_FAILURE_RETRY(poll(&ready, 1, -1));
  Envelope envelope;
  if (recvmsg(socket, &envelope.header, MSG_CMSG_CLOEXEC) != 1 ||
      (envelope.header.msg_flags & MSG_CTRUNC) != 0)
    throw ProtocolError("the order to make a copy did not arrive");
  if (envelope.byte == 0) return std::nullopt;
  CopyOrder::value_type descriptors{};
  std::memcpy(descriptors.data(), envelope.control + CMSG_LEN(0), descriptor_bytes);
  return descriptors;
}

}  // namespace benchrun::runner
