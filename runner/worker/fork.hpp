#pragma once

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "worker/host_link.hpp"
#include "worker/manifest.hpp"

namespace benchrun::runner {

// What must hold before any of the user's code runs. Throws.
void prepare_to_load(const ForkRequest& request, HostLink& link);

// The benchmarks that the request will run; nothing stands for all.
std::optional<std::vector<std::string>> wanted_benchmarks(const ForkRequest& request);

// Runs the request's trial. False after a failure, which has been reported.
bool run_request(const ForkRequest& request, Manifest& manifest, HostLink& link);

void report_failure(HostLink& link, const std::exception& error);

}  // namespace benchrun::runner
