#pragma once

#include <functional>
#include <string>
#include <vector>

#include "protocol/messages.hpp"

namespace benchrun::runner {

using UnforkedTrial = std::function<ForkMeasurement(const ForkRequest&, const Environment&)>;

// For -f 0: loads a plugin into the host, and gives `use` the means to run its trials there, with no
// isolation and no timeout. A program cannot be loaded, so its trials share one process of its own.
void with_plugin_in_host(const std::string& path, const std::vector<std::string>& args,
                         const std::function<void(const UnforkedTrial&)>& use);

}  // namespace benchrun::runner
