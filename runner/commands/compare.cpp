#include "commands/commands.hpp"
#include "model/error.hpp"

namespace benchrun::runner {

int compare_command(const Options&) { throw InputError("compare is not available"); }

}  // namespace benchrun::runner
