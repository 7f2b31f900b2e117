#pragma once

#include "explain/profile.hpp"

namespace benchrun::runner::explain {

// Whether further pairs could still show where this change in time has gone. `profile` is not empty.
bool needs_more_samples(const Profile& profile, double change, double direction, double base_ns);

}  // namespace benchrun::runner::explain
