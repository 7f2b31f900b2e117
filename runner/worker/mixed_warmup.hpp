#pragma once

#include "worker/host_link.hpp"
#include "worker/manifest.hpp"

namespace benchrun::runner {

// Calls each of the request's mixed paths once per pass, in a new order every pass, on scratch states and on
// this thread. False after a failure, which has been reported.
bool run_mixed_warmup(const ForkRequest& request, Manifest& manifest, HostLink& link);

}  // namespace benchrun::runner
