#pragma once

#include <string>

#include "options/requests.hpp"

// All help is at most 80 columns wide, and opens with one screen of at most 24 lines.
namespace benchrun::runner {

// What benchrun is for, and its commands. `in_full` adds the options of all commands.
std::string overview_text(bool in_full);

// How to do the command's task. `in_full` adds every option that it takes, and its exit statuses.
std::string help_text(Command command, bool in_full);

}  // namespace benchrun::runner
