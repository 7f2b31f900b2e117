#pragma once

#include "worker/socket_link.hpp"

namespace benchrun::runner {

// For a process that is set up, and has one thread: makes copies of it as the host asks. Returns in each
// copy, with the link changed to the copy's own, or in this process if the host lets it go on instead.
void serve_as_original(SocketLink& link);

}  // namespace benchrun::runner
