// A native thread that is blocked cannot be interrupted safely. When an iteration overruns by the timeout,
// benchrun ends the fork, records the failure and goes on. To get a score, give every wait a limit,
// or see lesson 49.
//
//     benchrun 30_timeouts.so -p lossy=true -to 300ms
//     => waitsForEver fails
//     => waitsWithLimit > 100

#include <benchrun/benchrun.hpp>

#include <poll.h>
#include <unistd.h>

namespace {

// With lossy=true, it drops every 1,000th message.
struct Channel {
  int ends[2] = {};
  bool lossy = false;
  long sent = 0;

  void setup(const benchrun::Params& params) {
    lossy = params.get<bool>("lossy");
    if (pipe(ends) != 0) benchrun::fail("cannot make a pipe");
  }

  void teardown() const {
    for (const int end : ends) close(end);
  }

  void send() {
    if (lossy && ++sent % 1000 == 0) return;
    if (write(ends[1], "x", 1) != 1) benchrun::fail("cannot write to the pipe");
  }

  bool arrives_within(int milliseconds) const {
    pollfd readable{ends[0], POLLIN, 0};
    return poll(&readable, 1, milliseconds) == 1;
  }

  char receive() const {
    char message = 0;
    if (read(ends[0], &message, 1) != 1) benchrun::fail("cannot read from the pipe");
    return message;
  }
};

}  // namespace

BENCHRUN_SUITE(Timeouts, suite) {
  suite.param("lossy", {false}).timeout("10s");

  suite.add("waitsForEver", [](Channel& channel) {
    channel.send();
    return channel.receive();
  });
  suite.add("waitsWithLimit", [](Channel& channel) {
    channel.send();
    while (!channel.arrives_within(1)) channel.send();
    return channel.receive();
  });
}
