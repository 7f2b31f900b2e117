#pragma once

#include "base/standard.hpp"

namespace benchrun::runner {

std::string man_page();

std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

}  // namespace benchrun::runner
