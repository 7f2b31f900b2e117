#include "commands/commands.hpp"

namespace benchrun::runner {

std::string_view version() { return BENCHRUN_VERSION; }

}  // namespace benchrun::runner
