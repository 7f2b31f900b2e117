#pragma once

#include <string>

#include "options/requests.hpp"

namespace benchrun::runner {

// For the default command it covers all commands; for another, only what that one takes.
std::string help_text(Command command);

}  // namespace benchrun::runner
