#pragma once

#include "worker/host_link.hpp"
#include "worker/manifest.hpp"

namespace benchrun::runner {

// Loads the plugin, then lists it or runs the request's trial. False after a failure, which has been
// reported.
bool work_as_fork(const ForkRequest& request, HostLink& link);

// The same for a plugin that is already loaded.
bool run_request(const ForkRequest& request, Manifest& manifest, HostLink& link);

}  // namespace benchrun::runner
