#pragma once

#include <vector>

#include "explain/profile.hpp"
#include "model/explanation.hpp"

namespace benchrun::runner::explain {

// For a flame graph: callers before their callees, without those too small to draw.
std::vector<CallNode> call_nodes(const Profile& profile, double base_ns);

}  // namespace benchrun::runner::explain
